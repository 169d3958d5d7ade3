#pragma once

// The chip's calls with the launch's mutants planted. Each alters its copy of the arguments, and then makes
// the call of the same name. That call comes here first while there is a Mutator::current.

#include "chip/mutation/planting.h"
#include "opvet/chip_calls.h"
#include "opvet/chip_library.h"
#include "opvet/chip_registers.h"

namespace opvet::sim::mutated {

void copy(const Call& call, Local to, Global from, Bursts bursts, const Padding& padding);
void copy(const Call& call, Global to, Local from, Bursts bursts);
void copy(const Call& call, Local to, Local from, Bursts bursts);
void copy_nd(const Call& call, Local to, Global from, const NdLoop* loops, int rank, bool pad_with_nearest,
             std::uint64_t constant);
void fill_global(const Call& call, Global to, std::int64_t count, std::uint64_t value);

void elementwise(const Call& call, Operation operation, Extent extent, Operand to, Operand first,
                 Operand second, Operand third);
void cast(const Call& call, Rounding rounding, Extent extent, Operand to, Operand from);
void compare(const Call& call, Comparison comparison, Extent extent, const Local* bits, Operand left,
             Operand right);
void select(const Call& call, bool same_bits_each_repeat, Extent extent, Operand to, const Local* bits,
            Operand if_set, Operand if_clear);
void reduce(const Call& call, const Reduction& reduction, Extent extent, Local to, Operand from);
void apply_function(const Call& call, Function function, Scratch scratch, std::int64_t count, Local to,
                    Operand first, Operand second, Operand third);

void update_mask(Predicate& to, int width, std::uint32_t& left);
void compute_lanes(const char* name, Operation operation, const Predicate* mask, bool merges,
                   const Vector& to, Vector a, Vector b, Vector c);
void compare_lanes(const char* name, Comparison comparison, const Predicate& mask, Predicate& to,
                   const Vector& a, Vector b);
void cast_lanes(const char* name, CastMode mode, const Predicate& mask, const Vector& to, const Vector& from);
void load_lanes(const char* name, unsigned distribution, Address from, const Vector& to,
                const Vector& second);
void store_lanes(const char* name, unsigned distribution, Address to, const Predicate& mask,
                 const Vector& from, const Vector& second);
void select_lanes(const Predicate& mask, const Vector& to, const Vector& if_set, const Vector& if_clear);

}  // namespace opvet::sim::mutated
