#include "sim/detector.h"

namespace opvet::sim {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const Fault kFaults[] = {
    {"overruns_into_neighbour", "out_of_bounds",
     "writes bytes 992 to 1027 of VECCALC TBuf (1024 bytes, InitBuffer at"},
    {"reads_past_buffer", "out_of_bounds", "Adds reads bytes 32 to 1055 of VECCALC TBuf"},
    {"leaves_ub", "out_of_bounds", "outside UB"},
    {"padding_overruns_buffer", "out_of_bounds", "writes bytes 992 to 1055"},
    {"part_outside_buffer", "out_of_bounds", "asks for bytes 32 to 67"},
    {"uses_unset_tensor", "out_of_bounds", "no buffer"},
    {"reads_past_input", "out_of_bounds", "reads bytes 36 to 1059 of input x (1024 bytes)"},
    {"writes_before_output", "out_of_bounds", "writes bytes -32 to -1 of output y"},
    {"writes_input", "input_changed", "bytes 0 to 31 of input x"},
    {"pointer_past_output", "out_of_bounds", "writes bytes 1024 to 1027 of output y"},
    {"pointer_into_neighbour", "out_of_bounds", "writes bytes 1024 to 1027 of VECCALC TBuf"},
    {"uses_null_tensor", "out_of_bounds", "null address"},
    {"overruns_workspace", "out_of_bounds", "of the workspace (1024 bytes for the user)"},
    {"counts_on_reserve", "warning", "the system's reserve"},
    {"indexes_past_array", "out_of_bounds", "indexed at 4"},
    {"allocates_too_much", "out_of_bounds", "total to 196640, but UB has 196608"},
    {"leaves_select_no_room", "warning", "8192 bytes of UB left unallocated"},
    {"leaves_library_no_room", "warning", "768 bytes of UB left unallocated"},
    {"makes_too_many_buffers", "status", "more than the 64 buffers"},
    {"reduces_with_small_scratch", "out_of_bounds", "writes bytes 0 to 127"},
    {"nddma_overruns_buffer", "out_of_bounds", "writes bytes 0 to 1055", Setting::on_950},

    {"misaligned_vector", "misaligned", "starts at byte 16 of VECCALC TBuf"},
    {"misaligned_load", "misaligned", "starts at byte 4"},
    {"misaligned_global", "misaligned", "element of input x"},
    {"splits_an_element", "misaligned", "blockLen 6"},
    {"too_many_repeats", "status", "repeatTime 256"},
    {"too_many_bursts", "status", "blockCount 4096"},
    {"too_much_padding", "status", "leftPadding 9"},
    {"casts_with_no_mode", "status", "from float to int32 has no mode CAST_NONE"},
    {"casts_between_unlisted_types", "status", "from float to int8 does not exist"},
    {"widens_in_place", "race", "an earlier repeat"},
    {"calls_library_in_place", "warning", "Sin may not work in place"},
    {"compares_part_of_a_repeat", "warning", "multiples of 64"},
    {"overflows", "crash", "signed integer overflow in an addition"},
    {"divides_by_zero", "crash", "division by zero"},
    {"copies_too_many_counts", "out_of_bounds", "255 repeats of a count of 400"},
    {"adds_partly_defined_masks", "uninitialized", "GetValue reads undefined data from byte 2 of"},
    {"asserts", "crash", "ascendc_assert(!faulty)"},

    {"stores_undefined_tail", "uninitialized", "bytes 1020 to 1023 of output y"},
    {"keeps_undefined_store", "uninitialized", "bytes 0 to 31 of output y"},
    {"sums_undefined_tail", "uninitialized",
     "GetValue reads undefined data from bytes 0 to 3 of VECCALC TBuf"},
    {"selects_by_undefined_bit", "uninitialized", "bytes 12 to 15"},
    {"zeroes_by_multiplying", "uninitialized", "bytes 0 to 3"},
    {"zeroes_by_subtracting", "uninitialized", "bytes 0 to 3"},
    {"reads_undefined_reference", "uninitialized", "bytes 4 to 7"},
    {"gathers_by_undefined_offset", "uninitialized", "an address from undefined element 7"},
    {"reads_unwritten_workspace", "uninitialized", "of the workspace"},
    {"adds_to_uncleared_output", "uninitialized", "bytes 0 to 1023 of output y"},

