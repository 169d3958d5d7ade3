// A copy and an addition by calls on tensors.

#include "tiles.h"

namespace {

void copy_tile(const LocalTensor<float>& out, const LocalTensor<float>& in) { DataCopy(out, in, kTile); }
void add_tile(const LocalTensor<float>& out, const LocalTensor<float>& in) { Add(out, in, in[kTile], kTile); }

}  // namespace

OPVET_KERNEL_NAMED(copy_kernel, stream<copy_tile, false>)
OPVET_KERNEL_NAMED(add_kernel, stream<add_tile>)
