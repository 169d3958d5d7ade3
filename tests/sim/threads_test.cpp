#include "sim/detector.h"

namespace opvet::sim {
namespace {

using testing::ElementsAre;

constexpr Setting kOn950 = Setting::on_950;

const Fault kThreadFaults[] = {
    {"thread_passes_output", "out_of_bounds", "writes bytes 1024 to 1027 of output y", kOn950},
    {"thread_passes_buffer", "out_of_bounds", "writes bytes 1024 to 1027 of VECCALC TBuf", kOn950},
    {"thread_passes_shared_array", "out_of_bounds", "writes bytes 256 to 259 of array first", kOn950},
    {"thread_writes_input", "input_changed", "bytes 0 to 3 of input x", kOn950},
    {"threads_skip_barrier", "race", "as thread 1, which thread 0 writes at thread_faults.cpp", kOn950},
    {"threads_overwrite_too_soon", "race", "as thread 63, which thread 0 reads", kOn950},
    {"threads_overlap_in_part", "race", "writes byte 3 of output y", kOn950},
    {"threads_scatter_to_one_place", "warning", "if indices repeat", kOn950},
    {"threads_add_before_clearing", "race", "no asc_syncthreads", kOn950},
    {"threads_trust_a_fence", "warning", "only a fence", kOn950},
    {"warp_call_orders_one_warp", "race", "as thread 32", kOn950},
    {"thread_leaves_before_barrier", "warning", "only 63 of 64 threads", kOn950},
    {"thread_computes_on_undefined", "uninitialized", "bytes 0 to 3 of the workspace", kOn950},
    {"thread_drops_undefined", "warning", "may not use them", kOn950},
    {"thread_atomic_is_misaligned", "misaligned", "bytes 2 to 5 of output y", kOn950},
    {"threads_pass_their_bound", "status", "bound of 63 is started on 64 threads", kOn950},
    {"threads_copy_undefined_out", "uninitialized", "bytes 224 to 255 of output y", kOn950},
    {"threads_start_before_load", "race", "no MTE2_V event", kOn950},
    {"store_starts_before_threads", "race", "no V_MTE3 event", kOn950},
    {"threads_add_to_uncleared_output", "uninitialized", "bytes 0 to 3 of output y", kOn950},
    {"starts_too_many_threads", "status", "thread count of 3072", kOn950},
    {"threads_have_no_cache", "warning", "cache starts at 221184", kOn950},
    {"threads_of_two_cores_scatter", "warning", "if indices repeat", Setting::second_core_of_950},
    {"threads_of_two_cores_skip_barrier", "race", "on core 0, with no SyncAll", Setting::second_core_of_950},
};

INSTANTIATE_TEST_SUITE_P(Threads, Detector, testing::ValuesIn(kThreadFaults), kernel_of);

std::vector<float> thread_values(const std::string& kernel, std::size_t count) {
  return first_values(kernel, count, Soc::ascend950);
}

TEST(Threads, KnowWhereTheyAre) {
  EXPECT_THAT(thread_values("thread_indices", 6), ElementsAre(4, 2, 3, 0, 1, 23));
}

TEST(Threads, ShareAnArray) { EXPECT_THAT(thread_values("thread_block_sum", 1), ElementsAre(255 * 128)); }

TEST(Threads, MeetTheActiveLanesOfTheirWarp) {
  EXPECT_THAT(thread_values("thread_warp_calls", 12),
              ElementsAre(33 + 35 + 37 + 39, 284, 39, 32, 37, 33, 35, 38, 34, 7, 255, 2));
}

TEST(Threads, UpdateAtomically) {
  EXPECT_THAT(thread_values("thread_atomics", 9), ElementsAre(128, 936, 63, 5, 7, 4, 6, 4, 192));
}

TEST(Threads, DivideByMultiplying) {
  EXPECT_THAT(thread_values("thread_integers", 12),
              ElementsAre(1, 3, 99, 100, 3, 3, -6, 32, 31, 4, 2, 0x0205));
}

TEST(Threads, RoundAsTheyAreTold) {
  EXPECT_THAT(thread_values("thread_conversions", 14),
              ElementsAre(2, 3, -1, 0, 2050, 2050, 2, 510, 1, 1.5, 6, 1, 0, -7));
}

TEST(Threads, TakeVolatileHalves) {
  EXPECT_THAT(thread_values("thread_volatile_halves", 4), ElementsAre(1.5, 3.5, 5.25, 1));
}

// The expected values are mpmath's.
TEST(Threads, HaveSpecialFunctions) {
  EXPECT_THAT(thread_values("thread_functions", 16),
              testing::Pointwise(
                  testing::FloatEq(),
                  std::vector<float>{0.813419848F, 8.14861622F, 0.0187958889F, 0.773372648F, 0.67448975F,
                                     1.14564678F, -0.401992462F, 0.349243602F, -0.137172769F, 0.707106781F,
                                     -0.707106781F, 1.15470054F, 7, 0.559615788F, 0.421875F, 2.1171875F}));
}

TEST(Threads, MayUseOnlyTheUbThatTilingDeclared) {
  KernelRun run("thread_indices", Soc::ascend950);
  run.request.declared_ub_bytes = 2048;
  EXPECT_THAT(run.reports(), testing::IsEmpty());
  run.request.declared_ub_bytes = 2016;
  EXPECT_THAT(run.reports(), ElementsAre(testing::HasSubstr("cache starts at 2016")));
}

}  // namespace
}  // namespace opvet::sim
