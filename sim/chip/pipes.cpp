#include "chip/pipes.h"

#include <algorithm>
#include <utility>

namespace opvet::sim {
namespace {

constexpr std::size_t kScalar = index(Pipe::scalar);
constexpr std::int64_t kBytesPerTimeUnit = 256;
constexpr auto kNeverSet = static_cast<std::int32_t>(0xaaaaaaaa);

bool covers(const std::vector<Progress>& mine, const std::vector<Progress>& other) {
  return mine.size() >= other.size() &&
         std::equal(other.begin(), other.end(), mine.begin(), [](const Progress& less, const Progress& more) {
           return std::equal(less.begin(), less.end(), more.begin(), std::less_equal());
         });
}

void advance(Progress& mine, const Progress& other) {
  for (std::size_t pipe = 0; pipe < kPipes; ++pipe) mine[pipe] = std::max(mine[pipe], other[pipe]);
}

}  // namespace

std::string name(Route event) { return fmt::format("{}_{}", name(event.producer), name(event.consumer)); }
const char* verb(Access access) { return access == Access::read ? "reads" : "writes"; }

void Clock::join(const Clock& other) {
  advance(finished, other.finished);
  time = std::max(time, other.time);
  if (!other.cores || cores == other.cores) return;
  if (!cores || covers(*other.cores, *cores)) {
    cores = other.cores;
  } else if (!covers(*cores, *other.cores)) {
    auto both = std::make_shared<std::vector<Progress>>(*cores);
    both->resize(std::max(both->size(), other.cores->size()));
    for (std::size_t core = 0; core < other.cores->size(); ++core)
      advance((*both)[core], (*other.cores)[core]);
    cores = std::move(both);
  }
}

Clock as_another_cores(const Clock& clock, std::int64_t core) {
  auto cores = std::make_shared<std::vector<Progress>>(clock.cores ? *clock.cores : std::vector<Progress>());
  cores->resize(std::max<std::size_t>(cores->size(), core + 1));
  (*cores)[core] = clock.finished;
  return {{}, clock.time, std::move(cores)};
}

void Pipes::issue(Pipe pipe, std::int64_t bytes, bool compiler_sees) {
  if (pipe == Pipe::vector && reporter_.is_cube()) throw Unsupported{"register code on a cube core"};
  if (!overwrites_.empty()) finish_writes();
  current_ = pipe;
  has_issued_ = true;
  auto_synced_ = request_.auto_sync && compiler_sees;
  Clock& clock = clocks_[index(pipe)];
  // Scalar accesses between two signals count as one instruction, so that a loop leaves one record.
  if (pipe != Pipe::scalar) {
    ++issued_[index(pipe)];
    // The scalar unit issues everything, so what it has waited for is finished. Its own stores may not be.
    const std::int64_t scalar_work = clock.finished[kScalar];
    clock.join(clocks_[kScalar]);
    clock.finished[kScalar] = scalar_work;
  }
  if (trace_ == nullptr) return;
  const std::int64_t length = 1 + bytes / kBytesPerTimeUnit;
  trace_->add({reporter_.call(), reporter_.core(), pipe, clock.time, length, bytes});
  clock.time += length;
}

void Pipes::use(History& history, Range bytes, Access access, const std::string& buffer,
                std::int64_t origin) {
  check(history, bytes, access, buffer, origin);
  record(history, bytes, access);
}

void Pipes::check(const History& history, Range bytes, Access access, const std::string& buffer,
                  std::int64_t origin) {
  for (std::size_t other = 0; other < kPipes; ++other) {
    if (issued_[other] == 0) continue;
    const auto pipe = static_cast<Pipe>(other);
    const bool kept_in_order =
        pipe == Pipe::scalar ||
        (pipe == Pipe::vector && (auto_synced_ || request_.chip.model().orders_vector_calls));
    if (pipe == current_ && kept_in_order) continue;
    for (const Access earlier : {Access::write, Access::atomic, Access::read}) {
      if (earlier == access && access != Access::write) continue;
      if (history.uses[other][index(earlier)].latest <= clocks_[index(current_)].finished[other]) continue;
      check_against(history, pipe, earlier, bytes, access, buffer, origin);
    }
  }
}

void Pipes::record(History& history, Range bytes, Access access) {
  // The compiler would order whatever follows such an access. In global memory, other cores still matter.
  if (current_ == Pipe::scalar && auto_synced_ && history.is_on_chip) return;
  History::Uses& uses = history.uses[index(current_)][index(access)];
  uses.latest = issued_[index(current_)];
  uses.bytes.assign(bytes, {reporter_.call(), uses.latest, access, auto_synced_});
}

void Pipes::check_against(const History& history, Pipe pipe, Access earlier, Range bytes, Access access,
                          const std::string& buffer, std::int64_t origin) {
  const std::int64_t& finished = clocks_[index(current_)].finished[index(pipe)];
  history.uses[index(pipe)][index(earlier)].bytes.each(bytes, [&](Range shared, const History::Use& use) {
    if (use.instruction <= finished) return;
    if (pipe == Pipe::scalar && use.auto_synced) return;
    if (current_ == Pipe::scalar && auto_synced_) return wait(Pipe::scalar, signal(pipe));
    const bool is_same_call = pipe == current_ && use.instruction == issued_[index(pipe)];
    if (is_same_call && (pipe == Pipe::vector || pipe == Pipe::matrix)) return;
    const auto tell = [=, this, call = reporter_.call(), waiter = current_,
                       is_on_chip = history.is_on_chip](bool harmful) {
      const std::string where = describe(Range{shared.begin - origin, shared.end - origin});
      const std::string cure = !has(pipe)       ? "WaitIterateAll"
                               : pipe == waiter ? fmt::format("PipeBarrier<PIPE_{}>", name(pipe))
                                                : fmt::format("{} event or queue", name(Route{pipe, waiter}));
      if (!harmful) {
        reporter_.report_at(call, Kind::warning,
                            "{} writes {} of {} with no {} after {}, which happens to write the same values",
                            where, buffer, cure, describe(use.call));
      } else if (is_same_call) {
        reporter_.report_at(call, Kind::race, "{} writes {} of {} twice", where, buffer);
      } else if (pipe == Pipe::scalar && earlier == Access::read) {
        reporter_.report_at(call, Kind::warning,
                            "{} overwrites {} of {}, which {} reads, with no {} between them", where, buffer,
                            describe(use.call), cure);
      } else {
        Finding& race =
            reporter_.report_at(call, Kind::race, "{} {} {} of {}, which {} {}, with no {} between them",
                                verb(access), where, buffer, describe(use.call), verb(earlier), cure);
        race.lacks_event = is_on_chip && has(pipe) && pipe != waiter && access != earlier;
      }
    };
    if (access != Access::write || earlier != Access::write) return tell(true);
    after_write(history.memory + shared.begin, shared.size(), tell);
  });
}

bool Pipes::follows(std::int64_t core, Pipe pipe, std::int64_t instruction) const {
  const auto& cores = clocks_[index(current_)].cores;
  return cores && core < std::ssize(*cores) && instruction <= (*cores)[core][index(pipe)];
}

void Pipes::after_write(const std::uint8_t* bytes, std::int64_t size,
                        std::function<void(bool changed)> tell) {
  overwrites_.push_back({bytes, {bytes, bytes + size}, std::move(tell)});
}

void Pipes::finish_writes() {
  for (const Overwrite& write : std::exchange(overwrites_, {})) {
    write.tell(!std::equal(write.before.begin(), write.before.end(), write.bytes));
  }
}

Clock Pipes::signal(Pipe pipe) {
  Clock clock = clocks_[index(pipe)];
  clock.finished[index(pipe)] = issued_[index(pipe)];
  if (pipe == Pipe::scalar) ++issued_[kScalar];
  return clock;
}

Clock Pipes::signal_to_cores(std::optional<Pipe> pipe) {
  Clock own = signal(Pipe::scalar);
  own.join(pipe ? signal(*pipe) : signal_of_all());
  return as_another_cores(own, reporter_.core());
}

void Pipes::wait_on_every_pipe(const Clock& signalled) {
  for (Clock& clock : clocks_) clock.join(signalled);
}

Clock Pipes::signal_of_all() {
  Clock all;
  for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
    if (has(static_cast<Pipe>(pipe))) all.join(signal(static_cast<Pipe>(pipe)));
  }
  return all;
}

