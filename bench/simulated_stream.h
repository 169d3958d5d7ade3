#pragma once

// Whole launches on the simulated chip, with every check on, against a plain loop, in processor time.

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "chip/launch.h"

// Kernels that make z from x and y, all float32, and whose tiling data is each core's number of elements.
class SimulatedStream {
 public:
  SimulatedStream(const char* library, opvet::sim::Soc soc) {
    using opvet::sim::Role;
    const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    kernels_ = dlopen((folder / library).c_str(), RTLD_NOW);
    if (kernels_ == nullptr) throw std::runtime_error(dlerror());
    std::iota(x_.begin(), x_.end(), 0.0F);
    request_.chip = opvet::sim::default_chip(soc);
    request_.block_dim = kCores;
    request_.tiling.resize(sizeof kShare);
    std::memcpy(request_.tiling.data(), &kShare, sizeof kShare);
    constexpr std::uint64_t kBytes = kCount * sizeof(float);
    request_.arguments = {{{{"x", Role::input, x_.data(), kBytes}}},
                          {{{"y", Role::input, y_.data(), kBytes}}},
                          {{{"z", Role::output, z_.data(), kBytes}}}};
  }

  // Prints both speeds, and returns whether the kernel gave what the formula does.
  template <typename Formula>
  bool compare(const char* what, const char* kernel, Formula formula, int target = 50) {
    request_.entry = reinterpret_cast<opvet::sim::KernelEntry>(dlsym(kernels_, kernel));
    opvet::sim::Outcome outcome;
    std::vector<float> expected(kCount);
    const double simulated = millions_a_second([&] { outcome = launch(request_); });
    const double plain =
        millions_a_second([&] { std::ranges::transform(x_, y_, expected.begin(), formula); });
    fmt::print(
        "simulated float32 {}: {:.0f} M elements/s, plain loop {:.0f}, ratio {:.2f}, target {} M "
        "elements/s\n",
        what, simulated, plain, simulated / plain, target);
    return outcome.findings.empty() && z_ == expected;
  }

 private:
  static constexpr std::int64_t kCores = 40;
  static constexpr std::int64_t kShare = 100 * 4096;
  static constexpr std::int64_t kCount = kCores * kShare;

  static double millions_a_second(const std::function<void()>& work) {
    double best = 0;
    for (int trial = 0; trial < 5; ++trial) {
      const std::clock_t start = std::clock();
      work();
      const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      best = std::max(best, kCount / seconds / 1e6);
    }
    return best;
  }

  void* kernels_;
  std::vector<float> x_ = std::vector<float>(kCount);
  std::vector<float> y_ = std::vector<float>(kCount, 0.5F);
  std::vector<float> z_ = std::vector<float>(kCount);
  opvet::sim::Launch request_;
};
