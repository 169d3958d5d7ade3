// An addition of float32 tensors by SIMT threads, in the usual loop that strides over the whole grid.

#include "kernel_operator.h"

namespace {

void add_threads(const float* x, const float* y, float* z, int64_t count) {
  for (int64_t at = blockIdx.x * blockDim.x + threadIdx.x; at < count;
       at += int64_t{gridDim.x} * blockDim.x) {
    z[at] = x[at] + y[at];
  }
}

// The tiling data is the number of elements for each core.
void add(const float* x, const float* y, float* z, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(int64_t, share, tiling);
  asc_vf_call<add_threads>(dim3(1024), x, y, z, share * AscendC::GetBlockNum());
}

}  // namespace

OPVET_KERNEL_NAMED(thread_add_kernel, add)
