#include "sim/detector.h"

namespace opvet::sim {
namespace {

const Fault kLibraryFaults[] = {
    {"lends_tiny_scratch", "out_of_bounds", "needs 768 bytes of scratch, but is lent 64"},
    {"lends_small_scratch", "warning", "its tiling function asks for 768"},
    {"lends_a_source", "warning", "scratch over a source"},
    {"keeps_data_in_scratch", "uninitialized", "undefined"},
    {"reads_reused_source", "uninitialized", "undefined"},
    {"reads_folded_source", "uninitialized", "undefined"},
    {"library_overruns", "out_of_bounds", "writes bytes 32 to 1055"},
    {"library_overtakes_load", "race", "MTE2_V"},
    {"library_starts_inside_block", "misaligned", "starts at byte 4"},
    {"takes_sine_of_integers", "status", "does not take int32"},
    {"takes_sine_of_large_angle", "warning", "documented only up to 65504"},
    {"broadcasts_wrong_shape", "status", "cannot make shape [4, 8] from [3, 1]"},
    {"broadcasts_wrong_axis", "status", "axis 1 of shape [1, 8]"},
    {"broadcasts_ragged_rows", "misaligned", "srcShape[1] 7"},
    {"sums_overlapping_rows", "status", "rows of 9 elements that start 8 apart"},
    {"sums_ragged_rows", "misaligned", "inner 9"},
    {"softmax_counts_padding", "uninitialized", "undefined"},
    {"softmax_overruns_statistics", "out_of_bounds", "writes bytes 0 to 127"},
    {"normalizes_by_unset_gamma", "uninitialized", "undefined"},
    {"dequantizes_past_scales", "out_of_bounds", "reads bytes 992 to 1055"},
    {"selects_by_unset_bytes", "uninitialized", "undefined"},
    {"pads_past_the_block", "status", "cannot put 1 and 1 elements around 7"},
    {"unpads_ragged_rows", "misaligned", "srcWidth 9"},
    {"converts_to_another_shape", "status", "two shapes that do not agree"},
    {"reads_the_end_of_a_plane", "uninitialized", "undefined"},
    {"wants_too_many_best", "status", "k 33"},
    {"ranks_ragged_rows", "status", "inner 40"},
    {"sorts_with_small_scratch", "out_of_bounds", "needs 864 bytes of scratch", Setting::on_950},
    {"sorts_unset_key", "uninitialized", "undefined", Setting::on_950},
    {"merges_ragged_count", "status", "multiples of 32", Setting::on_950},
    {"draws_ragged_rows", "status", "column 6 and stride 8", Setting::on_950},
    {"draws_with_odd_rounds", "status", "7 or 10 rounds", Setting::on_950},
};

INSTANTIATE_TEST_SUITE_P(Library, Detector, testing::ValuesIn(kLibraryFaults), kernel_of);

const Fault kCallFaults[] = {
    {"reduces_blocks_to_odd_place", "misaligned", "not a multiple of 32"},
    {"reduces_half_blocks_to_odd_place", "misaligned", "not a multiple of 16"},
    {"reduces_pairs_to_odd_place", "misaligned", "not a multiple of 32"},
    {"reduces_with_index_to_odd_place", "misaligned", "not a multiple of 8"},
    {"finds_index_with_small_scratch", "out_of_bounds", "writes bytes 0 to 63"},
    {"asks_for_sum_too_early", "uninitialized", "no reduction has left"},
    {"sets_register_from_odd_place", "misaligned", "not a multiple of 16"},
    {"selects_by_unset_register", "uninitialized", "SetCmpMask has not filled"},
    {"gathers_split_block", "misaligned", "in the middle of a block"},
    {"scatters_on_910b", "status", "does not exist on Ascend910B"},
    {"picks_by_no_pattern", "status", "src1Pattern 8"},
    {"picks_too_many", "out_of_bounds", "writes bytes 0 to 127"},
    {"picks_by_unset_bits", "warning", "so its count is undefined"},
    {"strides_a_lone_transposition", "out_of_bounds", "writes bytes 1024 to 1055"},
    {"transposes_from_unset_list", "uninitialized", "undefined addresses"},
    {"transposes_wide_square", "status", "does not take float"},
    {"moves_ragged_channels", "misaligned", "7 pixels"},
    {"moves_channels_with_small_scratch", "out_of_bounds", "writes bytes 0 to 2047"},
    {"sorts_unset_padding", "uninitialized", "undefined"},
    {"sorts_into_scores_room", "out_of_bounds", "writes bytes 0 to 255"},
    {"merges_one_list", "status", "validBit 1"},
    {"merges_from_odd_place", "misaligned", "not a multiple of 8"},
    {"merges_in_place", "race", "still merging"},
    {"merges_unset_list", "uninitialized", "undefined"},
    {"merges_long_list", "warning", "documented only up to 4095"},
    {"reads_reductions_at_once", "race", "V_S", Setting::no_auto_sync},
    {"sums_with_small_scratch_on_950", "out_of_bounds", "writes bytes 0 to 63", Setting::on_950},
    {"gathers_bytes_too_far", "out_of_bounds", "reaches only 65536 bytes", Setting::on_950},
    {"scatters_past_buffer", "out_of_bounds", "writes bytes 1024 to 1027", Setting::on_950},
    {"scatters_to_one_place", "warning", "any of them may stay", Setting::on_950},
    {"interleaves_odd_count", "status", "must be even", Setting::on_950},
};

INSTANTIATE_TEST_SUITE_P(Call, Detector, testing::ValuesIn(kCallFaults), kernel_of);

TEST(Select, FailsWithoutItsReserveOnlyWhereDataIsLost) {
  using testing::ElementsAre, testing::StartsWith;
  KernelRun run("keeps_data_where_select_works");
  EXPECT_THAT(run.reports(), ElementsAre(StartsWith("warning")));
  run.request.tiling_key = 1;
  EXPECT_THAT(run.reports(), ElementsAre(StartsWith("uninitialized"), StartsWith("warning")));
}

}  // namespace
}  // namespace opvet::sim
