// Calls on tensors on the simulated Ascend910B, and SIMT threads on Ascend950.

#include "simulated_stream.h"

int main() {
  SimulatedStream stream("bench_kernels.so", opvet::sim::Soc::ascend910b);
  const bool copied = stream.compare("copy", "copy_kernel", [](float a, float /*b*/) { return a; });
  const bool added = stream.compare("add", "add_kernel", std::plus());
  SimulatedStream threads("bench_thread_kernels.so", opvet::sim::Soc::ascend950);
  const bool threads_added = threads.compare("add by SIMT threads", "thread_add_kernel", std::plus(), 10);
  return copied && added && threads_added ? 0 : 1;
}
