#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "sim/detector.h"

namespace opvet::sim::registers_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

// What lane i of each of the output's four registers must hold. A register that is not named stays at -1.
struct Expected {
  const char* kernel;
  std::vector<std::function<double(int)>> registers;
};

constexpr auto kUntouched = [](int) { return -1; };
constexpr auto kSaturated = [](int i) { return std::min(230 + i, 255); };
constexpr auto kWrapped = [](int i) { return (230 + i) % 256; };

template <typename Formula>
std::vector<std::function<double(int)>> over_all(Formula formula) {
  std::vector<std::function<double(int)>> registers;
  for (const int start : {0, 64, 128, 192}) registers.emplace_back([=](int i) { return formula(start + i); });
  return registers;
}

// clang-format off
const Expected kExpected[] = {
    {"reg_loop_with_tail", over_all([](int i) { return i < 200 ? 2 * i : -1; })},
    {"reg_zeroing_and_merging",
     {[](int i) { return i < 10 ? 3 * i : 0; }, [](int i) { return i < 10 ? 2 * i : i; },
      [](int i) { return i < 10 ? 3 * i : i; }, [](int i) { return i * i + (i < 10 ? 3 * i : 0); }}},
    {"reg_mask_patterns",
     {[](int i) { return i % 3 == 0; }, [](int i) { return i < 8; }, [](int i) { return i < 6; },
      [](int i) { return i >= 32 && i < 37; }}},
    {"reg_mask_logic",
     {[](int i) { return (i < 20) != (i % 3 == 0); }, [](int i) { return i >= 20 || i % 3 == 0; },
      [](int i) { return i % 2 == 0 ? i / 2 < 20 : i / 2 % 3 == 0; }, [](int i) { return i < 20; }}},
    {"reg_load_distributions",
     {[](int) { return 5; }, [](int i) { return 8 + i % 8; }, [](int i) { return 16 + i / 8; },
      [](int i) { return 2 * i + 1; }}},
    {"reg_store_distributions",
     {[](int i) { return i / 2 + i % 2 * 64; }, [](int i) { return 32 + i / 2 + i % 2 * 64; },
      [](int i) { return i == 1 ? 64 : -1; }, [](int i) { return i % 16 < 8 && i < 36 ? i / 16 * 24 + i % 16 : -1; }}},
    {"reg_through_half",
     {[](int i) { return 64 + i; }, [](int i) { return 2 * i + 1; }, [](int) { return 0; },
      [](int i) { return 16 + i; }}},
    {"reg_saturation", {kSaturated, kWrapped, kSaturated, kWrapped}},
    {"reg_wide_integers",
     {[](int i) { return i - 10; }, [](int i) { return i < 10 ? 4 : 5; }, [](int i) { return (i - 32) >> 2; },
      [](int i) { return i >= 25 && i < 32; }}},
    {"reg_reductions",
     {[](int i) { return i == 0 ? 685 : 0; },
      [](int i) { return i == 0 ? std::bit_cast<int>(73.0F) : i == 1 ? 9 : 0; },
      [](int i) { return i < 8 ? 64 + 8 * i : 0; }, [](int i) { return i < 32 ? 129 + 4 * i : 0; }}},
    {"reg_shuffles",
     {[](int i) { return 32 + i / 2 + i % 2 * 64; }, [](int i) { return 2 * i + 1; },
      [](int i) { return 2 * ((60 - i) & 63) + 1; }, [](int i) { return 60 - i; }}},
    {"reg_gather_and_scatter", over_all([](int i) { return i % 3 == 0 && i < 180 ? i + 8 : -1; })},
    {"reg_unaligned", over_all([](int i) { return i >= 5 && i < 104 ? i - 2 : i > 200 && i < 208 ? i - 200 : -1; })},
    {"reg_squeeze",
     {[](int i) { return i < 22 ? 3 * i : i < 44 ? 64 + 3 * (i - 22) : -1; }, [](int i) { return (i + 2) / 3; },
      kUntouched, [](int i) { return i == 63 ? 176 : -1; }}},
    {"reg_histograms",
     {[](int i) { return i < 5 ? 102 : i == 5 ? 101 : 100; }, [](int i) { return std::min(4 * i + 2, 21); }}},
    {"reg_four_bits",
     {[](int i) { return std::clamp(2 * i - 10, -8, 7); }, [](int i) { return std::clamp(2 * i - 9, -8, 7); }}},
    {"reg_complex", over_all([](int i) { return i >= 192 ? -1 : i >= 128 ? 5 : i % 2 == 0 ? -2 * (i + 1) : 2 * (i - 1); })},
};
// clang-format on

class RegisterValues : public testing::TestWithParam<Expected> {};