    {"computes_before_load", "race", "no MTE2_V event"},
    {"reloads_before_store", "race", "no MTE3_MTE2 event"},
    {"sets_flag_too_early", "race", "no MTE2_MTE3 event"},
    {"stores_twice", "race", "bytes 60 to 63 of output y"},
    {"reads_workspace_too_soon", "race", "no MTE3_MTE2 event"},
    {"stores_under_cached_line", "warning", "DataCopy writes bytes 0 to 3 of output y"},
    {"needs_vector_barrier", "race", "no PipeBarrier<PIPE_V>", Setting::no_auto_sync},
    {"needs_scalar_wait", "race", "no MTE2_S event", Setting::no_auto_sync},
    {"needs_scalar_signal", "race", "no S_MTE3 event", Setting::no_auto_sync},
    {"reads_through_pointer", "race", "no MTE2_S event"},
    {"sets_flag_twice", "race", "sets V_S id 0 again"},
    {"waits_for_nothing", "timeout", "V_S id 1 has not been set"},
    {"leaves_flag_set", "warning", "no WaitFlag"},

    {"stores_from_input_queue", "race", "of VECIN queue buffer 0"},
    {"forgets_to_free", "status", "none of the 1 buffers"},
    {"overfills_queue", "status", "whose depth is 1"},
    {"dequeues_nothing", "status", "empty"},
    {"frees_twice", "status", "already free"},
    {"frees_anothers_tensor", "status", "a tensor of VECCALC TBuf"},
    {"uses_after_free", "status", "after FreeTensor"},
    {"runs_out_of_event_ids", "status", "9 queue buffers wait for MTE3_V"},

