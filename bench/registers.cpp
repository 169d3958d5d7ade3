// Register code on the simulated Ascend950.

#include <cmath>

#include "simulated_stream.h"

int main() {
  SimulatedStream stream("bench_register_kernels.so", opvet::sim::Soc::ascend950);
  const bool added = stream.compare("add in registers", "add_kernel", std::plus());
  const bool chained = stream.compare("chain of six register calls", "chain_kernel", [](float a, float b) {
    return std::min(a, std::sqrt((a + b) * 0.5F) / b);
  });
  return added && chained ? 0 : 1;
}
