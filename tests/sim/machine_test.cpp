#include <cmath>
#include <cstring>

#include "sim/detector.h"

namespace opvet::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const Fault kMachineFaults[] = {
    {"locks_another_mutex", "race", "no MTE2_V event", Setting::on_950},
    {"locks_twice_on_one_pipe", "race", "no PipeBarrier<PIPE_MTE2>", Setting::on_950},
    {"nests_locks", "status", "takes id 3 again", Setting::on_950},
    {"unlocks_first", "status", "which PIPE_V does not hold", Setting::on_950},
    {"locks_reserved_mutex", "warning", "id 28, which is reserved", Setting::on_950},
    {"passes_queue_through_vector_pipe", "race", "no V_MTE3 event", Setting::on_950},
    {"makes_many_queue_buffers", "warning", "mutex id 28, which is reserved", Setting::on_950},
    {"needs_data_barrier", "race", "no S_V event", Setting::no_auto_sync},
    {"overfills_pool", "out_of_bounds", "total to 96, but the pool of InitBufPool at"},
    {"crowds_pool", "status", "more than the 2 buffers"},
    {"switches_pools_without_reset", "race", "no MTE3_V event"},
    {"overruns_allocated_tensor", "out_of_bounds", "writes bytes 0 to 35 of tensor (32 bytes, Alloc at"},
    {"fills_with_two_values", "race", "no MTE3_V event"},
    {"reads_element_after_free", "warning", "after FreeTensor"},
    {"takes_address_of_unset_tensor", "out_of_bounds", "no buffer"},
    {"stores_same_values_twice", "warning", "the same values"},
    {"loads_same_values_twice", "warning", "bytes 32 to 63 of VECCALC TBuf"},
    {"reads_padding", "warning",
     "bytes 996 to 1027 of input x (1024 bytes), counting on the allocator's padding"},
    {"reads_past_padding", "out_of_bounds", "bytes 992 to 1087 of input x"},
    {"reads_padding_by_scalar", "out_of_bounds", "bytes 1024 to 1027 of input x"},
    {"uses_filler_beside_padding", "uninitialized", "bytes 20 to 31 of output y"},
    {"cores_store_same_values", "warning", "the same values on core 0", Setting::second_core},
    {"flag_is_set_on_another_pipe", "race", "on core 0, with no SyncAll", Setting::second_core},
    {"flag_is_set_by_one_core", "timeout", "waits for 2 cores, but only 1", Setting::two_cores},
    {"flag_is_left_set", "warning", "finds id 2 set"},
    {"flag_is_set_too_often", "status", "more than 15 times"},
    {"overwrites_under_earlier_reader", "race", "reads on core 0", Setting::second_core},
    {"blocks_skip_their_order", "race", "writes on core 0", Setting::second_core},
    {"waits_for_another_event", "timeout", "no core gives the signal", Setting::two_cores},
};

INSTANTIATE_TEST_SUITE_P(Machine, Detector, testing::ValuesIn(kMachineFaults), kernel_of);

std::vector<std::string> machine_reports(const char* kernel, bool faulty, Soc soc = Soc::ascend910b) {
  KernelRun run(kernel, soc);
  run.request.tiling_key = faulty ? 1 : 0;
  return run.reports();
}

TEST(Queues, TellPositionsWithinUbApartOnlyOnAscend950) {
  EXPECT_THAT(machine_reports("passes_queue_through_vector_pipe", false),
              testing::Contains(HasSubstr("no MTE2_V event")));
}

TEST(Queues, OfDepth0GiveBackTheTensorAskedFor) {
  EXPECT_THAT(first_values("dequeues_in_place", 1), ElementsAre(8));
}

TEST(Queues, MayBeReadAfterFreeTensorOnlyByThePipeThatFillsThem) {
  EXPECT_THAT(machine_reports("computes_on_freed_buffers", false), ElementsAre(StartsWith("warning")));
  EXPECT_THAT(machine_reports("computes_on_freed_buffers", true), ElementsAre(StartsWith("status")));
}

TEST(Queues, MayBeFreedTwiceOnAscend950) {
  EXPECT_THAT(machine_reports("frees_twice", true, Soc::ascend950), ElementsAre(StartsWith("warning")));
}

TEST(Queues, MayFreeAnEnqueuedBufferOnAscend950UntilItsEntryIsInTheWay) {
  constexpr const char* kKernel = "frees_enqueued_buffer";
  EXPECT_THAT(machine_reports(kKernel, false, Soc::ascend950), ElementsAre(StartsWith("warning")));
  EXPECT_THAT(machine_reports(kKernel, true, Soc::ascend950), testing::Contains(HasSubstr("overfills")));
  EXPECT_THAT(machine_reports(kKernel, false), testing::Contains(StartsWith("status")));
}

