#include "chip/registers/function.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "chip/mutation/planting.h"
#include "chip/registers/ordering.h"

namespace opvet::sim {
namespace {

// The compiler's own part of UB, after the kernel's. A load may run on into it.
constexpr std::int64_t kReservedBytes = 8192;
// An address this near to UB was meant to be in it.
constexpr std::int64_t kNearBytes = 1 << 20;

struct Span {
  Call call;
  std::int32_t buffer;
  Access access;
  Range bytes;
};

struct Load {
  Call call;
  std::int32_t buffer;
  Range fetched;
  Range inside;  // The part in the buffer.
  std::int64_t element;
  std::int64_t used_end;
  Ordering::Stamp stamp;
  Ordering::Conflict conflict;
};

// Cores change turns only between functions, so one of these serves them all.
struct Function {
  static constexpr std::size_t kLoadsKept = 4096;
  static constexpr std::size_t kSpansSearched = 12;

  // Makes this the running core's function, if it is not already.
  void open(Core& core) {
    if (core.vector.function_is_open) return;
    core.vector.function_is_open = true;
    spans.clear();
    if (loads.size() > kLoadsKept) {
      first_load += loads.size();
      loads.clear();
    }
    ordering.order({true, true}, {true, true});
  }

  // A loop leaves one span for each line. With `fills_gaps`, so does one that strides.
  void note(const Span& added, bool fills_gaps = false) {
    if (added.bytes.empty()) return;
    const auto last = spans.rbegin() + static_cast<std::ptrdiff_t>(std::min(spans.size(), kSpansSearched));
    for (auto span = spans.rbegin(); span != last; ++span) {
      if (span->call != added.call || span->buffer != added.buffer || span->access != added.access) continue;
      if (!fills_gaps && (added.bytes.begin > span->bytes.end || added.bytes.end < span->bytes.begin))
        continue;
      span->bytes = {std::min(span->bytes.begin, added.bytes.begin),
                     std::max(span->bytes.end, added.bytes.end)};
      return;
    }
    spans.push_back(added);
  }

  std::uint32_t next_load() const { return first_load + loads.size(); }

