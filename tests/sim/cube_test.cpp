#include <bit>

#include "sim/detector.h"

namespace opvet::sim {
namespace {

constexpr Fault on_cube(const char* kernel, const char* kind, const char* text,
                        Setting setting = Setting::usual) {
  return {kernel, kind, text, setting, "cube core 0"};
}

const Fault kCubeFaults[] = {
    on_cube("cube_allocates_too_much", "out_of_bounds", "total to 65568, but L0A has 65536"),
    on_cube("cube_overruns_l1", "out_of_bounds", "writes bytes 544 to 1055 of A1 TBuf"),
    on_cube("cube_reads_past_input", "warning", "reads bytes 1020 to 1051 of input x"),
    on_cube("cube_overruns_l0b", "out_of_bounds", "writes bytes 2048 to 2559 of B2 TBuf"),
    on_cube("cube_loads_misaligned", "misaligned", "not a multiple of 512"),
    on_cube("cube_transposes_floats", "status", "only 16-bit types"),
    on_cube("cube_transposes_half_a_square", "status", "not whole squares", Setting::on_950),
    on_cube("cube_swaps_factors", "status", "a tensor in L0B, where it needs one in L0A"),
    on_cube("cube_has_long_side", "status", "m 4096"),
    on_cube("cube_sums_other_type", "status", "sums of float, not of int32"),
    on_cube("cube_lacks_quant_mode", "status", "its quantPre makes float of float"),
    on_cube("cube_stores_missing_row", "uninitialized", "bytes 900 to 959 of output y"),
    on_cube("cube_adds_to_undefined_sums", "uninitialized", "bytes 0 to 1023 of output y"),
    on_cube("cube_loads_before_fetch", "race", "no MTE2_MTE1 event"),
    on_cube("cube_event_id_is_never_set", "status", "a variable that is never set"),
    on_cube("cube_stores_before_product", "race", "no M_FIX event"),
    on_cube("cube_lacks_barrier", "race", "no PipeBarrier<PIPE_M>"),
    on_cube("cube_waits_for_full_sums", "timeout", "no Mmad with unitFlag 3"),
    on_cube("cube_waits_for_empty_sums", "timeout", "no copy with unitFlag 3 has emptied them"),

    {"mixed_flag_on_wrong_pipe", "race", "on cube core 0, with no flag set on PIPE_FIX"},
    {"mixed_barrier_of_one_kind", "race", "on cube core 0, with no flag set on PIPE_FIX or SyncAll"},
    on_cube("mixed_flag_of_one_vector", "timeout",
            "id 3 from both vector cores of its block, but only core 0"),
    {"mixed_flag_has_other_id", "timeout", "waits for id 3, which neither its block's cube core"},
    on_cube("mixed_flag_may_overflow", "warning", "more than 15 times before core 0 waits"),
    on_cube("mixed_flag_has_no_such_mode", "status", "no mode 4 on a cube core of Ascend910B"),
    {"mixed_vectors_skip_flag", "race", "writes on core 1"},
    {"mixed_flag_tells_of_own_store", "race", "no MTE3_MTE2 event"},
    {"mixed_vectors_both_fill_l1", "race", "of cube core 0's L1", Setting::on_950, "core 1"},
    {"mixed_vectors_fill_l1_alike", "warning", "the same values on core 0", Setting::on_950, "core 1"},
    {"mixed_wait_stops_other_pipe", "race", "of core 0's UB, which Fixpipe at", Setting::on_950},
    on_cube("mixed_overwrites_ub_in_use", "race", "with no flag set on PIPE_MTE2", Setting::on_950),

    on_cube("cube_overruns_a_stated_size", "warning", "which harms no other tensor"),
    on_cube("cube_overruns_into_a_neighbour", "out_of_bounds", "of the LocalTensor at address 0 of L0A"),
    on_cube("cube_takes_the_events_of_its_pipe", "timeout", "M_MTE1 id 0 has not been set"),
    on_cube("cube_waits_after_its_pipe_has_ended", "timeout", "M_MTE1 id 0 has not been set"),
    on_cube("cube_scales_half_a_pair", "status", "k 32, which must be a multiple of 64", Setting::on_950),
    on_cube("cube_scales_a_misaligned_factor", "misaligned", "not a multiple of 1024", Setting::on_950),
    on_cube("cube_lacks_scales", "uninitialized", "of output y", Setting::on_950),
    on_cube("matmul_has_wrong_depth_for_scales", "status", "baseK 32", Setting::on_950),
    {"matmul_result_is_not_awaited", "race", "with no WaitIterateAll between them"},
    on_cube("matmul_finds_its_flag_set", "race",
            "uses id 1, but this kernel's Matmul objects use ids 0 to 1"),
    {"matmul_tile_is_stored_on_its_way", "race", "no MTE2_MTE3 event"},
    on_cube("matmul_lacks_tail", "out_of_bounds", "IterateAll reads bytes 64 to 1087 of input x"),
    on_cube("matmul_tile_overfills_l0c", "out_of_bounds", "take 262144 bytes, but L0C has 131072"),
    on_cube("matmul_tiles_overfill_l1", "out_of_bounds", "but L1 has 524288"),
    on_cube("matmul_finds_l1_taken", "out_of_bounds", "needs 262144 bytes of L1 for its tiles"),
    on_cube("matmul_finds_l0c_taken", "out_of_bounds", "needs 1024 bytes of L0C for its tiles"),
    on_cube("matmul_overwrites_l0a", "warning", "of L0A, where IterateAll at"),
    on_cube("matmul_overwrites_a_fixed_address", "warning", "bytes 1024 to 1535 of L1, where IterateAll at"),
    on_cube("matmul_loads_over_a_factor_in_use", "race", "no M_MTE1 event"),
    on_cube("matmul_is_still_using_the_other_half", "race", "no M_MTE1 event"),
    on_cube("matmul_waits_for_a_taken_event", "timeout", "M_MTE1 id 0, which the kernel has not set again"),
    on_cube("matmul_is_still_reading_l1", "race", "no MTE1_MTE2 event"),
    on_cube("matmul_sums_over_a_result_in_use", "race", "no FIX_M event"),
    on_cube("matmul_shares_the_unit_flag", "race", "no FIX_M event"),
    on_cube("matmul_overtakes_a_fixpipe", "race", "no PipeBarrier<PIPE_FIX>"),
    on_cube("matmul_is_served_too_soon", "race", "no M_MTE1 event"),
    on_cube("matmul_sums_in_the_kernels_l0c", "race", "no M_FIX event"),
    {"matmul_shares_both_factors", "timeout", "the other vector core of its block makes no such call"},
    on_cube("matmul_has_too_many_steps_for_its_policy", "status", "takes 3 steps at most"),
    on_cube("matmul_has_no_bias_in_its_tiling", "status", "SetBias is ignored"),
    {"matmul_is_not_given_its_bias", "status", "no core calls SetBias or DisableBias"},
    on_cube("matmul_transposes_unasked", "status", "to transpose B, whose MatmulType has ISTRANS false"),
    on_cube("matmul_tile_splits_a_fractal", "status", "baseM 24"),
    on_cube("matmul_takes_tile_too_soon", "status", "finds no tile"),
    on_cube("matmul_adds_to_no_tile", "uninitialized", "adds to a tile in L0C"),
    on_cube("matmul_has_no_init", "status", "no Init or REGIST_MATMUL_OBJ"),
};

INSTANTIATE_TEST_SUITE_P(Cube, Detector, testing::ValuesIn(kCubeFaults), kernel_of);

std::vector<std::string> faulty_reports(const char* kernel) {
  KernelRun run(kernel);
  run.request.tiling_key = 1;
  return run.reports();
}

TEST(StatedSize, LetsANeighbourBePaddingButNotData) {
  const auto overrun = testing::AllOf(testing::StartsWith("warning"), testing::HasSubstr("LoadData reads"));
  EXPECT_THAT(KernelRun("cube_reads_a_neighbour").reports(), testing::ElementsAre(overrun));
  EXPECT_THAT(faulty_reports("cube_reads_a_neighbour"),
              testing::ElementsAre(testing::StartsWith("uninitialized"), overrun));
}

TEST(Matmul, KeepsTwoFlagIdsForEachObjectOnceTheyAreRegistered) {
  EXPECT_THAT(KernelRun("matmul_owns_the_flag").reports(), testing::IsEmpty());
  EXPECT_THAT(faulty_reports("matmul_owns_the_flag"),
              testing::Contains(testing::AllOf(
                  testing::StartsWith("race"),
                  testing::HasSubstr("uses id 3, but this kernel's Matmul objects use ids 0 to 3"))));
}

TEST(MixedLaunch, GivesEachCoreItsOwnBlockLocalVariables) {
  for (int launch = 0; launch < 2; ++launch) {
    const std::vector<float> y = first_values("mixed_cores_keep_their_own_variables", 17);
    EXPECT_EQ(std::pair(y[0], y[16]), std::pair(100.0F, 101.0F));
  }
}

TEST(MixedLaunch, TakesTheOlderFlagsAndTheCompilersOwnStore) {
  EXPECT_THAT(first_values("mixed_uses_older_names", 4, Soc::ascend950), testing::ElementsAre(0, 1, 16, 17));
}

TEST(MixedLaunch, NumbersEachKindOfCore) {
  KernelRun run("mixed_cores_tell_their_numbers");
  run.request.block_dim = 2;
  EXPECT_THAT(run.reports(), testing::IsEmpty());
  std::vector<float> told(6);
  for (std::size_t slot = 0; slot < told.size(); ++slot) told[slot] = run.y[16 * slot];
  EXPECT_THAT(told, testing::ElementsAre(2002, 2012, 2102, 2112, 2001, 2101));
}

TEST(MixedLaunch, MeetsOnlyIfEveryBlockHasACubeCore) {
  KernelRun run("mixed_flag_has_other_id");
  run.request.block_dim = run.request.chip.cube_cores() + 1;
  EXPECT_THAT(run.reports(), testing::IsEmpty());
  KernelRun barrier("mixed_barrier_of_one_kind");
  barrier.request.block_dim = run.request.block_dim;
  EXPECT_THAT(barrier.reports(), testing::Contains(testing::HasSubstr("only 20 cube cores run at once")));
}

TEST(MixedLaunch, CallsACircleOfWaitsADeadlockUnlessOneStopsOnlyAPipe) {
  EXPECT_THAT(KernelRun("mixed_waits_in_a_circle").reports(),
              testing::ElementsAre(testing::StartsWith("timeout")));
  KernelRun run("mixed_waits_in_a_circle", Soc::ascend950);
  EXPECT_THAT(run.reports(), testing::IsEmpty());
  EXPECT_THAT(run.outcome.unsupported, testing::HasSubstr("stops one pipe"));
}

TEST(Matmul, TakesTheOuterScheduleOnlyForOneStepAlongK) {
  // The sum of k * 16 k, for k below 16.
  EXPECT_THAT(first_values("matmul_has_outer_schedule", 1), testing::ElementsAre(19840));
  KernelRun deeper("matmul_has_outer_schedule");
  deeper.request.tiling_key = 1;
  deeper.reports();
  EXPECT_THAT(deeper.outcome.unsupported, testing::HasSubstr("OUTER_PRODUCT"));
}

// As a matrix, x has 16 r + c. Row r of its square starts with 19840 + 30720 r.
TEST(Matmul, GivesItsSumsInEachWay) {
  EXPECT_THAT(first_values("matmul_has_partial_output", 2), testing::ElementsAre(2240, 19840 - 2240));
  EXPECT_THAT(first_values("matmul_sums_in_the_kernels_l0c", 1), testing::ElementsAre(2 * 19840));
  EXPECT_THAT(first_values("matmul_shares_both_factors", 1), testing::ElementsAre(19840));
  const std::vector<float> rows = first_values("matmul_splits_its_rows", 17, Soc::ascend950);
  EXPECT_THAT((std::vector{rows[0], rows[8], rows[16]}), testing::ElementsAre(19840, 50560, 81280));
}

TEST(Matmul, StepsThroughTheHeadsOfEachBatch) {
  const std::vector<float> y = first_values("matmul_has_rounds_of_batches", 32);
  for (int matrix = 0; matrix < 4; ++matrix) {
    int sum = 0;
    for (int k = 0; k < 8; ++k) sum += (8 * matrix + k) * (128 * (matrix / 2) + 16 * k + 8 * (matrix % 2));
    EXPECT_EQ(y[8 * matrix], sum) << matrix;
  }
}

TEST(SparseFactor, HasItsZerosWhereItsIndicesSay) {
  const std::vector<float> y = first_values("cube_multiplies_a_sparse_factor", 32);
  for (int at = 0; at < 32; ++at) {
    int sum = 0;
    for (int first = at % 16 % 3; first < 64; first += 4) sum += first + 2 * (first + 1);
    EXPECT_EQ(std::bit_cast<std::int32_t>(y[at]), sum) << at;
  }
}

TEST(MixedLaunch, NamesWhatIsNotSimulated) {
  KernelRun partial("matmul_sums_across_its_block");
  partial.reports();
  EXPECT_THAT(partial.outcome.unsupported, testing::HasSubstr("intraBlockPartSum"));
  KernelRun lone("cube_swaps_factors");
  lone.request.cube_entry = nullptr;
  lone.reports();
  EXPECT_THAT(lone.outcome.unsupported, testing::HasSubstr("no cube core"));
}

}  // namespace
}  // namespace opvet::sim
