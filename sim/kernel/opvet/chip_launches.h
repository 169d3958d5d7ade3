#pragma once

// What code that launches directly knows of the runtime (libopvet-runtime.so).

#include <cstdint>

#pragma GCC visibility push(default)
namespace opvet::sim {

using DirectEntry = void (*)(unsigned char* const* arguments, unsigned count);

// A launch in the source. Its key is the same in every build of that source.
struct LaunchPlace {
  const char* (*key)();
  DirectEntry entry;
};

struct CubeKernel {
  const char* name;
  int vectors_in_block;
};

// A program or a library, as opvet has built it.
struct Program {
  int soc;
  std::uint32_t vector_cores;
  std::uint32_t ub_bytes;
  bool auto_sync;
  bool has_main;
  double limit_seconds;  // Of one launch.
  // The same source, built for the vector cores. Null where that would be the same code.
  const char* vector_image;
  const LaunchPlace* first_place;
  const LaunchPlace* end_of_places;
  // The build for cube cores, if any kernel has one, and those kernels. The last has no name.
  const char* cube_image;
  const CubeKernel* cube_kernels;
};

// What stands between <<< and >>>.
struct Grid {
  unsigned blocks[3];
  unsigned threads[3];
  std::uint64_t ub_bytes;
  void* stream;
};

struct Blob {
  const void* data;
  std::uint64_t size;
};

struct DirectLaunch {
  const char* kernel;
  LaunchPlace place;
  Grid grid;
  Blob arguments;
  Blob callee;
  bool is_indirect;  // A variable holds the kernel.
};

void start_runtime(const Program& program);
// The first statement of each __global__ function. It ends a program whose host code has called one.
void require_launch(const char* kernel);
// For an argument that is a number of 4 bytes or more. No hook sees the kernel use those.
void require_set(const char* kernel, int position, Blob number);
// For an argument that is a struct of 2-byte fields.
void note_halves(Blob fields);
void launch_directly(const Program& program, const DirectLaunch& launch);

}  // namespace opvet::sim
#pragma GCC visibility pop