TEST(Fill, BorrowsTheUbThatIsAllocatedNext) {
  EXPECT_THAT(machine_reports("loads_under_fill", false), testing::IsEmpty());
  EXPECT_THAT(machine_reports("loads_under_fill", true), testing::Contains(HasSubstr("no MTE3_MTE2 event")));
}

TEST(Padding, MayBeReadButNotUsed) {
  EXPECT_THAT(machine_reports("uses_padding", false), ElementsAre(StartsWith("warning")));
  EXPECT_THAT(machine_reports("uses_padding", true),
              ElementsAre(StartsWith("uninitialized"), StartsWith("warning")));
}

TEST(Padding, EndsWithTheBlockOnAscend950) {
  EXPECT_THAT(machine_reports("reads_padding", true, Soc::ascend950),
              ElementsAre(StartsWith("out_of_bounds")));
}

TEST(Padding, OfWideElementsIsDefinedIfItsHalvesAreTheSame) {
  EXPECT_THAT(machine_reports("pads_wide_elements", false), ElementsAre(HasSubstr("only with 0")));
  EXPECT_THAT(machine_reports("pads_wide_elements", true),
              ElementsAre(StartsWith("uninitialized"), HasSubstr("only with 0")));
}

TEST(Arrays, StopTheCoreOnlyWhenWrittenOutOfBounds) {
  for (const bool writes : {false, true}) {
    KernelRun run("goes_past_array");
    run.request.tiling_key = writes ? 1 : 0;
    EXPECT_THAT(run.reports(), ElementsAre(StartsWith("out_of_bounds")));
    EXPECT_EQ(run.outcome.completed, !writes);
  }
}

TEST(Copies, FillABlockWithTheFirstElementOfItsBurst) {
  EXPECT_THAT(first_values("fills_block_with_first_element", 16),
              ElementsAre(3, 4, 5, 6, 7, 8, 3, 3, 9, 10, 11, 12, 13, 14, 9, 9));
}

TEST(Copies, ChangeLayouts) {
  EXPECT_THAT(first_values("copies_slices", 4), ElementsAre(34, 45, 98, 109));
  EXPECT_THAT(first_values("copies_fractals", 7), ElementsAre(20, 9, 0, 29, 64, 16, 80));
}

TEST(Copies, TakePointers) { EXPECT_THAT(first_values("copies_through_pointers", 2), ElementsAre(5, 6)); }

TEST(Sums, OfNothingAreZeroOnlyOnAscend950) {
  EXPECT_THAT(first_values("sums_nothing", 1), ElementsAre(7));
  KernelRun run("sums_nothing", Soc::ascend950);
  run.y[0] = 1;
  EXPECT_THAT(run.reports(), testing::Each(StartsWith("warning")));
  EXPECT_EQ(run.y[0], 0);
}

TEST(Tensors, DescribeThemselves) {
  EXPECT_THAT(first_values("describes_tensors", 6), ElementsAre(6, 7, (196608 - 2048) / 4, 2048 - 64, 5, 1));
}

TEST(Variables, DoNotStartAsZero) {
  const std::vector<float> values = first_values("leaves_variables_unset", 2);
  EXPECT_TRUE(std::isnan(values[0]));
  EXPECT_LT(values[1], -1e9);
}

TEST(Launch, PassesValues) {
  KernelRun run("takes_values");
  const std::int32_t affine[] = {0x40000000, 5};
  Argument value = {.value = std::vector<unsigned char>(sizeof affine)};
  std::memcpy(value.value.data(), affine, sizeof affine);
  run.request.is_direct = true;
  run.request.arguments.insert(run.request.arguments.begin() + 1, value);
  EXPECT_THAT(run.reports(), testing::IsEmpty());
  EXPECT_EQ(run.y[0], 11);
  run.request.arguments[1].value.resize(4);
  EXPECT_THAT(run.reports(),
              ElementsAre(HasSubstr("a value of 8 bytes as argument 1, but is given one of 4")));
}

TEST(Parts, HaveTheirOwnCores) {
  const std::pair<const char*, std::uint32_t> kCores[] = {
      {"Ascend910B", 40},       {"ascend910b2", 48},   {"910B2C", 48},      {"Ascend910B4-1", 40},
      {"Ascend910_9391", 48},   {"Ascend950", 64},     {"Ascend950PR", 64}, {"Ascend950PR_9579", 56},
      {"Ascend950DT_95A1", 72}, {"Ascend910_9589", 64}};
  for (const auto& [name, cores] : kCores) {
    EXPECT_EQ(find_part(name).value_or(Chip{.vector_cores = 0}).vector_cores, cores) << name;
  }
  for (const char* unknown : {"Ascend910B9", "Ascend950PR_1234", "Ascend310P", ""}) {
    EXPECT_FALSE(find_part(unknown)) << unknown;
  }
}

}  // namespace
}  // namespace opvet::sim
