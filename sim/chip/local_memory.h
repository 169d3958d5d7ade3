#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "chip/bytes.h"
#include "chip/pipes.h"
#include "chip/reporter.h"

namespace opvet::sim {

// Kernels take the address of an optional tensor that they never set. It leads here, well before UB.
inline constexpr std::int64_t kAddressOfNoBuffer = -(768 << 10);

// An address this near to UB was meant to be in it.
inline constexpr std::int64_t kNearUb = 1 << 20;

// The action of tensor(i), whose read or write is checked when it comes.
inline constexpr const char* kRefers = "refers to";

constexpr const char* name(Space space) {
  constexpr const char* kNames[] = {"UB",
                                    "L1",
                                    "L0A",
                                    "L0B",
                                    "L0C",
                                    "the bias table",
                                    "the Fixpipe buffer",
                                    "L0A_MX",
                                    "L0B_MX",
                                    "the buffer of sparse indices"};
  return kNames[static_cast<std::size_t>(space)];
}

// One memory of a core, and the buffers that it has been cut into.
class LocalMemory {
 public:
  struct Buffer {
    std::string name;
    Range bytes;
    std::int32_t user_tag = 0;
    bool is_filled_by_vector_pipe = false;
    bool is_free = false;        // A queue's buffer, outside AllocTensor and FreeTensor.
    bool has_pointer = false;    // Its address has been taken.
    bool has_reference = false;  // Its operator() has been used.
    bool is_stated = false;      // By LocalTensor's constructor. Such buffers may lie over each other.
  };

  LocalMemory(Reporter& reporter, Pipes& pipes, Space space, Bytes storage, std::int64_t size);

  Local allocate(const std::string& role, std::int64_t bytes);
  // A buffer at an address that the kernel or a pool has chosen.
  Local place(const std::string& role, std::int64_t address, std::int64_t bytes);
  // That of a LocalTensor which is made from an address and a size. Loops make the same one again and again.
  std::int32_t stated_buffer(std::int64_t address, std::int64_t bytes);
  // An array that is declared `__ubuf__`, `__cbuf__` or the like. Each key has one place.
  Local static_array(const void* key, const char* name, std::int64_t bytes);
  Range unallocated() const { return {std::min(allocated_, static_start_), static_start_}; }
  std::int64_t allocated() const { return allocated_ + size() - static_start_; }
  void release_all();
  bool has_buffers() const { return !buffers_.empty(); }
  Buffer& buffer(const Local& tensor);
  // Reports unless the call may have `bytes` of UB to itself.
  void require_unallocated(std::int64_t bytes, Kind kind = Kind::out_of_bounds);

  void require_aligned(const Local& tensor, std::int64_t alignment = kBlock);
  // Checks the bounds of `size` bytes at `offset` in the tensor.
  Bytes locate(const Local& tensor, std::int64_t offset, std::int64_t size, const char* action);
  // Also checks that the current instruction may use them now.
  Bytes access(const Local& tensor, std::int64_t offset, std::int64_t size, Access access);
  // The same for another core of the block, which has checked the bounds in its own buffers.
  Bytes access_by(Reporter& visitor, Pipes& its_pipes, Range bytes, Access access);
  // The current call keeps data of its own in these bytes, so what the kernel has left there is lost.
  void lend(Range bytes);
  // An access of the current instruction to Matmul's tiles. It orders those itself, but not the kernel's.
  void access_tiles(Range bytes, Access access);

  std::uint8_t* start() const { return storage_.data; }
  Bytes storage() const { return storage_; }
  std::int64_t size() const { return whole_.bytes.end; }
  // A view that starts at `address`, of the nearest buffer that the kernel has had an address in.
  Local view_at(std::int64_t address) const;

 private:
  struct Visit {
    Call call;
    std::int64_t core;
    Pipe pipe;
    std::int64_t instruction;
    Access access;
    bool operator==(const Visit&) const = default;
  };
  bool may_overrun(const Buffer& owner, Range bytes, std::string_view action) const;
  std::vector<Range> parts_of_others(const Buffer& owner, Range bytes) const;
  Bytes without_others(const Buffer& owner, Range bytes);
  void require_after(const Visit& earlier, Reporter& reporter, Pipes& pipes, Range bytes,
                     Access access) const;

  Reporter& reporter_;
  Pipes& pipes_;
  Space space_;
  Bytes storage_;
  Buffer whole_;
  std::deque<Buffer> buffers_;
  std::map<const void*, Local> static_arrays_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::int32_t> stated_buffers_;
  std::int64_t allocated_ = 0;
  std::int64_t static_start_;  // Arrays are met one by one, so in UB they are laid from the end.
  std::int64_t static_end_ = 0;
  std::int64_t live_buffers_ = 0;
  History history_ = {.memory = storage_.data, .is_on_chip = true};
  std::unique_ptr<History> tile_history_;
  bool has_tiles_ = false;     // Of a Matmul of the present TPipe.
  IntervalMap<Visit> visits_;  // Of other cores, which only write.
  bool is_written_ = false;
  IntervalMap<Call> lent_;             // To whom, until the kernel writes there again.
  std::vector<std::uint8_t> overrun_;  // What the last read past a stated size was given.
};

}  // namespace opvet::sim