TEST_P(RegisterValues, AreThoseOfTheDocuments) {
  KernelRun run(GetParam().kernel, Soc::ascend950);
  ASSERT_THAT(run.reports(), IsEmpty());
  std::vector<float> expected;
  for (const auto& formula : GetParam().registers) {
    for (int lane = 0; lane < 64; ++lane) expected.push_back(static_cast<float>(formula(lane)));
  }
  expected.resize(KernelRun::kCount, -1);
  EXPECT_THAT(run.y, testing::ElementsAreArray(expected));
}

INSTANTIATE_TEST_SUITE_P(Calls, RegisterValues, testing::ValuesIn(kExpected),
                         [](const auto& row) { return row.param.kernel; });

const Fault kFaults[] = {
    {"reg_stores_past_buffer", "out_of_bounds", "StoreAlign writes bytes 992 to 1027 of VECCALC TBuf",
     Setting::on_950},
    {"reg_loads_misaligned", "misaligned", "LoadAlign starts at byte 16 of", Setting::on_950},
    {"reg_stores_misaligned", "misaligned", "StoreAlign starts at byte 16 of", Setting::on_950},
    {"reg_gathers_misaligned", "misaligned", "Gather starts at byte 2 of", Setting::on_950},
    {"reg_loads_outside_ub", "out_of_bounds", "outside UB", Setting::on_950},
    {"reg_loads_global_memory", "out_of_bounds", "not in UB", Setting::on_950},
    {"reg_scatters_past_buffer", "out_of_bounds", "Scatter writes bytes 1024 to 1027", Setting::on_950},
    {"reg_gathers_at_undefined_index", "uninitialized", "undefined index in lane 10", Setting::on_950},
    {"reg_squeezes_by_undefined_mask", "uninitialized", "mask that is undefined in lane 0", Setting::on_950},
    {"reg_forgets_to_clear_offset", "uninitialized", "no ClearSpr", Setting::on_950},
    {"reg_stores_without_squeeze", "status", "must follow a Squeeze", Setting::on_950},
    {"reg_forgets_post", "warning", "holds back its last 12 bytes", Setting::on_950},
    {"reg_forgets_pre", "warning", "first 28 bytes are undefined", Setting::on_950},
    {"reg_stores_too_many", "status", "count of 65", Setting::on_950},
    {"reg_takes_no_such_type", "status", "Sqrt does not take int32", Setting::on_950},
    {"reg_uses_data_in_flight", "race", "LoadAlign reads bytes 128 to 255", Setting::on_950},
    {"reg_is_overtaken_by_copy", "race", "DataCopy writes bytes 128 to 131", Setting::on_950},
    {"reg_result_leaves_early", "race", "no V_MTE3 event", Setting::on_950},
    {"reg_reads_scalar_in_flight", "race", "no MTE2_V event", Setting::on_950},
    {"reg_loads_before_store_lands", "race", "LocalMemBar<VEC_STORE, VEC_LOAD>", Setting::on_950},
    {"reg_loads_in_same_function", "race", "LocalMemBar<VEC_STORE, VEC_LOAD>", Setting::on_950},
    {"reg_stores_before_comparison", "warning", "LocalMemBar<VEC_LOAD, VEC_STORE>", Setting::on_950},
    {"reg_stores_to_unset_tensor", "out_of_bounds", "no buffer", Setting::on_950},
    {"reg_result_takes_wrong_route", "race", "no V_MTE3 event", Setting::on_950},
    {"reg_gathers_before_store_lands", "warning", "LocalMemBar<VEC_STORE, VEC_LOAD>", Setting::on_950},
    {"reg_stores_twice", "warning", "LocalMemBar<VEC_STORE, VEC_STORE>", Setting::on_950},
    {"reg_stores_before_load_ends", "warning", "LocalMemBar<VEC_LOAD, VEC_STORE>", Setting::on_950},
};

std::vector<std::string> reports_of(const char* kernel, bool faulty) {
  KernelRun run(kernel, Soc::ascend950);
  run.output().role = Role::output;
  run.request.tiling_key = faulty ? 1 : 0;
  return run.reports();
}

INSTANTIATE_TEST_SUITE_P(Registers, Detector, testing::ValuesIn(kFaults), kernel_of);

TEST(Registers, CarryUndefinedLanesToTheOutput) {
  for (const char* kernel :
       {"reg_uses_lanes_past_buffer", "reg_adds_to_unset_register", "reg_selects_by_undefined_comparison"}) {
    EXPECT_THAT(reports_of(kernel, false), IsEmpty()) << kernel;
    EXPECT_THAT(reports_of(kernel, true), ElementsAre(StartsWith("uninitialized"))) << kernel;
  }
}

}  // namespace
}  // namespace opvet::sim::registers_test
