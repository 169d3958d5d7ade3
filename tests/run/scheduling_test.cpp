#include <atomic>
#include <thread>

#include "base/parallel.h"
#include "run/schedule/plan.h"
#include "run/schedule/worker.h"
#include "support/scratch.h"

namespace opvet {
namespace {

using testing::Each;
using testing::ElementsAre;

RunSettings on_devices(std::vector<std::string> devices) {
  return {.devices = std::move(devices), .workers_per_device = 2};
}

TEST(Workers, ADeviceThatWillNotOpenLosesItsCasesToTheOthers) {
  std::vector<std::string> ran_on(200);
  const auto work = [&](Worker& worker, std::size_t item) {
    if (worker.workspace.device == "cuda:1") throw DeviceUnavailable("no such card");
    ran_on[item] += worker.workspace.device;
  };
  run_on_workers(on_devices({"cuda:0", "cuda:1"}), ran_on.size(), work, {{5, "cuda:1"}});
  EXPECT_THAT(ran_on, Each("cuda:0"));
  EXPECT_THAT([&] { run_on_workers(on_devices({"cuda:1"}), 5, work); },
              FailsWith("no device is left to run on: no such card"));
}

TEST(Workers, APinnedCaseRunsOnItsDevice) {
  std::vector<std::string> ran_on(50);
  std::map<std::size_t, std::string> pinned;
  for (std::size_t item = 0; item < ran_on.size(); ++item) pinned[item] = "npu:1";
  run_on_workers(
      on_devices({"npu:0", "npu:1"}), ran_on.size(),
      [&](Worker& worker, std::size_t item) { ran_on[item] += worker.workspace.device; }, pinned);
  EXPECT_THAT(ran_on, Each("npu:1"));
}

TEST(Workers, TheirThreadsTogetherFitTheCores) {
  for (int jobs = 1; jobs <= core_count(); ++jobs) {
    run_on_workers({.jobs = jobs}, jobs, [&](Worker& worker, std::size_t) {
      EXPECT_LE(jobs * worker.workspace.threads, core_count());
    });
  }
}

TEST(MemoryBudget, LargeCasesNeverRunTogetherPastTheLimit) {
  MemoryBudget budget(100);
  std::atomic<int> held = 0;
  parallel_for(200, 4, [&](std::size_t item) {
    const int bytes = item % 3 == 0 ? 70 : 20;
    const MemoryBudget::Share share = budget.take(bytes);
    EXPECT_LE(held += bytes, 100);
    std::this_thread::yield();
    held -= bytes;
  });
  // A probe's second case, inside the first, must not wait for it.
  const MemoryBudget::Share outer = budget.take(90);
  EXPECT_NE(budget.take(90), nullptr);
}

TEST(Timing, OnlyASlowdownBeyondTheNoiseCounts) {
  const Timing steady = summarize({99, 100, 100, 101, 5000});
  EXPECT_EQ(steady.median_us, 100);
  EXPECT_TRUE(slower(summarize({129, 130, 131}), steady));
  EXPECT_FALSE(slower(summarize({104, 105, 106}), steady));
  EXPECT_FALSE(slower(summarize({60, 100, 130, 160, 200}), steady));
}

class PlanTest : public testing::Test {
 protected:
  Plan plan(const Selection& selection) const { return {{table_}, {}, selection}; }

  std::vector<std::string> names(const Selection& selection) const {
    const Plan made = plan(selection);
    std::vector<std::string> all(made.size());
    for (std::size_t item = 0; item < all.size(); ++item) all[item] = made.load(item).name;
    return all;
  }

 private:
  Scratch scratch_;
  std::string table_ = scratch_.write(
      "cases.csv",
      R"csv(testcase_name,api_name,tensor_view_shapes,tensor_dtypes,is_enabled,priority,soc_series
a*,torch.abs,"((1000000,),)","('float32',)",,0,
ab,torch.abs,"((500000,),)","('float32',)",,1,Ascend910B
off,torch.abs,"((8,),)","('float32',)",FALSE,1,
neg,torch.neg,"((500000,),)","('float32',)",,2,"('-Ascend910B',)"
)csv");
};

TEST_F(PlanTest, FiltersChooseAndOrderRows) {
  EXPECT_THAT(names({}), ElementsAre("a*", "ab", "neg"));
  EXPECT_THAT(names({.patterns = {"a*"}}), ElementsAre("a*"));
  EXPECT_THAT(names({.patterns = {"*.abs"}}), ElementsAre("a*", "ab"));
  EXPECT_THAT(names({.names = {"neg", "ab"}}), ElementsAre("neg", "ab"));
  EXPECT_THAT(names({.rows = NumberList("3,0-2,^1")}), ElementsAre("neg", "a*"));
  EXPECT_THAT(names({.excluded_ops = {"torch.abs"}}), ElementsAre("neg"));
  EXPECT_THAT(names({.priorities = NumberList("1-")}), ElementsAre("ab", "neg"));
  EXPECT_THAT(names({.soc = "Ascend910B2"}), ElementsAre("a*", "ab"));
  EXPECT_THAT(names({.soc = "Ascend950"}), ElementsAre("a*", "neg"));
  EXPECT_EQ(names({.sample = 2}).size(), 2U);
  EXPECT_THAT([&] { names({.names = {"off"}}); }, FailsWith("none of the 4 cases"));
}

TEST_F(PlanTest, ShardsAreBalancedBySize) {
  EXPECT_THAT(plan({}).shards(2), ElementsAre(ElementsAre(0), ElementsAre(1, 2)));
}

}  // namespace
}  // namespace opvet
