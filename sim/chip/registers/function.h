#pragma once

// A vector function's accesses to UB. To the other pipes the function is one instruction on V, so they are
// gathered here and entered in UB's history when it ends.

#include "chip/registers/operands.h"

namespace opvet::sim {

// Where a call's pointer leads: UB, in or near one buffer.
class Window {
 public:
  // Enters the call. `owner` is the register that it loads or stores, if there is one.
  Window(const char* name, Address pointer, const Register* owner = nullptr);

  std::int64_t address() const { return address_; }
  std::int32_t buffer() const { return buffer_; }
  const Register* owner() const { return owner_; }
  Reporter& reporter() const { return core_.reporter; }
  void require_aligned(std::int64_t alignment, std::int64_t offset = 0) const;
  // For bytes that an earlier call held back. Its register may be gone, so that is only compared.
  void move_to(std::int64_t address, std::int32_t buffer, const Register* owner);

  // Bytes outside the buffer arrive undefined. None counts as read before use_load says so.
  Origins load(Bytes to, std::int64_t size, std::int64_t element) const;
  // The same for bytes that matter at once.
  void read(std::int64_t offset, Bytes to, std::int64_t size, Origins& origins) const;
  void write(std::int64_t offset, Bytes from, std::int64_t size) const;
  // The kernel reads or writes the bytes itself.
  void access(std::int64_t size, Access access) const;

 private:
  Range fetch(std::int64_t offset, Bytes to, std::int64_t size) const;

  Core& core_;
  const Register* owner_;
  std::uint32_t newest_load_;
  std::int64_t address_;
  std::int32_t buffer_;
  Range bounds_;
  Bytes ub_;
};

// The first `extent` bytes of the loaded register matter.
void use_load(std::uint32_t id, float extent);
// A mask does not remember its origins, so any later store may depend on these.
void note_mask_from(const Origins& origins);

}  // namespace opvet::sim
