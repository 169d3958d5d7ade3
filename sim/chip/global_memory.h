#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "chip/interval_map.h"
#include "chip/launch.h"
#include "chip/mapping.h"
#include "chip/pipes.h"
#include "chip/reporter.h"

namespace opvet::sim {

inline constexpr std::int64_t kSystemWorkspace = 16 << 20;

bool has_every_tensor(const Launch& request);

// The buffers that all cores share. The kernel works on copies that lie far apart, so a stray address is in
// no other buffer, and its nearest one is the one that was meant.
class GlobalMemory {
 public:
  // SIMT threads are allowed what calls are not. See GlobalPort::clash.
  enum class Author : std::uint8_t { call, threads, fenced_threads };

  struct CoreUse {
    Call call = kNoCall;
    std::int64_t core = -1;
    Access access = Access::read;
    Pipe pipe = Pipe::scalar;
    Author author = Author::call;
    std::int64_t instruction = 0;
    bool operator==(const CoreUse&) const = default;
  };

  // Cores may read, or update atomically, the same bytes at once. A write clashes with any core but its own,
  // so two of them are kept.
  struct SharedUses {
    IntervalMap<CoreUse> latest;
    IntervalMap<CoreUse> of_another_core;
  };

  struct Buffer {
    GlobalBuffer given;
    std::string label;  // With its size.
    std::uint8_t* data = nullptr;
    std::int64_t size = 0;
    bool has_memory = true;
    bool is_read = false;  // Kept only for inputs.
    // Absent where nothing has been written. The value is the store, if what it wrote was undefined.
    IntervalMap<CoreUse> contents;
    IntervalMap<CoreUse> writes;
    SharedUses reads;
    SharedUses atomics;
    IntervalMap<CoreUse> cache_lines;  // Those that scalar stores have touched.
    IntervalMap<CoreUse> cached;       // Scalar stores that have not been written back.
  };

  explicit GlobalMemory(const Launch& request);

  const std::vector<unsigned char*>& arguments() const { return arguments_; }
  const unsigned char* tiling_data() const { return tiling_data_; }
  std::int32_t buffer_at(std::uint64_t address) const {
    if (device_ != nullptr) return allocation_at(address);
    const std::uint64_t window =
        (address - mapping_.addresses().begin) >> std::countr_zero(static_cast<std::uint64_t>(window_));
    return window < buffer_count_ ? static_cast<std::int32_t>(window) : kNoBuffer;
  }
  std::size_t buffer_count() const { return buffer_count_; }
  Buffer* find(std::int32_t id) {
    return static_cast<std::size_t>(id) < buffers_.size() ? &buffers_[id] : nullptr;
  }
  // Then the workspace has no memory either, since it may be as large as they are.
  bool lacks_tensors() const { return lacks_tensors_; }
  bool has_output_to_write() const;

  // Where tiling counted the system's reserve, what is left is the user's. Only the documents of
  // GetUserWorkspace say so, and so a kernel that does not call it is let into the reserve with a warning.
  unsigned char* user_workspace(unsigned char* whole);
  unsigned char* system_workspace() const { return workspace_->data + user_workspace_bytes_; }
  bool is_in_reserve(const Buffer& buffer, Range bytes) const;
  bool is_workspace_without_reserve(const Buffer& buffer) const {
    return &buffer == workspace_ && lacks_reserve_;
  }

  void report_outputs(Findings& findings) const;
  void copy_back();

 private:
  std::int32_t add(const GlobalBuffer& given);
  unsigned char* add_list(const Argument& list);
  std::int32_t allocation_at(std::uint64_t address) const;
  void borrow_allocations();
  void return_allocations();

  DeviceMemory* device_;
  bool lacks_tensors_;
  bool lacks_reserve_;
  std::int64_t window_;
  Mapping mapping_;
  std::deque<Buffer> buffers_;
  std::vector<unsigned char*> arguments_;
  std::size_t buffer_count_ = 0;
  unsigned char* tiling_data_ = nullptr;
  Buffer* workspace_ = nullptr;
  std::int64_t user_workspace_bytes_ = 0;
};

}  // namespace opvet::sim
