#include "chip/simt/thread_memory.h"

#include <algorithm>
#include <bit>

namespace opvet::sim {
namespace {

constexpr std::int64_t kMostRepeatedAccesses = 1 << 24;
constexpr int kLargestCellShift = 3;
constexpr const char* kThreadAccess = "a thread";

std::unique_ptr<Mapping> page_table(std::int64_t pages) {
  const std::size_t bytes = (pages + 1) * sizeof(void*);
  auto table = std::make_unique<Mapping>(bytes);
  table->open(0, bytes);
  return table;
}

}  // namespace

ThreadMemory::ThreadMemory(Machine& machine) : machine_(machine), global_(machine.memory.buffer_count()) {
  ub_.table = page_table(machine.request.chip.ub_bytes / kPageBytes);
  for (std::int32_t id = 0; id < std::ssize(global_); ++id) {
    GlobalMemory::Buffer* buffer = machine.memory.find(id);
    global_[id] = {buffer->data, buffer, id};
  }
}

void ThreadMemory::begin(Core& core) {
  for (const Page* page : touched_) page->region->pages()[page->bytes.begin / kPageBytes] = nullptr;
  touched_.clear();
  core_ = &core;
  core_stack_ = core.stack;
  ub_.data = core.local.start();
  ub_buffers_.clear();
  store_.reset();
  undefined_load_.reset();
  has_fence_ = false;
}

// Returns null if there is nothing more to check.
inline ThreadMemory::Region* ThreadMemory::locate(const char* name, std::int64_t address, std::int64_t size,
                                                  Access access) {
  if (store_) finish_store();
  // Threads take turns here, so one that spins on a flag would spin for ever.
  repeats_ = std::exchange(last_address_, address) == address && access != Access::write ? repeats_ + 1 : 0;
  if (repeats_ > kMostRepeatedAccesses) {
    throw Unsupported{fmt::format("waiting for another thread by polling memory ({})", describe(Call{name}))};
  }
  const std::int32_t id = machine_.memory.buffer_at(address);
  if (id != kNoBuffer) {
    Region& region = global_[id];
    const std::int64_t offset = address - reinterpret_cast<std::int64_t>(region.data);
    if (offset >= 0 && offset + size <= region.buffer->size && region.buffer->has_memory) {
      if (region.buffer->given.role != Role::input) return &region;
      if (access == Access::read) return nullptr;
      enter({name}).reporter.report(Kind::input_changed, "{} writes {}",
                                    describe_place(region, {offset, offset + size}));
      return nullptr;
    }
  } else if (const std::int64_t offset = address - reinterpret_cast<std::int64_t>(ub_.data);
             offset >= -kNearUb && offset < core_->local.size() + kNearUb) {
    require_in_ub(name, {offset, offset + size}, access);
    return &ub_;
  } else if (core_stack_.contains({address, address + size})) {
    return nullptr;
  }
  enter({name}).global.require_inside({{}, id, static_cast<std::uint64_t>(address)}, 0, size, verb(access));
  return nullptr;
}

void ThreadMemory::require_in_ub(const char* name, Range bytes, Access access) {
  for (const Range& known : ub_buffers_) {
    if (known.contains(bytes)) return;
  }
  LocalMemory& local = enter({name}).local;
  const Local view = local.view_at(bytes.begin);
  local.locate(view, 0, bytes.size(), verb(access));
  const Range buffer = local.buffer(view).bytes.within({0, local.size()});
  if (buffer.contains(bytes)) ub_buffers_.push_back(buffer);
}

void ThreadMemory::access(std::int64_t address, std::int64_t size, Access access, const void* place) {
  Region* const region = locate(kThreadAccess, address, size, access);
  if (region == nullptr) return;
  const std::int64_t offset = address - reinterpret_cast<std::int64_t>(region->data);
  touch(kThreadAccess, *region, {offset, offset + size}, access,
        reinterpret_cast<std::int64_t>(place) - running_core->image.begin);
}

void ThreadMemory::update(const char* name, std::int64_t address, std::int64_t size, bool replaces) {
  Region* const region = locate(name, address, size, Access::atomic);
  if (region == nullptr) return;
  const std::int64_t offset = address - reinterpret_cast<std::int64_t>(region->data);
  if (offset % size != 0) {
    enter({name}).reporter.report(Kind::misaligned, "{} updates {}, which is not aligned to its size",
                                  describe_place(*region, {offset, offset + size}));
  }
  touch(name, *region, {offset, offset + size}, Access::atomic, 0);
  if (undefined_load_) report_undefined_load(Kind::uninitialized);
  for (std::int64_t at = offset; replaces && at < offset + size; ++at) undefined_at(*region, at) = 0;
}

inline ThreadMemory::Page& ThreadMemory::page_at(Region& region, std::int64_t offset, int cell_shift) {
  if (!region.table) region.table = page_table(region.buffer->size / kPageBytes);
  Page*& page = region.pages()[offset / kPageBytes];
  if (page == nullptr) {
    page = touched_.size() < pages_.size() ? &pages_[touched_.size()] : &pages_.emplace_back();
    touched_.push_back(page);
    const std::int64_t begin = offset / kPageBytes * kPageBytes;
    page->region = &region;
    page->cell_shift = cell_shift;
    page->cells.assign(kPageBytes >> cell_shift, {});
    if (region.buffer != nullptr) {
      page->bytes = {begin, std::min(begin + kPageBytes, region.buffer->size)};
      page->undefined = page->own_undefined.data();
      GlobalPort::load(*region.buffer, page->bytes, {page->before.data(), page->undefined});
    } else {
      page->bytes = {begin, std::min(begin + kPageBytes, core_->local.size())};
      page->undefined = core_->local.storage().undefined + begin;
      std::copy_n(region.data + begin, page->bytes.size(), page->before.begin());
    }
  } else if (cell_shift < page->cell_shift) {
    const int parts = std::exchange(page->cell_shift, cell_shift) - cell_shift;
    page->cells.resize(kPageBytes >> cell_shift);
    for (std::size_t cell = page->cells.size(); cell-- > 0;) page->cells[cell] = page->cells[cell >> parts];
  }
  return *page;
}

inline bool ThreadMemory::is_unordered(Stamp other) const {
  if (other.time < turn_.last_barrier) return false;
  if (other.spread == Stamp::one_thread && other.thread == turn_.thread) return false;
  const bool is_own_warp =
      other.spread != Stamp::many_warps && other.thread / kWarpThreads == turn_.thread / kWarpThreads;
  return !is_own_warp || other.time >= turn_.last_warp_call;
}

inline void ThreadMemory::share(Stamp& stamp, Stamp mine) const {
  mine.is_atomic |= stamp.is_atomic;
  if (!is_unordered(stamp)) {
    stamp = mine;
    return;
  }
  stamp.is_atomic = mine.is_atomic;
  const bool is_own_warp = stamp.thread / kWarpThreads == turn_.thread / kWarpThreads;
  stamp.spread = is_own_warp && stamp.spread != Stamp::many_warps ? Stamp::one_warp : Stamp::many_warps;
  stamp.time = mine.time;
}

void ThreadMemory::touch(const char* name, Region& region, Range bytes, Access access, std::uint64_t place) {
  const Stamp mine = {turn_.time, turn_.thread, Stamp::one_thread, access == Access::atomic,
                      place < 1 << 24 ? place : 0};
  const int cell_shift =
      std::countr_zero(static_cast<std::uint64_t>(bytes.begin | bytes.end | 1 << kLargestCellShift));
  bool reads_undefined = false;
  for (std::int64_t at = bytes.begin; at < bytes.end;) {
    Page& page = page_at(region, at, cell_shift);
    const std::int64_t begin = at % kPageBytes;
    const std::int64_t end = std::min(kPageBytes, begin + bytes.end - at);
    for (std::int64_t index = begin >> page.cell_shift; index < end >> page.cell_shift; ++index) {
      Cell& cell = page.cells[index];
      if (is_unordered(cell.write)) clash(name, region, bytes, access, cell.write, Access::write);
      if (access != Access::write) {
        share(cell.shared, mine);
        continue;
      }
      if (is_unordered(cell.shared)) {
        clash(name, region, bytes, access, cell.shared,
              cell.shared.is_atomic ? Access::atomic : Access::read);
      }
      cell.write = mine;
    }
    std::uint8_t undefined = 0;
    for (std::int64_t byte = begin; byte < end; ++byte) undefined |= page.undefined[byte];
    if (undefined != 0 && access == Access::write) std::memset(page.undefined + begin, 0, end - begin);
    reads_undefined |= undefined != 0 && access == Access::read;
    at += end - begin;
  }
  UnsetValues& unset = core_->unset_values;
  if (access == Access::read && unset.are_about() && (!reads_undefined || unset.is_copying_to_stack)) {
    std::vector<std::uint8_t> undefined;
    for (std::int64_t at = bytes.begin; at < bytes.end; ++at) undefined.push_back(undefined_at(region, at));
    reads_undefined &= !unset.follows_load(region.data + bytes.begin, bytes.size(), undefined.data());
  }
  if (reads_undefined) note_undefined_load(region, bytes);
  if (undefined_load_ && access == Access::write) watch_store(region, bytes);
}

std::uint8_t& ThreadMemory::undefined_at(Region& region, std::int64_t offset) {
  return page_at(region, offset, kLargestCellShift).undefined[offset % kPageBytes];
}

std::string ThreadMemory::describe_place(const Region& region, Range bytes) const {
  if (region.buffer != nullptr) return fmt::format("{} of {}", describe(bytes), region.buffer->label);
  const LocalMemory::Buffer& owner = core_->local.buffer(core_->local.view_at(bytes.begin));
  return fmt::format("{} of {}",
                     describe(Range{bytes.begin - owner.bytes.begin, bytes.end - owner.bytes.begin}),
                     owner.name);
}

void ThreadMemory::clash(const char* name, Region& region, Range bytes, Access access, Stamp rival,
                         Access rival_access) {
  if (access != Access::write || rival_access == Access::atomic) {
    return report_race({name, current_site()}, region, bytes, access, rival, rival_access);
  }
  Store& store = watch_store(region, bytes);
  store.rival = rival;
  store.rival_access = rival_access;
}

void ThreadMemory::report_race(const Call& call, const Region& region, Range bytes, Access access,
                               Stamp rival, Access rival_access) {
  const std::string& line =
      source_line(rival.place == 0 ? kNowhere : Site{running_core->image.begin + rival.place + 0UL}).text;
  const auto say = [&](Kind kind, const char* format) {
    core_->reporter.report_at(call, kind, format, verb(access), describe_place(region, bytes), turn_.thread,
                              rival.spread == Stamp::one_thread || rival.thread != turn_.thread
                                  ? fmt::format("thread {}", static_cast<std::uint32_t>(rival.thread))
                                  : "another thread",
                              verb(rival_access), line.empty() ? "" : " at " + line);
  };
  const bool both_write = access == Access::write && rival_access == Access::write;
  if (both_write && source_line(call.site).text.starts_with(line)) {
    say(Kind::warning, "{} {} {} as thread {}, which {} also {}{}; if indices repeat, either value may stay");
  } else if (has_fence_) {
    say(Kind::warning, "{} {} {} as thread {}, which {} {}{}; only a fence may order them");
  } else {
    say(Kind::race, "{} {} {} as thread {}, which {} {}{}, with no asc_syncthreads between them");
  }
}

ThreadMemory::Store& ThreadMemory::watch_store(Region& region, Range bytes) {
  if (!store_) {
    store_ = Store{{kThreadAccess, current_site()},
                   &region,
                   bytes,
                   {region.data + bytes.begin, region.data + bytes.end}};
  }
  return *store_;
}

void ThreadMemory::finish_store() {
  const Store store = *std::exchange(store_, std::nullopt);
  const std::uint8_t* const stored = store.region->data + store.bytes.begin;
  if (store.rival && !std::equal(store.before.begin(), store.before.end(), stored)) {
    report_race(store.call, *store.region, store.bytes, Access::write, *store.rival, store.rival_access);
  }
  if (!undefined_load_) return;
  if (!std::equal(undefined_load_->data.begin(), undefined_load_->data.end(), stored,
                  stored + store.bytes.size())) {
    return report_undefined_load(Kind::uninitialized);
  }
  for (std::int64_t at = 0; at < store.bytes.size(); ++at) {
    undefined_at(*store.region, store.bytes.begin + at) = undefined_load_->undefined[at];
  }
  undefined_load_.reset();
}

void ThreadMemory::note_undefined_load(Region& region, Range bytes) {
  if (undefined_load_) report_undefined_load(Kind::uninitialized);
  UndefinedLoad& load =
      undefined_load_.emplace(UndefinedLoad{{kThreadAccess, current_site()},
                                            describe_place(region, bytes),
                                            {region.data + bytes.begin, region.data + bytes.end}});
  for (std::int64_t at = bytes.begin; at < bytes.end; ++at)
    load.undefined.push_back(undefined_at(region, at));
}

void ThreadMemory::report_undefined_load(Kind kind) {
  const UndefinedLoad load = *std::exchange(undefined_load_, std::nullopt);
  const bool has_whole_byte =
      std::find(load.undefined.begin(), load.undefined.end(), kAllBits) != load.undefined.end();
  if (kind == Kind::uninitialized && has_whole_byte) {
    core_->reporter.report_at(load.call, kind, "{} reads undefined data from {}, and does not just copy it",
                              load.where);
  } else {
    core_->reporter.report_at(load.call, Kind::warning,
                              "{} reads undefined bits from {}, and may not use them", load.where);
  }
}

void ThreadMemory::end(const Call& call) {
  std::sort(touched_.begin(), touched_.end(), [](const Page* left, const Page* right) {
    return std::pair(left->region->id, left->bytes.begin) < std::pair(right->region->id, right->bytes.begin);
  });
  enter(call).pipes.issue(Pipe::vector, std::ssize(touched_) * kPageBytes, false);
  for (const Access access : {Access::read, Access::atomic, Access::write}) publish(access);
}

void ThreadMemory::publish(Access access) {
  Region* region = nullptr;
  Range run;
  for (Page* page : touched_) {
    const std::int64_t width = std::int64_t{1} << page->cell_shift;
    std::int64_t at = page->bytes.begin;
    for (const Cell& cell : page->cells) {
      const bool has_access =
          access == Access::write
              ? cell.write.time != 0
              : cell.shared.time != 0 && (cell.shared.is_atomic != 0) == (access == Access::atomic);
      if (has_access && (page->region != region || at != run.end)) {
        if (region != nullptr) publish_run(*region, run, access);
        region = page->region;
        run.begin = at;
      }
      at += width;
      if (has_access) run.end = at;
    }
  }
  if (region != nullptr) publish_run(*region, run, access);
}

// The checks compare a write with what was there, so memory is put back first and then written again.
void ThreadMemory::publish_run(Region& region, Range bytes, Access access) {
  std::vector<std::uint8_t> written(access == Access::read ? 0 : 2 * bytes.size());
  const Bytes result = {written.data(), written.data() + written.size() / 2};
  for (std::int64_t at = bytes.begin; access != Access::read && at < bytes.end;) {
    const Page& page = *region.pages()[at / kPageBytes];
    const std::int64_t size = std::min(page.bytes.end, bytes.end) - at;
    (result + (at - bytes.begin)).copy_from({region.data + at, page.undefined + at % kPageBytes}, size);
    std::copy_n(page.before.data() + at % kPageBytes, size, region.data + at);
    at += size;
  }
  if (region.buffer != nullptr) {
    using Author = GlobalMemory::Author;
    core_->global.apply({{}, region.id, reinterpret_cast<std::uint64_t>(region.data + bytes.begin)}, result,
                        bytes.size(), access, has_fence_ ? Author::fenced_threads : Author::threads);
    return;
  }
  for (const Range& buffer : ub_buffers_) {
    const Range part = buffer.within(bytes);
    if (part.empty()) continue;
    const Local view = core_->local.view_at(part.begin);
    const std::int64_t size = core_->local.buffer(view).bytes.within(part).size();
    if (size > 0) core_->local.access(view, 0, size, access == Access::read ? access : Access::write);
  }
  if (access != Access::read) std::copy_n(result.data, bytes.size(), region.data + bytes.begin);
}

}  // namespace opvet::sim
