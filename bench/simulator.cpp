// Calls on tensors on the simulated Ascend910B.

#include "simulated_stream.h"

int main() {
  SimulatedStream stream("bench_kernels.so", opvet::sim::Soc::ascend910b);
  const bool copied = stream.compare("copy", "copy_kernel", [](float a, float /*b*/) { return a; });
  const bool added = stream.compare("add", "add_kernel", std::plus());
  return copied && added ? 0 : 1;
}
