#include "run/probes/probes.h"

#include "support/in_process.h"

namespace opvet {
namespace {

Record probed(const Kernel& kernel, const std::string& probes) {
  InProcess run(kernel, parse_probes(probes));
  return run_case(run.worker, case_of_shape({5, 12}), false);
}

// The plain run must miss the fault, or it says nothing of the probe.
void expect_found(const std::function<Kernel()>& make, const std::string& step, FindingKind kind) {
  EXPECT_EQ(probed(make(), "none").status, Status::pass);
  Record record = probed(make(), step);
  ASSERT_EQ(record.status, Status::fail) << record.reason;
  EXPECT_EQ(record.findings[0].kind, kind) << record.findings[0].message;
  EXPECT_EQ(record.details[kFailedProbeDetail], step);
}

void nudge_positive_results(const Tensor& y) {
  for (std::int64_t i = 0; i < y.elements(); ++i) {
    if (element(y, i) > 0) element(y, i) = std::nextafter(element(y, i), 0.0F);
  }
}

TEST(Probes, EveryStepLeavesARightKernelAlone) {
  for (const std::string& step : probe_steps(parse_probes("all,batch"))) {
    const Record record = probed(right_kernel, step);
    EXPECT_EQ(record.status, Status::pass) << step << ": " << record.reason;
    EXPECT_TRUE(record.values_checked) << step;
  }
}

TEST(Probes, RepeatFindsALastBitThatComesAndGoes) {
  const auto make = []() -> Kernel {
    return [calls = 0](const Tensor& x, const Tensor& y) mutable {
      right_kernel(x, y);
      if (++calls == 3) nudge_positive_results(y);
    };
  };
  expect_found(make, "repeat", FindingKind::nondeterministic);
}

TEST(Probes, LayoutFindsAKernelThatIgnoresStrides) {
  const auto make = []() -> Kernel {
    return [](const Tensor& x, const Tensor& y) {
      for (std::int64_t i = 0; i < x.elements(); ++i) element(y, i) = rectified(x.as<float>()[i]);
    };
  };
  expect_found(make, "layout:transposed", FindingKind::value);
}

TEST(Probes, LayoutFindsAKernelThatWritesTheGapsBetweenRows) {
  const auto make = []() -> Kernel {
    return [](const Tensor& x, const Tensor& y) {
      std::fill_n(y.as<float>(), y.strides[0], 0.0F);
      right_kernel(x, y);
    };
  };
  expect_found(make, "layout:padded", FindingKind::out_of_bounds);
}

TEST(Probes, LayoutFindsAKernelThatWritesOnToTheEndOfTheStorage) {
  const auto make = []() -> Kernel {
    return [](const Tensor& x, const Tensor& y) {
      std::fill(y.data, y.storage->begin + y.storage->size, std::byte{0});
      right_kernel(x, y);
    };
  };
  expect_found(make, "layout:offset", FindingKind::out_of_bounds);
}

TEST(Probes, SpecialFindsAKernelThatSkipsARowAfterARunOfNegatives) {
  const auto make = []() -> Kernel {
    return [](const Tensor& x, const Tensor& y) {
      right_kernel(x, y);
      for (std::int64_t first = 0; first < x.elements(); first += x.shape[1]) {
        float* row = &element(x, first);
        float* end = row + x.shape[1];
        if (row[0] < 0 && std::is_partitioned(row, end, [](float value) { return value < 0; }))
          std::fill_n(&element(y, first), x.shape[1], 0.0F);
      }
    };
  };
  EXPECT_EQ(probed(make(), "special:positive special:negative").status, Status::pass);
  expect_found(make, "special:sign_runs", FindingKind::value);
}

TEST(Probes, SpecialFindsAKernelThatDropsNan) {
  const auto make = []() -> Kernel {
    return [](const Tensor& x, const Tensor& y) {
      for (std::int64_t i = 0; i < x.elements(); ++i) element(y, i) = std::fmax(element(x, i), 0.0F);
    };
  };
  expect_found(make, "special:nan", FindingKind::nonfinite);
}

TEST(Probes, SpecialFindsAKernelThatSaturates) {
  const auto make = []() -> Kernel {
    return [](const Tensor& x, const Tensor& y) {
      for (std::int64_t i = 0; i < x.elements(); ++i)
        element(y, i) = std::min(rectified(element(x, i)), 6.0F);
    };
  };
  expect_found(make, "special:large", FindingKind::value);
}

TEST(Probes, OrderFindsScratchMemoryThatKeepsNan) {
  const auto make = []() -> Kernel {
    return [scratch = 0.0F](const Tensor& x, const Tensor& y) mutable {
      right_kernel(x, y);
      element(y, 0) += 0 * std::exchange(scratch, element(x, 0));
    };
  };
  expect_found(make, "order", FindingKind::nondeterministic);
}

TEST(Probes, BatchFindsAnotherPathForOneRow) {
  const auto make = []() -> Kernel {
    return [](const Tensor& x, const Tensor& y) {
      right_kernel(x, y);
      if (x.shape[0] == 1) nudge_positive_results(y);
    };
  };
  expect_found(make, "batch", FindingKind::batch_variant);
}

}  // namespace
}  // namespace opvet
