#pragma once

// Runs a compiled Ascend C kernel on the simulated chip (libopvet-sim.so).
//
// A kernel is a shared object made from one translation unit:
//
//   #include "kernel_operator.h"
//   struct MyTilingData {...};            // only for tiling data defined by macros on the host
//   #define OPVET_TILING_STRUCT MyTilingData  // likewise: the type that GET_TILING_DATA declares
//   #include "op_kernel/my_op.cpp"
//   OPVET_KERNEL(my_op<1, half>)          // or OPVET_KERNEL(my_op)
//
//   clang++-19 @sim/kernel/clang.flags @sim/kernel/link.flags -I sim/kernel -D__NPU_ARCH__=2201
//       -DDTYPE_X=half -DORIG_DTYPE_X=DT_FLOAT16 -DFORMAT_X=FORMAT_ND unit.cpp -o kernel.so
//
// __NPU_ARCH__ is 2201 or 3510, and the other chip macros follow from it.
// For cube cores the same unit is built again with -D__DAV_CUBE__, as another shared object.
// TILING_KEY_IS compares at run time; only a source that tests the key in #if needs TILING_KEY_VAR defined.
// OPVET_KERNEL(f) exports `opvet_kernel`; OPVET_KERNEL_NAMED(symbol, f) puts several in one unit.

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "chip/chips.h"

namespace opvet::sim {
struct DeviceMemory;
struct UnsetWords;
}  // namespace opvet::sim

#pragma GCC visibility push(default)
namespace opvet::sim {

enum class Role : std::uint8_t {
  input,           // Defined, and must not be written.
  output,          // Starts undefined; every byte must be written.
  partial_output,  // Starts undefined; its size is an upper bound, as for data-dependent shapes.
  in_place,        // Defined, and may be written: also an output that is given an initial value.
};

// Buffers with the same `data` are one buffer, in place. A buffer with bytes but no data is too big to
// allocate: each core then stops, with no finding, at its first access to it.
struct GlobalBuffer {
  std::string name;  // As findings say it, such as "output y".
  Role role = Role::input;
  void* data = nullptr;
  std::uint64_t bytes = 0;
  std::vector<std::int64_t> shape;  // Read only for the members of a list.
  // How much of a partial output must be written and defined. It is asked once the results are back.
  std::function<std::uint64_t()> used_bytes;
};

// One parameter of the entry: a tensor, an absent optional one (no buffers), a DYNAMIC list, or a value.
struct Argument {
  std::vector<GlobalBuffer> buffers;
  bool is_list = false;
  std::vector<unsigned char> value;  // The bytes of a number or a structure.
};

inline constexpr const char* kKernelSymbol = "opvet_kernel";
using KernelEntry = void (*)(unsigned char* const* arguments, unsigned count);

struct Launch {
  // Each block has a cube core if there is a `cube_entry`, and vector cores if there is an `entry`.
  std::int64_t vector_core_count() const { return entry != nullptr ? block_dim * vectors_in_block : 0; }
  std::int64_t core_count() const { return vector_core_count() + (cube_entry != nullptr ? block_dim : 0); }

  KernelEntry entry = nullptr;
  KernelEntry cube_entry = nullptr;
  std::int64_t vectors_in_block = 1;
  Chip chip;
  bool auto_sync = true;  // Whether the vendor's compiler would insert synchronisation.
  std::uint32_t block_dim = 0;
  std::uint64_t tiling_key = 0;
  std::vector<unsigned char> tiling;
  std::vector<Argument> arguments;  // Inputs, then outputs. The simulator appends workspace and tiling.
  bool is_direct = false;           // Then it appends nothing.
  DeviceMemory* device = nullptr;   // Of a runtime. The kernel may reach all of it, and works in place.
  const UnsetWords* unset_words = nullptr;  // Of its host code.
  std::uint64_t declared_ub_bytes = 0;      // What tiling gave SetLocalMemorySize, or 0.
  std::uint64_t workspace_bytes = 0;        // As tiling asked for it, with or without the system's reserve.
  double limit_seconds = 0;     // A core that is still running then is stopped at its line. 0: no limit.
  std::string trace_path;       // A JSON trace for Perfetto, if not empty.
  std::string operator_folder;  // A fault in a file outside it also names the line here that led to it.
  std::span<std::uint64_t> counters;  // Of coverage, in the kernel's static data.
  std::span<std::uint64_t> cube_counters;
  bool lists_mutants = false;
  std::set<std::string> planted;  // The names of mutants.
};

// A fault that can be planted in the calls of one line.
struct Mutant {
  std::string name;    // "add.h:42:DataCopy:shorter"
  std::string change;  // "DataCopy has a length of one less"
  std::string site;
  std::string path;
  int line = 0;
  std::int64_t most_on_a_core = 0;  // How many calls in a row it would alter.
};

struct Finding {
  // out_of_bounds, misaligned, uninitialized, unwritten, input_changed, race, timeout (a wait or loop that
  // never ends), crash, or status (a broken rule of the API or of the launch).
  std::string kind;
  std::string message;           // "add.h:42: core 3: DataCopy writes ..."
  std::string site;              // "add.h:42"
  std::string untouched;         // The name of an argument that was given no defined byte.
  bool overruns_buffer = false;  // It is a write past a buffer in UB.
  bool lacks_event = false;      // It is a race on the chip between a read and another pipe's write.
  std::string callers;           // "\n  called from add.h:80, from add.cpp:30", or nothing.
};

struct Outcome {
  std::vector<Finding> findings;
  std::vector<std::string> warnings;
  std::vector<Mutant> mutants;
  std::string printed;          // By the kernel, each line marked with its core.
  std::string unsupported;      // If not empty, the kernel needs this, which is not simulated: a skip.
  bool completed = false;       // Every core ran to its end, so the outputs are worth judging.
  bool was_getting_on = false;  // It ran out of time while it was still writing new results.
};

// One launch at a time in a process. A kernel that overflows its stack ends the process.
Outcome launch(const Launch& request);

}  // namespace opvet::sim
#pragma GCC visibility pop