Pipes::Flag& Pipes::flag(Route event, std::int32_t id) {
  if (id < 0 || id >= kEventIds) {
    // The core goes on with the low bits, since a pair of calls that agree on the id still orders its pipes.
    reporter_.report(Kind::status,
                     id == kNeverSet ? "{} is given an event id from a variable that is never set"
                                     : "{} is given event id {}, which must be from 0 to 7",
                     id);
  }
  std::vector<Flag>& flags = flags_[index(event.producer) * kPipes + index(event.consumer)];
  flags.resize(kEventIds);
  return flags[id & (kEventIds - 1)];
}

void Pipes::set_flag(Route event, std::int32_t id) {
  Flag& state = flag(event, id);
  if (id == kEventIds - 2 || id == kEventIds - 1)
    reporter_.report(Kind::warning, "{} uses event id {}, which is reserved", id);
  if (state.set) {
    reporter_.report(Kind::race, "{} sets {} id {} again, with no WaitFlag since {}", name(event), id,
                     describe(state.set_by));
  }
  state.set = signal(event.producer);
  state.set_by = reporter_.call();
}

void Pipes::wait_flag(Route event, std::int32_t id, bool orders) {
  Flag& state = flag(event, id);
  if (!state.set && std::exchange(state.is_preset, false)) return wait(event.consumer, state.preset);
  if (!state.set) reporter_.stop(Kind::timeout, "{} never ends: {} id {} has not been set", name(event), id);
  if (orders) wait(event.consumer, *state.set);
  state.set.reset();
}

