#pragma once

// What a kernel knows of the chip's SIMT threads.

#include <cstdint>

#include "chip_element.h"
#include "chip_site.h"

#pragma GCC visibility push(default)
namespace opvet::sim {

struct ThreadFunction {
  void (*run)(void* arguments);
  void* arguments;
  const unsigned* size;  // The three parts of blockDim.
  unsigned* index;       // Those of threadIdx, which are set for each thread.
};

void run_threads(const Call& call, const ThreadFunction& function);
void require_launch_bound(std::int64_t most);
void sync_threads(const Call& call);
void fence_threads();
std::uint32_t lane_in_warp(const Call& call);
// Meets the warp's other threads at the call at `place`. Fills in their 32 values, and returns who came.
std::uint32_t exchange_in_warp(const Call& call, const void* place, std::uint64_t value,
                               std::uint64_t* values);

// Whether floats saturate is also up to the control register.
void convert_in_thread(Element from, const void* value, Element to, void* result, Rounding mode,
                       bool saturates);
double inverse_erf(double value);
double inverse_erfc(double value);
double scaled_erfc(double value);
double modified_bessel(int order, double value);
double sine_of_half_turns(double half_turns);

}  // namespace opvet::sim
#pragma GCC visibility pop
