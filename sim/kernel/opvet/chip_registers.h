#pragma once

// Ascend950's vector registers. They live in the kernel's own variables, and each call on them is one of
// these.

#include "chip_vector.h"

#pragma GCC visibility push(default)
namespace opvet::sim {

inline constexpr int kRegisterBytes = 256;

// The loads that a register's lanes were computed from. See sim/chip/registers/origins.h.
struct Origins {
  // Byte b of the register comes from byte offset + b * scale of the loaded one, up to `limit`.
  struct Trace {
    std::uint32_t load;
    float offset;
    float scale;
    float limit;
  };
  static constexpr unsigned kMostTraces = 4;

  std::uint32_t count;
  std::uint32_t newest_load;
  Trace traces[kMostTraces];
};

struct Register {
  std::uint8_t data[kRegisterBytes];
  std::uint8_t undefined[kRegisterBytes];
  Origins origins;
};

// A mask register: one bit for each byte of a vector register.
struct Predicate {
  std::uint64_t bits[4] = {};
  std::uint64_t undefined[4] = {~0ULL, ~0ULL, ~0ULL, ~0ULL};
};

// An operand. With two parts, the first has the low half of each lane and the second the high half. Without
// registers, it has `scalar` in every lane.
struct Vector {
  Register* registers;
  Element element;
  std::uint8_t parts;
  std::uint64_t scalar;
};
inline constexpr Vector kNoVector = {};

// ---- Vector functions

// A vector function ends with its last register, or with its scope.
void create_registers(Register* registers, int count);
void copy_registers(Register* to, const Register* from, int count);
void destroy_registers();
void enter_vector_scope();
void leave_vector_scope();

// Which of a function's accesses to UB a barrier is about.
struct Accesses {
  bool loads;
  bool stores;
};
void order_accesses(Accesses earlier, Accesses later);

// ---- Masks

// Every `step`-th of the first `lanes` lanes, of `width` bytes each.
void make_mask(Predicate& to, int width, std::uint32_t lanes, int step = 1);
// Then takes the lanes of one register from `left`.
void update_mask(Predicate& to, int width, std::uint32_t& left);
void mask_from_vector_mask(Predicate& to, int width);
void mask_from_register(Predicate& to, const Vector& from, int piece);
// The operation is copy or one on bits. Bits that are off in `mask` come from `others`, or are 0.
void combine_masks(Operation operation, Predicate& to, const Predicate& a, const Predicate& b,
                   const Predicate& mask, const Predicate* others = nullptr);
void pack_mask(Predicate& to, const Predicate& from, bool high);
void unpack_mask(Predicate& to, const Predicate& from, bool high);
void interleave_masks(bool undoes, int width, Predicate& first, Predicate& second, const Predicate& a,
                      const Predicate& b);

// ---- Computing. A null mask has every lane on. Lanes that are off become 0, unless the call `merges`.

void compute_lanes(const char* name, Operation operation, const Predicate* mask, bool merges,
                   const Vector& to, const Vector& a, const Vector& b = kNoVector,
                   const Vector& c = kNoVector);
void magnitudes_of_lanes(const Predicate& mask, const Vector& to, const Vector& complex);
void add_with_carry(bool subtracts, const Predicate& mask, Predicate& carry, const Vector& to,
                    const Vector& a, const Vector& b, const Predicate* carry_in);
void compare_lanes(const char* name, Comparison comparison, const Predicate& mask, Predicate& to,
                   const Vector& a, const Vector& b);
void select_lanes(const Predicate& mask, const Vector& to, const Vector& if_set, const Vector& if_clear);

struct CastMode {
  int layout;     // Which of each group of narrow lanes goes with a wide one.
  int saturates;  // 1, 0, or -1 for unsaid.
  bool merges;
  Rounding rounding;
};
void cast_lanes(const char* name, const CastMode& mode, const Predicate& mask, const Vector& to,
                const Vector& from);

// Gives a result for each `group` bytes. That of a whole register's maximum or minimum is followed by its
// index.
void reduce_lanes(const char* name, Combine how, int group, const Predicate& mask, const Vector& to,
                  const Vector& from);
void count_values(bool cumulative, int first_bin, const Predicate& mask, const Vector& counts,
                  const Vector& from);
void number_lanes(const Vector& to, const Vector& start, bool descending);
void count_enabled_lanes(const Predicate& mask, const Vector& to);

// ---- Rearranging

void broadcast_lane(bool last, const Predicate& mask, bool merges, const Vector& to, const Vector& from);
void interleave_lanes(bool undoes, const Vector& first, const Vector& second, const Vector& a,
                      const Vector& b);
void pack_lanes(bool high, const Vector& to, const Vector& from);
void unpack_lanes(bool high, const Vector& to, const Vector& from);
void permute_lanes(const Vector& to, const Vector& from, const Vector& indices);
// If it `counts`, the next store without a length takes the lanes that were kept.
void squeeze_lanes(const char* name, bool counts, const Predicate& mask, const Vector& to,
                   const Vector& from);

// ---- Loads and stores

using Address = const volatile void*;

// How the elements in UB go with a register's lanes.
enum class Spread : std::uint8_t {
  plain,
  one,  // A load repeats it, and a store takes the first lane.
  twice,
  every_second,
  in_double_lanes,
  in_quadruple_lanes,
  each_fills_block,
  two_registers,
};
// With the bytes of an element, or 0 for those of the operand's own.
constexpr unsigned distribution(Spread spread, unsigned width) {
  return static_cast<unsigned>(spread) << 8 | width;
}

void load_lanes(const char* name, unsigned distribution, Address from, const Vector& to,
                const Vector& second = kNoVector);
void store_lanes(const char* name, unsigned distribution, Address to, const Predicate& mask,
                 const Vector& from, const Vector& second = kNoVector);
// Block i is at `stride` * i blocks, or if there are `offsets`, at the i-th of those in bytes.
void load_blocks(const char* name, Address from, std::int64_t stride, const Vector& offsets,
                 const Predicate& mask, const Vector& to);
void store_blocks(const char* name, Address to, std::int64_t stride, const Predicate& mask,
                  const Vector& from);
void gather_lanes(const char* name, Address from, int width, const Vector& indices, const Predicate& mask,
                  const Vector& to);
void scatter_lanes(const char* name, Address to, const Vector& indices, const Predicate& mask,
                   const Vector& from);
// UB has `bytes` for the mask's 32, with bits repeated or left out to fit.
void load_mask(const char* name, Address from, int bytes, Predicate& to);
void store_mask(const char* name, Address to, int bytes, const Predicate& from);

// Holds the part of a block that an unaligned access shares with the next one.
struct Straddler {
  std::int64_t address = -1;  // From the start of UB.
  std::int32_t held = 0;      // Bytes that wait to be stored there.
  std::int32_t buffer;
  Call stored_by;
  const Register* owner;
  std::uint8_t data[32];
  std::uint8_t undefined[32];
};

void prepare_unaligned_load(const char* name, Straddler& straddler, Address from);
// Leaves the straddler, if there is one, ready for a load `advance` bytes further on.
void load_unaligned(const char* name, Straddler* straddler, Address from, std::int64_t advance,
                    const Vector& to);
void store_unaligned(const char* name, Straddler* straddler, Address to, std::int64_t bytes,
                     const Vector& from);
void store_mask_unaligned(const char* name, Straddler& straddler, Address to, int bytes,
                          const Predicate& from);
// Stores at the offset in the AR register, which it then raises if it `advances`.
void store_squeezed(const char* name, Straddler& straddler, Address to, bool advances, const Vector& from);
void finish_unaligned_store(const char* name, Straddler& straddler);
void abandon_unaligned_store(Straddler& straddler);

void clear_store_offset();
std::int64_t store_offset(const Call& call);

}  // namespace opvet::sim
#pragma GCC visibility pop