std::int32_t Pipes::free_id(Route event, bool reserve) {
  for (std::int32_t id = 0; id < kEventIds; ++id) {
    Flag& state = flag(event, id);
    if (state.reserved) continue;
    state.reserved = reserve;
    return id;
  }
  reporter_.stop(Kind::status, "{} finds all {} ids of {} taken", kEventIds, name(event));
}

void Pipes::release_id(Route event, std::int32_t id) { flag(event, id).reserved = false; }

void Pipes::preset_matrix_flags(bool are_set) {
  constexpr std::int32_t kPresetIds = 3;
  if (!are_set && !has_preset_flags_) return;
  for (std::int32_t id = 0; id < kPresetIds; ++id) {
    Flag& state = flag({Pipe::matrix, Pipe::matrix_load}, id);
    // A kernel that has taken one gives it back for the TPipe's end to take.
    if (!are_set) wait(Pipe::matrix_load, state.preset);
    if (!are_set && !state.is_preset) state.set.reset();
    state.is_preset = state.reserved = are_set;
  }
  has_preset_flags_ = are_set;
}

void Pipes::take_matrix_flag(std::int32_t id) {
  const Flag& state = flag({Pipe::matrix, Pipe::matrix_load}, id);
  if (has_preset_flags_ && !state.set && !state.is_preset) {
    reporter_.stop(Kind::timeout,
                   "{} never ends: it waits for M_MTE1 id {}, which the kernel has not set again", id);
  }
  wait(Pipe::matrix_load, state.set.value_or(state.preset));
}

void Pipes::return_matrix_flag(std::int32_t id) {
  Flag& state = flag({Pipe::matrix, Pipe::matrix_load}, id);
  state.preset = signal(Pipe::matrix);
  if (state.set) state.set = state.preset;
}

void Pipes::release_all_ids() {
  for (std::vector<Flag>& flags : flags_) {
    for (Flag& state : flags) state.reserved = state.is_preset;
  }
}

void Pipes::warn_of_flags_left_set() {
  preset_matrix_flags(false);
  for (const std::vector<Flag>& flags : flags_) {
    for (const Flag& state : flags) {
      if (!state.set) continue;
      reporter_.report_at(state.set_by, Kind::warning,
                          "{} has no WaitFlag, so the next kernel finds its flag set");
    }
  }
}

}  // namespace opvet::sim
