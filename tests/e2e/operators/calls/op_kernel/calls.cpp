#include "basic.h"
#include "elements.h"
#include "matrices.h"

extern "C" __global__ __aicore__ void calls(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  Basic bench(x, y, data);
  bench.run_elements();
  bench.run_matrices();
  bench.run_basic();
}
