#include "chip/pipes.h"

namespace opvet::sim {
namespace {

constexpr std::size_t kScalar = index(Pipe::scalar);
constexpr std::int64_t kBytesPerTimeUnit = 256;

}  // namespace

const char* name(Pipe pipe) { return std::array{"S", "V", "MTE2", "MTE3"}[index(pipe)]; }
std::string name(Route event) { return fmt::format("{}_{}", name(event.producer), name(event.consumer)); }
const char* verb(Access access) { return access == Access::read ? "reads" : "writes"; }

void Clock::join(const Clock& other) {
  for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
    finished[pipe] = std::max(finished[pipe], other.finished[pipe]);
  }
  time = std::max(time, other.time);
}

void Pipes::issue(Pipe pipe, std::int64_t bytes, bool compiler_sees) {
  current_ = pipe;
  has_issued_ = true;
  auto_synced_ = request_.auto_sync && compiler_sees;
  Clock& clock = clocks_[index(pipe)];
  // Scalar accesses between two signals count as one instruction, so that a loop leaves one record.
  if (pipe != Pipe::scalar) {
    ++issued_[index(pipe)];
    // The scalar unit issues everything, so what it has waited for is finished. Its own stores may not be.
    Clock issuer = clocks_[kScalar];
    issuer.finished[kScalar] = 0;
    clock.join(issuer);
  }
  if (trace_ == nullptr) return;
  const std::int64_t length = 1 + bytes / kBytesPerTimeUnit;
  trace_->add({reporter_.call(), reporter_.core(), pipe, clock.time, length, bytes});
  clock.time += length;
}

void Pipes::use(History& history, Range bytes, Access access, const std::string& buffer,
                std::int64_t origin) {
  for (std::size_t other = 0; other < kPipes; ++other) {
    const auto pipe = static_cast<Pipe>(other);
    const bool kept_in_order =
        pipe == Pipe::scalar ||
        (pipe == Pipe::vector && (auto_synced_ || request_.chip.model().orders_vector_calls));
    if (pipe == current_ && kept_in_order) continue;
    for (const Access earlier : {Access::write, Access::atomic, Access::read}) {
      if (earlier == access && access != Access::write) continue;
      check_against(history.uses[other][index(earlier)], pipe, bytes, access, buffer, origin);
    }
  }
  // The compiler would order whatever follows such an access. In global memory, other cores still matter.
  if (current_ == Pipe::scalar && auto_synced_ && history.is_on_chip) return;
  History::Uses& uses = history.uses[index(current_)][index(access)];
  uses.latest = issued_[index(current_)];
  uses.bytes.assign(bytes, {reporter_.call(), uses.latest, access, auto_synced_});
}

void Pipes::check_against(const History::Uses& earlier, Pipe pipe, Range bytes, Access access,
                          const std::string& buffer, std::int64_t origin) {
  const std::int64_t& finished = clocks_[index(current_)].finished[index(pipe)];
  if (earlier.latest <= finished) return;
  earlier.bytes.each(bytes, [&](Range shared, const History::Use& use) {
    if (use.instruction <= finished) return;
    if (pipe == Pipe::scalar && use.auto_synced) return;
    if (current_ == Pipe::scalar && auto_synced_) return wait(Pipe::scalar, signal(pipe));
    const std::string where = describe(Range{shared.begin - origin, shared.end - origin});
    if (pipe == current_ && use.instruction == issued_[index(pipe)]) {
      if (pipe != Pipe::vector) reporter_.report(Kind::race, "{} writes {} of {} twice", where, buffer);
      return;
    }
    const std::string cure = pipe == current_ ? fmt::format("PipeBarrier<PIPE_{}>", name(pipe))
                                              : fmt::format("{} event or queue", name(Route{pipe, current_}));
    if (pipe == Pipe::scalar && use.access == Access::read) {
      reporter_.report(Kind::warning, "{} overwrites {} of {}, which {} reads, with no {} between them",
                       where, buffer, describe(use.call), cure);
    } else {
      reporter_.report(Kind::race, "{} {} {} of {}, which {} {}, with no {} between them", verb(access),
                       where, buffer, describe(use.call), verb(use.access), cure);
    }
  });
}

Clock Pipes::signal(Pipe pipe) {
  Clock clock = clocks_[index(pipe)];
  clock.finished[index(pipe)] = issued_[index(pipe)];
  if (pipe == Pipe::scalar) ++issued_[kScalar];
  return clock;
}

std::int64_t Pipes::drain(std::int64_t time) {
  Clock all = {.time = time};
  for (std::size_t pipe = 0; pipe < kPipes; ++pipe) all.join(signal(static_cast<Pipe>(pipe)));
  clocks_.fill(all);
  return all.time;
}

Pipes::Flag& Pipes::flag(Route event, std::int32_t id) {
  reporter_.require("event id", id, 0, kEventIds - 1);
  return flags_[(index(event.producer) * kPipes + index(event.consumer)) * kEventIds + id];
}

void Pipes::set_flag(Route event, std::int32_t id) {
  Flag& state = flag(event, id);
  if (id >= kEventIds - 2) reporter_.report(Kind::warning, "{} uses event id {}, which is reserved", id);
  if (state.set) {
    reporter_.report(Kind::race, "{} sets {} id {} again, with no WaitFlag since {}", name(event), id,
                     describe(state.set_by));
  }
  state.set = signal(event.producer);
  state.set_by = reporter_.call();
}

void Pipes::wait_flag(Route event, std::int32_t id) {
  Flag& state = flag(event, id);
  if (!state.set) reporter_.stop(Kind::timeout, "{} never ends: {} id {} has not been set", name(event), id);
  wait(event.consumer, *state.set);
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

void Pipes::warn_of_flags_left_set() {
  for (const Flag& state : flags_) {
    if (!state.set) continue;
    reporter_.report_at(state.set_by, Kind::warning,
                        "{} has no WaitFlag, so the next kernel finds its flag set");
  }
}

}  // namespace opvet::sim
