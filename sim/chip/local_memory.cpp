#include "chip/local_memory.h"

#include <algorithm>
#include <utility>

namespace opvet::sim {
namespace {

constexpr std::int64_t kMostBuffers = 64;

constexpr std::int64_t alignment_in(Space space) {
  switch (space) {
    case Space::l0a:
    case Space::l0b: return 512;
    case Space::l0c: return 1024;
    case Space::bias: return 64;
    case Space::fixpipe: return 128;
    default: return kBlock;
  }
}

}  // namespace

LocalMemory::LocalMemory(Reporter& reporter, Pipes& pipes, Space space, Bytes storage, std::int64_t size)
    : reporter_(reporter),
      pipes_(pipes),
      space_(space),
      storage_(storage),
      whole_{fmt::format("{} ({} bytes)", name(space), size), {0, size}},
      static_start_(size) {
  storage_.make_undefined(size);
}

Local LocalMemory::allocate(const std::string& role, std::int64_t bytes) {
  const std::int64_t address = std::exchange(allocated_, allocated_ + round_up(bytes, kBlock));
  if (allocated_ > static_start_ && address <= static_start_) {
    reporter_.report(Kind::out_of_bounds, "{} of {} bytes for a {} takes the total to {}, but {} has {}",
                     allocated_ - address, role, allocated(), name(space_), size());
  }
  if (++live_buffers_ == kMostBuffers + 1) {
    reporter_.report(Kind::status, "{} makes more than the {} buffers that a kernel may have", kMostBuffers);
  }
  // On the device this buffer comes after the tiles, which here move on.
  for (std::size_t pipe = 0; has_tiles_ && pipe < kPipes; ++pipe) {
    for (History::Uses& uses : tile_history_->uses[pipe]) uses.bytes.erase({address, allocated_});
  }
  return place(role, address, allocated_ - address);
}

Local LocalMemory::place(const std::string& role, std::int64_t address, std::int64_t bytes) {
  buffers_.push_back({fmt::format("{} ({} bytes, {})", role, bytes, describe(reporter_.call())),
                      {address, address + bytes}});
  return {{}, static_cast<std::int32_t>(buffers_.size() - 1), address, bytes, space_};
}

std::int32_t LocalMemory::stated_buffer(std::int64_t address, std::int64_t bytes) {
  const auto [known, is_new] = stated_buffers_.try_emplace({address, bytes}, buffers_.size());
  if (is_new) {
    buffers_.push_back(
        {.name = fmt::format("the LocalTensor at address {} of {} ({} bytes)", address, name(space_), bytes),
         .bytes = {address, round_up(address + bytes, kBlock)},
         .is_stated = true});
  }
  return known->second;
}

Local LocalMemory::static_array(const void* key, const char* name, std::int64_t bytes) {
  const auto [array, is_new] = static_arrays_.try_emplace(key);
  if (!is_new) return array->second;
  // In the cube's memories they come first, as on the device, so that padding past the last stays inside.
  const bool is_cubes = space_ != Space::ub;
  const std::int64_t taken = round_up(bytes, alignment_in(space_));
  const std::int64_t address = is_cubes ? round_up(allocated_, alignment_in(space_)) : static_start_ - taken;
  is_cubes ? allocated_ = static_end_ = address + taken : static_start_ = address;
  if (static_start_ < allocated_) {
    reporter_.stop(Kind::out_of_bounds, "{} of {} bytes takes the total to {}, but {} has {}", bytes,
                   allocated(), sim::name(space_), size());
  }
  array->second = place(fmt::format("array {}", name), address, is_cubes ? taken : bytes);
  buffers_.back().is_stated = is_cubes;
  // The compiler knows the array, so automatic synchronisation can order accesses to it.
  buffers_.back().has_reference = true;
  return array->second;
}

void LocalMemory::release_all() {
  allocated_ = static_end_;
  live_buffers_ = 0;
  has_tiles_ = false;
}

LocalMemory::Buffer& LocalMemory::buffer(const Local& tensor) {
  if (tensor.space != space_ && tensor.buffer != kNoBuffer) {
    reporter_.stop(Kind::status, "{} is given a tensor in {}, where it needs one in {}", name(tensor.space),
                   name(space_));
  }
  if (tensor.buffer == kAnyBuffer) return whole_;
  if (static_cast<std::size_t>(tensor.buffer) >= buffers_.size()) {
    reporter_.stop(Kind::out_of_bounds,
                   "{} is given a LocalTensor with no buffer: is an InitBuffer missing?");
  }
  return buffers_[tensor.buffer];
}

void LocalMemory::require_unallocated(std::int64_t bytes, Kind kind) {
  if (bytes <= unallocated().size()) return;
  reporter_.report(kind, "{} needs {} bytes of UB left unallocated, but {} of {} are allocated", bytes,
                   allocated(), size());
}

void LocalMemory::require_aligned(const Local& tensor, std::int64_t alignment) {
  if (tensor.address % alignment == 0) return;
  const Buffer& owner = buffer(tensor);
  reporter_.report(Kind::misaligned, "{} starts at byte {} of {}, which is not a multiple of {}",
                   tensor.address - owner.bytes.begin, owner.name, alignment);
}

// The cube's calls work on whole fractals, which the vendor's own examples leave out of the sizes that they
// state.
bool LocalMemory::may_overrun(const Buffer& owner, Range bytes, std::string_view action) const {
  if (!owner.is_stated || space_ == Space::ub) return false;
  return action != verb(Access::write) || parts_of_others(owner, bytes).empty();
}

std::vector<Range> LocalMemory::parts_of_others(const Buffer& owner, Range bytes) const {
  std::vector<Range> parts;
  for (const Buffer& other : buffers_) {
    if (other.bytes.overlaps(bytes) && !other.bytes.overlaps(owner.bytes))
      parts.push_back(other.bytes.within(bytes));
  }
  return parts;
}

// What a read finds in another tensor may serve as padding, but must not reach an output.
Bytes LocalMemory::without_others(const Buffer& owner, Range bytes) {
  overrun_.resize(2 * bytes.size());
  const Bytes copy = {overrun_.data(), overrun_.data() + bytes.size()};
  copy.copy_from(storage_ + bytes.begin, bytes.size());
  for (const Range part : parts_of_others(owner, bytes))
    (copy + (part.begin - bytes.begin)).make_undefined(part.size());
  return copy;
}

Bytes LocalMemory::locate(const Local& tensor, std::int64_t offset, std::int64_t size, const char* action) {
  const Buffer& owner = buffer(tensor);
  const Range bytes = {tensor.address + offset, tensor.address + offset + size};
  const auto where = [&] {
    return describe(Range{bytes.begin - owner.bytes.begin, bytes.end - owner.bytes.begin});
  };
  const bool is_inside = whole_.bytes.contains(bytes);
  if (is_inside && !owner.bytes.contains(bytes) && may_overrun(owner, bytes, action)) {
    reporter_.report(Kind::warning, "{} {} {} of {}, which harms no other tensor", action, where(),
                     owner.name);
  } else if (!is_inside || !owner.bytes.contains(bytes)) {
    Finding& finding =
        reporter_.report(Kind::out_of_bounds, is_inside ? "{} {} {} of {}" : "{} {} {} of {}, outside {}",
                         action, where(), owner.name, name(space_));
    finding.overruns_buffer |= std::string_view(action) == verb(Access::write);
    if (!is_inside) throw Stopped();
  }
  if (owner.is_free) {
    // A read is safe if it is over before anything can fill the buffer again.
    const Pipe pipe = pipes_.current();
    const bool is_in_time = pipe == Pipe::scalar || (pipe == Pipe::vector && owner.is_filled_by_vector_pipe);
    const std::string_view deed = action;
    const bool is_safe = deed == verb(Access::read) ? is_in_time : deed == kRefers;
    reporter_.report(is_safe ? Kind::warning : Kind::status,
                     is_safe ? "{} {} {} after FreeTensor, but before it can be filled again"
                             : "{} {} {} after FreeTensor",
                     action, owner.name);
  }
  return storage_ + bytes.begin;
}

Bytes LocalMemory::access(const Local& tensor, std::int64_t offset, std::int64_t size, Access access) {
  Bytes bytes = locate(tensor, offset, size, verb(access));
  const Buffer& owner = buffer(tensor);
  const std::int64_t begin = tensor.address + offset;
  const bool is_loose = owner.is_stated && space_ != Space::ub;
  if (is_loose && access == Access::read && !owner.bytes.contains({begin, begin + size}))
    bytes = without_others(owner, {begin, begin + size});
  // Bytes outside the buffer have been reported, and would only add races with its neighbour.
  const Range bounds = is_loose ? kEverything : owner.bytes;
  const Range used = bounds.within({begin, begin + size});
  if (tile_history_) pipes_.check(*tile_history_, used, access, owner.name, owner.bytes.begin);
  pipes_.use(history_, used, access, owner.name, owner.bytes.begin);
  visits_.each({begin, begin + size}, [&](Range shared, const Visit& visit) {
    require_after(visit, reporter_, pipes_, shared, access);
  });
  is_written_ |= access == Access::write;
  if (lent_.empty()) return bytes;
  if (access == Access::write) lent_.erase({begin, begin + size});
  // It may be only padding, so the finding comes if the data reaches an output.
  lent_.each({begin, begin + size}, [&](Range lost, const Call& borrower) {
    reporter_.report(Kind::warning, "{} reads {} of {}, where {} has since kept Matmul's own tiles",
                     describe(lost), name(space_), describe(borrower));
  });
  return bytes;
}

void LocalMemory::lend(Range bytes) {
  bytes = bytes.within(whole_.bytes);
  if (!is_written_ || bytes.empty()) return;
  (storage_ + bytes.begin).make_undefined(bytes.size());
  lent_.assign(bytes, reporter_.call());
}

void LocalMemory::access_tiles(Range bytes, Access access) {
  bytes = bytes.within(whole_.bytes);
  if (bytes.empty()) return;
  if (!tile_history_)
    tile_history_ = std::make_unique<History>(History{.memory = storage_.data, .is_on_chip = true});
  has_tiles_ = space_ == Space::l1 || space_ == Space::l0c;
  if (is_written_) pipes_.check(history_, bytes, access, whole_.name, 0);
  pipes_.record(*tile_history_, bytes, access);
  if (access == Access::write) lend(bytes);
}

void LocalMemory::require_after(const Visit& earlier, Reporter& reporter, Pipes& pipes, Range bytes,
                                Access access) const {
  if (earlier.core == reporter.core() || pipes.follows(earlier.core, earlier.pipe, earlier.instruction))
    return;
  const auto tell = [=, this, &reporter, call = reporter.call()](bool harmful) {
    const Findings& names = reporter.findings();
    reporter.report_at(
        call, harmful ? Kind::race : Kind::warning,
        harmful ? "{} {} {} of {}'s {}, which {} {} on {}, with no flag set on PIPE_{} between them"
                : "{} {} {} of {}'s {}, where {} {} the same values on {}, with no flag set on PIPE_{} "
                  "between them",
        verb(access), describe(bytes), names.core_name(reporter_.core()), name(space_),
        describe(earlier.call), verb(earlier.access), names.core_name(earlier.core), name(earlier.pipe));
  };
  if (access != Access::write || earlier.access != Access::write) return tell(true);
  pipes.after_write(storage_.data + bytes.begin, bytes.size(), tell);
}

Bytes LocalMemory::access_by(Reporter& visitor, Pipes& its_pipes, Range bytes, Access access) {
  for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
    for (const History::Uses& uses : history_.uses[pipe]) {
      uses.bytes.each(bytes, [&](Range shared, const History::Use& use) {
        require_after({use.call, reporter_.core(), static_cast<Pipe>(pipe), use.instruction, use.access},
                      visitor, its_pipes, shared, access);
      });
    }
  }
  visits_.each(bytes, [&](Range shared, const Visit& visit) {
    require_after(visit, visitor, its_pipes, shared, access);
  });
  visits_.assign(bytes,
                 {visitor.call(), visitor.core(), its_pipes.current(), its_pipes.instruction(), access});
  return storage_ + bytes.begin;
}

Local LocalMemory::view_at(std::int64_t address) const {
  if (address < kAddressOfNoBuffer / 2) return {{}, kNoBuffer, address};
  Local nearest = {{}, kAnyBuffer, address};
  std::int64_t least = whole_.has_pointer || whole_.has_reference ? 1 : kEverything.end;
  // The newest first, since after a Reset they lie over older ones.
  for (auto at = static_cast<std::int32_t>(buffers_.size()) - 1; at >= 0; --at) {
    const Buffer& known = buffers_[at];
    const auto distance =
        std::max<std::int64_t>({0, known.bytes.begin - address, address + 1 - known.bytes.end});
    // A pointer does not tell which of several stated tensors it is from, so it may reach the farthest end.
    const bool reaches_farther =
        least == 0 && distance == 0 && known.bytes.end > buffers_[nearest.buffer].bytes.end;
    if ((distance >= least && !reaches_farther) || !(known.has_pointer || known.has_reference)) continue;
    nearest.buffer = at;
    least = distance;
    if (least == 0 && !known.is_stated) break;
  }
  return nearest;
}

}  // namespace opvet::sim
