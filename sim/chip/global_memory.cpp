#include "chip/global_memory.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "chip/bytes.h"
#include "chip/device_memory.h"

namespace opvet::sim {
namespace {

constexpr std::uint64_t kLeastWindow = 64 << 20;
constexpr std::int64_t kHugePage = 2 << 20;

bool has_memory(const GlobalBuffer& buffer) { return buffer.data != nullptr || buffer.bytes == 0; }

// Each buffer starts a quarter of the way into a window of this size.
std::int64_t window_for(const Launch& request) {
  std::uint64_t largest = has_every_tensor(request) ? request.workspace_bytes : 0;
  for (const Argument& argument : request.arguments) {
    for (const GlobalBuffer& buffer : argument.buffers) {
      if (has_memory(buffer)) largest = std::max(largest, buffer.bytes);
    }
  }
  return static_cast<std::int64_t>(std::max(kLeastWindow, std::bit_ceil(2 * largest)));
}

std::size_t count_buffers(const Launch& request) {
  std::size_t count = 2;
  for (const Argument& argument : request.arguments) count += argument.buffers.size() + argument.is_list;
  return count;
}

}  // namespace

bool has_every_tensor(const Launch& request) {
  return std::all_of(request.arguments.begin(), request.arguments.end(), [](const Argument& argument) {
    return std::all_of(argument.buffers.begin(), argument.buffers.end(), has_memory);
  });
}

GlobalMemory::GlobalMemory(const Launch& request)
    : device_(request.device),
      lacks_tensors_(!has_every_tensor(request)),
      lacks_reserve_(lacks_tensors_ || request.workspace_bytes < kSystemWorkspace),
      window_(window_for(request)),
      mapping_(window_ * count_buffers(request)) {
  for (const Argument& argument : request.arguments) {
    arguments_.push_back(argument.is_list           ? add_list(argument)
                         : argument.buffers.empty() ? nullptr
                                                    : buffers_[add(argument.buffers.front())].data);
  }

  workspace_ = &buffers_[add({"the workspace", Role::partial_output})];
  workspace_->has_memory = !lacks_tensors_;
  workspace_->size = lacks_tensors_ ? 0 : static_cast<std::int64_t>(request.workspace_bytes);
  mapping_.open(workspace_->data - mapping_.start(), workspace_->size);
  user_workspace_bytes_ = workspace_->size - (lacks_reserve_ ? 0 : kSystemWorkspace);
  workspace_->label = fmt::format("the workspace ({} bytes for the user)", user_workspace_bytes_);

  std::vector<unsigned char> tiling = request.tiling;
  tiling_data_ = buffers_[add({"the tiling data", Role::input, tiling.data(), tiling.size()})].data;
  if (!request.is_direct) arguments_.insert(arguments_.end(), {workspace_->data, tiling_data_});
  if (device_ != nullptr) borrow_allocations();
  buffer_count_ = buffers_.size();
}

std::int32_t GlobalMemory::allocation_at(std::uint64_t address) const {
  const Allocation* const owner = device_->at(address);
  return owner != nullptr && owner->is_on_device() ? owner->buffer : kNoBuffer;
}

void GlobalMemory::borrow_allocations() {
  for (Allocation* allocation : device_->on_device) {
    allocation->buffer = static_cast<std::int32_t>(buffers_.size());
    buffers_.push_back({.given = {allocation->name, Role::partial_output},
                        .label = allocation->label(),
                        .data = allocation->data,
                        .size = allocation->size,
                        .contents = std::move(allocation->contents)});
  }
}

void GlobalMemory::return_allocations() {
  for (Allocation* allocation : device_->on_device) {
    Buffer& buffer = buffers_[allocation->buffer];
    allocation->uses.clear();
    for (const auto* uses : {&buffer.reads.latest, &buffer.writes, &buffer.atomics.latest}) {
      uses->each(kEverything, [&](Range bytes, const CoreUse& use) {
        allocation->uses.emplace_back(bytes, use.access);
        if (use.access == Access::read) return;
        buffer.contents.each(bytes, [&](Range, const CoreUse& store) {
          if (store.core >= 0) allocation->undefined_store = describe(store.call);
        });
      });
    }
    allocation->contents = std::move(buffer.contents);
  }
}

std::int32_t GlobalMemory::add(const GlobalBuffer& given) {
  const auto same = std::find_if(buffers_.begin(), buffers_.end(), [&](const Buffer& buffer) {
    return given.bytes != 0 && given.data != nullptr && buffer.given.data == given.data;
  });
  const auto id = static_cast<std::int32_t>(same - buffers_.begin());
  const bool is_new = same == buffers_.end();
  Buffer& buffer = is_new ? buffers_.emplace_back(Buffer{given}) : *same;
  if (!is_new && given.role != buffer.given.role) {
    buffer.given.name = given.name;
    buffer.given.role = Role::in_place;
  }
  buffer.size =
      std::max(buffer.size, static_cast<std::int64_t>(std::min<std::uint64_t>(given.bytes, INT64_MAX)));
  buffer.label = fmt::format("{} ({} bytes)", buffer.given.name, buffer.size);
  buffer.has_memory = has_memory(given);
  const std::int64_t copied = buffer.has_memory ? buffer.size : 0;
  buffer.data = mapping_.open(id * window_ + window_ / 4, copied);
  // Faulting in small pages would take longer than the kernel.
  if (copied >= kHugePage) madvise(buffer.data, copied, MADV_HUGEPAGE);
  if (copied != 0) std::memcpy(buffer.data, given.data, copied);
  if (buffer.given.role == Role::input || buffer.given.role == Role::in_place) {
    buffer.contents.assign({0, buffer.size}, {});
  }
  return id;
}

unsigned char* GlobalMemory::add_list(const Argument& list) {
  std::vector<std::uint64_t> words = {0};
  for (const GlobalBuffer& member : list.buffers) {
    words.push_back(member.shape.size() | std::uint64_t{1} << 32);
    words.insert(words.end(), member.shape.begin(), member.shape.end());
    if (member.shape.empty()) words.push_back(0xffffffff);
  }
  words[0] = words.size() * sizeof(std::uint64_t);
  for (const GlobalBuffer& member : list.buffers) {
    words.push_back(reinterpret_cast<std::uint64_t>(buffers_[add(member)].data));
  }
  Buffer& descriptor = buffers_[add(
      {"a tensor list's descriptor", Role::input, words.data(), words.size() * sizeof(words[0])})];
  descriptor.given.data = nullptr;
  return descriptor.data;
}

bool GlobalMemory::has_output_to_write() const {
  return std::any_of(buffers_.begin(), buffers_.end(), [](const Buffer& buffer) {
    return buffer.given.role == Role::output && buffer.size > 0;
  });
}

unsigned char* GlobalMemory::user_workspace(unsigned char* whole) {
  if (device_ != nullptr) return whole + kSystemWorkspace;
  workspace_->size = user_workspace_bytes_;
  return workspace_->data;
}

bool GlobalMemory::is_in_reserve(const Buffer& buffer, Range bytes) const {
  return &buffer == workspace_ && bytes.end > user_workspace_bytes_;
}

void GlobalMemory::report_outputs(Findings& findings) const {
  for (const Buffer& buffer : buffers_) {
    if (&buffer == workspace_) continue;
    const bool is_cut = buffer.given.role == Role::partial_output && buffer.given.used_bytes;
    const std::int64_t used = is_cut ? static_cast<std::int64_t>(buffer.given.used_bytes()) : buffer.size;
    std::int64_t written = 0;
    std::int64_t undefined = 0;
    Range first_gap = {0, used};
    Range first_undefined;
    CoreUse store;
    buffer.contents.each({0, used}, [&](Range bytes, const CoreUse& use) {
      written += bytes.size();
      if (bytes.begin == first_gap.begin) {
        first_gap.begin = bytes.end;
      } else {
        first_gap.end = std::min(first_gap.end, bytes.begin);
      }
      if (use.core < 0) return;
      if (undefined == 0) std::tie(first_undefined, store) = std::pair(bytes, use);
      undefined += bytes.size();
    });
    if (undefined != 0) {
      const std::string where = describe(first_undefined);
      Finding& finding = findings.add(Kind::uninitialized, store.call.site, store.core,
                                      "{} leaves undefined data in {} of {}; {} of its bytes are undefined",
                                      fmt::make_format_args(store.call.name, where, buffer.label, undefined));
      if (undefined == used) finding.untouched = buffer.given.name;
    }
    if ((is_cut || buffer.given.role == Role::output) && written < used) {
      Finding& finding = findings.add(Kind::unwritten, "{} bytes of {} are never written, starting with {}",
                                      used - written, buffer.label, describe(first_gap));
      if (written == 0) finding.untouched = buffer.given.name;
    }
  }
}

void GlobalMemory::copy_back() {
  if (device_ != nullptr) return return_allocations();
  for (const Buffer& buffer : buffers_) {
    if (buffer.given.role == Role::input || buffer.given.data == nullptr) continue;
    std::memcpy(buffer.given.data, buffer.data, buffer.size);
  }
}

}  // namespace opvet::sim
