// The fused pass against a bare read of the same two buffers, on one thread.
#include "judge/judge.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

#include "judge/measure/measure.h"
#include "tensor/convert.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "judge.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opvet::HWY_NAMESPACE {

std::uint32_t read_both(const std::uint32_t* left, const std::uint32_t* right, std::size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<std::uint32_t> words;
  auto sum = hn::Zero(words);
  for (std::size_t i = 0; i < count; i += hn::Lanes(words)) {
    sum = hn::Add(sum, hn::Xor(hn::LoadU(words, left + i), hn::LoadU(words, right + i)));
  }
  return hn::GetLane(hn::SumOfLanes(words, sum));
}

}  // namespace opvet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opvet {
namespace {

HWY_EXPORT(read_both);

constexpr std::int64_t kElements = std::int64_t{64} << 20;

// Values in [-2, 2), each off by up to `error` of itself.
Tensor make(DType dtype, std::int64_t count, double error) {
  Tensor tensor = Tensor::allocate(dtype, {count});
  std::vector<double> values(std::min<std::int64_t>(count, 4096));
  std::uint64_t state = 1;
  for (std::int64_t first = 0; first < count; first += std::ssize(values)) {
    for (double& value : values) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      const double wobble = static_cast<double>(state >> 24 & 0xFF) / 128 - 1;
      value = (static_cast<double>(state >> 32) * 0x1p-30 - 2) * (1 + error * wobble);
    }
    encode(dtype, values.data(), tensor.data + first * size_of(dtype), values.size());
  }
  return tensor;
}

// The best time of each, taking turns so that all meet the same machine.
std::vector<double> best_milliseconds(const std::vector<std::function<void()>>& contenders) {
  std::vector<double> best(contenders.size(), 1e9);
  for (int round = 0; round < 9; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      const auto start = std::chrono::steady_clock::now();
      contenders[index]();
      const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
      best[index] = std::min(best[index], taken.count());
    }
  }
  return best;
}

double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

std::function<void()> measuring(DType dtype, double error) {
  return [actual = make(dtype, kElements, error), expected = make(dtype, kElements, 0), error] {
    measure(actual, expected, {.atol = 1e-5, .rtol = 8 * error});
  };
}

std::function<void()> judging(const Tensor& actual, int repeats) {
  Evidence evidence;
  evidence.outputs.push_back({.actual = actual, .expected = make(DType::float64, actual.elements(), 0)});
  return [=] {
    for (int repeat = 0; repeat < repeats; ++repeat) judge(evidence, {});
  };
}

void run() {
  const Tensor actual = make(DType::float32, kElements, 1e-7);
  const Tensor expected = make(DType::float32, kElements, 0);
  volatile std::uint32_t sink = 0;
  const std::vector<std::function<void()>> contenders = {
      [&] {
        sink = HWY_DYNAMIC_DISPATCH(read_both)(actual.as<std::uint32_t>(), expected.as<std::uint32_t>(),
                                               kElements);
      },
      [&] { measure(actual, expected, {.atol = 1e-5, .rtol = 1.3e-6}); },
      measuring(DType::float16, 1e-3),
      measuring(DType::bfloat16, 8e-3),
      judging(actual, 1),
      judging(make(DType::float32, 64, 1e-7), 1000)};
  const double before = peak_mebibytes();
  const std::vector<double> ms = best_milliseconds(contenders);
  fmt::print(
      "judge, all metrics, 64 Mi float32, {}: {:.1f} ms, bare read {:.1f} ms, {:.2f}x, target 1.3x at most\n",
      instruction_set(), ms[1], ms[0], ms[1] / ms[0]);
  fmt::print("judge, float16: {:.1f} ms, float32 {:.1f} ms, {:.2f}x, target 1x at most\n", ms[2], ms[1],
             ms[2] / ms[1]);
  fmt::print("judge, bfloat16: {:.1f} ms, float32 {:.1f} ms, {:.2f}x, target 1x at most\n", ms[3], ms[1],
             ms[3] / ms[1]);
  fmt::print("judge, extra memory: {:.1f} MiB, target under 16 MiB\n", peak_mebibytes() - before);
  fmt::print(
      "judge, auto on float32 against float64: {:.1f} ms, bare read of as many bytes {:.1f} ms, {:.2f}x, "
      "target 1.5x at most\n",
      ms[4], 1.5 * ms[0], ms[4] / (1.5 * ms[0]));
  fmt::print("judge, auto on a passing case of 64 elements: {:.1f} us\n", ms[5]);
}

}  // namespace
}  // namespace opvet

int main() { opvet::run(); }
#endif