    {"cores_overlap", "race", "writes bytes 12 to 15 of output y", Setting::second_core},
    {"cores_skip_barrier", "race", "on core 0, with no SyncAll", Setting::second_core},
    {"cores_share_cache_line", "race", "one cache line, bytes 0 to 63", Setting::second_core},
    {"cores_add_before_clearing", "race", "InitGlobalMemory at", Setting::second_core},
    {"cores_miss_write_back", "warning", "core 0's cache", Setting::second_core},
    {"cores_leave_before_barrier", "timeout", "waits for 2 cores, but only 1", Setting::two_cores},
    {"cores_outside_barrier", "race", "on core 0, with no SyncAll", Setting::second_core},
    {"counters_are_undefined", "uninitialized", "64 bytes of zeros as its counters", Setting::two_cores},
    {"counters_are_not_zero", "status", "64 bytes of zeros as its counters", Setting::two_cores},
    {"counters_are_cleared_by_one_core", "race", "SyncAll reads bytes 0 to 63", Setting::second_core},
    {"counters_are_too_few", "out_of_bounds", "reads bytes 992 to 1055 of output y", Setting::two_cores},
    {"counters_overrun_scratch", "out_of_bounds", "writes bytes 0 to 63 of VECCALC TBuf", Setting::two_cores},
};

INSTANTIATE_TEST_SUITE_P(Faults, Detector, testing::ValuesIn(kFaults), kernel_of);

TEST(AutoSync, OrdersWhatTheCompilerWould) {
  for (const char* kernel : {"needs_vector_barrier", "needs_scalar_wait", "needs_scalar_signal"}) {
    KernelRun run(kernel);
    run.request.tiling_key = 1;
    EXPECT_THAT(run.reports(), IsEmpty()) << kernel;
  }
}

TEST(AutoSync, IsNotNeededBetweenVectorCallsOn950) {
  KernelRun run("needs_vector_barrier", Soc::ascend950);
  run.request.tiling_key = 1;
  run.request.auto_sync = false;
  EXPECT_THAT(run.reports(), IsEmpty());
}

TEST(Outputs, MustBeWrittenWhole) {
  KernelRun run("skips_an_element");
  run.output().role = Role::output;
  EXPECT_THAT(run.reports(), IsEmpty());
  run.request.tiling_key = 1;
  EXPECT_THAT(run.reports(), ElementsAre("unwritten: 4 bytes of output y (1024 bytes) are never written, "
                                         "starting with bytes 40 to 43"));
}

TEST(Outputs, MayBeAnInput) {
  KernelRun run("pipelined_square");
  run.output().data = run.x.data();
  EXPECT_THAT(run.reports(), IsEmpty());
  EXPECT_EQ(run.x[200], 40000);
}

TEST(Outputs, TooBigToAllocateStillRunTheKernelUpToThem) {
  KernelRun copy("pipelined_square");
  copy.output() = {"output y", Role::output, nullptr, std::uint64_t{1} << 63};
  EXPECT_THAT(copy.reports(), IsEmpty());
  EXPECT_FALSE(copy.outcome.completed);

  KernelRun overflow("overflows");
  overflow.output() = copy.output();
  overflow.request.tiling_key = 1;
  EXPECT_THAT(overflow.reports(), ElementsAre(StartsWith("crash")));
}

TEST(Workspace, MayBeHugeOnlyBesideHugeTensors) {
  KernelRun run("pipelined_square");
  run.request.workspace_bytes = std::uint64_t{1} << 62;
  EXPECT_THAT(run.reports(), ElementsAre(StartsWith("status: tiling asks for a workspace of")));
  run.output() = {"output y", Role::output, nullptr, run.request.workspace_bytes};
  EXPECT_THAT(run.reports(), IsEmpty());
}

TEST(Workspace, ShouldIncludeTheReserveIfItIsUsed) {
  KernelRun used("counts_on_reserve");
  KernelRun unused("pipelined_square");
  used.request.workspace_bytes = unused.request.workspace_bytes = 1024;
  EXPECT_THAT(used.reports(), ElementsAre(AllOf(StartsWith("warning"), HasSubstr("GetLibApiWorkSpaceSize"))));
  EXPECT_THAT(unused.reports(), IsEmpty());
}

TEST(Launch, NeedsABlock) {
  KernelRun run("pipelined_square");
  run.request.block_dim = 0;
  EXPECT_THAT(run.reports(), ElementsAre(StartsWith("status: the block dim is 0")));
}

TEST(Launch, MayHaveMoreBlocksThanCoresUnlessTheyMeet) {
  for (const auto& [kernel, findings] :
       {std::pair{"pipelined_square", 0}, {"cores_leave_before_barrier", 1}}) {
    KernelRun run(kernel);
    run.request.block_dim = run.request.chip.vector_cores + 1;
    EXPECT_THAT(run.reports(),
                AllOf(testing::SizeIs(findings), testing::Each(HasSubstr("only 40 cores run at once"))));
  }
}

TEST(Launch, NeedsAKernelForItsKeyAndTheWholeTilingData) {
  KernelRun run("takes_key_7");
  run.request.tiling.resize(16);
  run.request.tiling[8] = 5;
  run.request.tiling_key = 7;
  EXPECT_THAT(run.reports(), IsEmpty());
  EXPECT_EQ(run.y[0], 5);
  run.request.tiling_key = 8;
  EXPECT_THAT(run.reports(), ElementsAre(HasSubstr("tiling key 8 has no kernel")));
  run.request.tiling.resize(8);
  EXPECT_THAT(run.reports(), Contains(HasSubstr("reads 16 bytes of tiling data, but the host wrote 8")));
}

TEST(Launch, NeedsTheEntryToMatchTheDefinition) {
  EXPECT_THAT(KernelRun("takes_two_arguments").reports(), ElementsAre(HasSubstr("takes 2 arguments")));
}

TEST(Launch, GivesUpOnPolling) {
  KernelRun run("polls_another_core");
  EXPECT_THAT(run.reports(), IsEmpty());
  EXPECT_THAT(run.outcome.unsupported, HasSubstr("polling"));
  EXPECT_FALSE(run.outcome.completed);
}

TEST(Launch, FailsADivisionByZeroWhateverBecomesOfItAndGoesOn) {
  for (const auto& [kernel, soc] : {std::pair("takes_a_remainder_by_zero", Soc::ascend910b),
                                    std::pair("threads_take_a_remainder_by_zero", Soc::ascend950)}) {
    KernelRun run(kernel, soc);
    EXPECT_THAT(run.reports(),
                ElementsAre(testing::AllOf(testing::StartsWith("crash"), HasSubstr("by zero"))));
    EXPECT_EQ(run.y[0], 2) << kernel;
  }
}

TEST(Launch, TellsARepeatedFaultOnce) {
  KernelRun run("reads_past_input");
  run.request.tiling_key = 1;
  run.request.block_dim = 3;
  EXPECT_THAT(run.reports(), ElementsAre(testing::EndsWith("(3 times in all)")));
}

}  // namespace
}  // namespace opvet::sim