  std::vector<Span> spans;
  std::vector<Load> loads;
  std::uint32_t first_load = 1;
  std::uint32_t newest_load_in_masks = 0;
  Ordering ordering;
};

Function function;

// Only a load whose lanes are known to matter is a race. The vendor's own operators leave out the other
// barriers.
void report_conflict(Core& core, Kind severity, const Call& call, std::int32_t buffer, Access access,
                     const Ordering::Conflict& conflict) {
  const LocalMemory::Buffer& owner = core.local.buffer({{}, buffer});
  const auto kind = [](Access of) { return of == Access::read ? "VEC_LOAD" : "VEC_STORE"; };
  core.reporter.report_at(
      call, severity, "{} {} byte {} of {}, which {} {}, with no LocalMemBar<{}, {}> between them",
      verb(access), conflict.address - owner.bytes.begin, owner.name, describe(conflict.call),
      verb(conflict.access), kind(conflict.access), kind(access));
}

}  // namespace

Window::Window(const char* name, Address pointer, const Register* owner)
    : core_(enter_within(name)),
      newest_load_(owner != nullptr ? owner->origins.newest_load : function.next_load()) {
  function.open(core_);
  const std::int64_t address =
      reinterpret_cast<std::int64_t>(pointer) - reinterpret_cast<std::int64_t>(core_.local.start());
  if (address < -kNearBytes || address > kNearBytes) {
    core_.reporter.stop(Kind::out_of_bounds, "{} is given an address that is not in UB");
  }
  ub_ = core_.local.locate({{}, kAnyBuffer}, 0, 0, "");
  move_to(address, core_.local.view_at(address).buffer, owner);
}

void Window::move_to(std::int64_t address, std::int32_t buffer, const Register* owner) {
  owner_ = owner;
  address_ = address;
  buffer_ = buffer;
  bounds_ =
      buffer == kNoBuffer ? Range() : core_.local.buffer({{}, buffer}).bytes.within({0, core_.local.size()});
}

void Window::require_aligned(std::int64_t alignment, std::int64_t offset) const {
  if (((address_ + offset) & (alignment - 1)) != 0)
    core_.local.require_aligned({{}, buffer_, address_ + offset}, alignment);
}

Range Window::fetch(std::int64_t offset, Bytes to, std::int64_t size) const {
  const Range wanted = {address_ + offset, address_ + offset + size};
  const Range inside = wanted.within(bounds_);
  if (inside != wanted) {
    if (buffer_ != kNoBuffer && !Range{0, core_.local.size() + kReservedBytes}.contains(wanted)) {
      core_.local.locate({{}, buffer_, address_}, offset, size, "reads");
    }
    to.make_undefined(size);
  }
  if (!inside.empty()) (to + (inside.begin - wanted.begin)).copy_from(ub_ + inside.begin, inside.size());
  return inside;
}

Origins Window::load(Bytes to, std::int64_t size, std::int64_t element) const {
  const Range inside = fetch(0, to, size);
  const std::uint32_t id = function.next_load();
  const Ordering::Stamp stamp = function.ordering.stamp(reporter().call(), owner_, id);
  function.loads.push_back({reporter().call(),
                            buffer_,
                            {address_, address_ + size},
                            inside,
                            element,
                            address_,
                            stamp,
                            function.ordering.conflict_of_load(inside, stamp)});
  return {1, id, {{id, 0, 1, kRegisterBytes}}};
}

void use_load(std::uint32_t id, float extent) {
  if (id < function.first_load || extent <= 0) return;
  Load& load = function.loads[id - function.first_load];
  const auto bytes =
      static_cast<std::int64_t>(extent * static_cast<float>(load.fetched.size()) + (kRegisterBytes - 1)) /
      kRegisterBytes;
  const std::int64_t end = load.fetched.begin + ((bytes + load.element - 1) & -load.element);
  if (end <= load.used_end) return;
  const Range used = load.inside.within({load.used_end, end});
  load.used_end = end;
  function.open(*running_core);
  function.note({load.call, load.buffer, Access::read, used});
  function.ordering.record_load(used, load.stamp);
  if (used.overlaps({load.conflict.address, load.conflict.address + 1})) {
    report_conflict(*running_core, Kind::race, load.call, load.buffer, Access::read, load.conflict);
  }
}

void note_mask_from(const Origins& origins) {
  function.newest_load_in_masks = std::max(function.newest_load_in_masks, origins.newest_load);
}

void Window::read(std::int64_t offset, Bytes to, std::int64_t size, Origins& origins) const {
  const Range inside = fetch(offset, to, size);
  origins.newest_load = function.next_load() - 1;
  const Ordering::Stamp stamp = function.ordering.stamp(reporter().call(), owner_, origins.newest_load);
  function.note({reporter().call(), buffer_, Access::read, inside}, size < kBlock);
  if (const Ordering::Conflict conflict = function.ordering.conflict_of_load(inside, stamp)) {
    report_conflict(core_, Kind::warning, reporter().call(), buffer_, Access::read, conflict);
  }
  function.ordering.record_load(inside, stamp);
}

void Window::write(std::int64_t offset, Bytes from, std::int64_t size) const {
  const Range wanted = {address_ + offset, address_ + offset + size};
  const Range inside = wanted.within(bounds_);
  if (inside != wanted) core_.local.locate({{}, buffer_, address_}, offset, size, "writes");
  (ub_ + wanted.begin).copy_from(from, size);
  function.note({reporter().call(), buffer_, Access::write, inside}, size <= 8);
  const Ordering::Stamp stamp = function.ordering.stamp(
      reporter().call(), owner_, std::max(newest_load_, function.newest_load_in_masks));
  if (const Ordering::Conflict conflict = function.ordering.record_store(inside, stamp)) {
    report_conflict(core_, Kind::warning, reporter().call(), buffer_, Access::write, conflict);
  }
}

void Window::access(std::int64_t size, Access access) const {
  const Range wanted = {address_, address_ + size};
  if (!bounds_.contains(wanted)) core_.local.locate({{}, buffer_, address_}, 0, size, verb(access));
  function.note({reporter().call(), buffer_, access, wanted.within(bounds_)});
  if (access != Access::read) {
    std::memset(ub_.undefined + address_, 0, size);
  } else if (any_set(ub_.undefined + address_, size)) {
    reporter().report(Kind::uninitialized, "{} reads undefined data from {} of {}",
                      describe(Range{wanted.begin - bounds_.begin, wanted.end - bounds_.begin}),
                      core_.local.buffer({{}, buffer_}).name);
  }
}

void access_in_vector_function(const void* pointer, std::int64_t size, Access access) {
  Window("a direct access", pointer).access(size, access);
}

void end_vector_function(Core& core) {
  if (!core.vector.function_is_open) return;
  core.vector.function_is_open = false;
  if (function.spans.empty()) return;
  std::int64_t bytes = 0;
  for (const Span& span : function.spans) bytes += span.bytes.size();
  core.reporter.enter({"a vector function", function.spans.front().call.site});
  core.pipes.issue(Pipe::vector, bytes, false);
  for (const Span& span : function.spans) {
    core.reporter.enter(span.call);
    core.local.access({{}, span.buffer, span.bytes.begin}, 0, span.bytes.size(), span.access);
  }
}

void destroy_registers() {
  if (running_core == nullptr) return;
  VectorState& state = running_core->vector;
  if (--state.live_registers == 0 && state.vector_scopes == 0) end_vector_function(*running_core);
}

void enter_vector_scope() {
  if (running_core->vector.vector_scopes++ == 0) end_vector_function(*running_core);
}

void leave_vector_scope() {
  if (--running_core->vector.vector_scopes == 0) end_vector_function(*running_core);
}

void order_accesses(Accesses earlier, Accesses later) {
  if (is_planted("LocalMemBar", Change::dropped)) return;
  function.ordering.order(earlier, later);
}

}  // namespace opvet::sim
