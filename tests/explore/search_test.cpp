#include <map>
#include <set>

#include "explore/schedule.h"
#include "explore/shrink.h"
#include "run/probes/probes.h"
#include "support/in_process.h"

namespace opvet {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;

// A matrix whose rows and columns are free.
struct Search : InProcess {
  explicit Search(Kernel kernel) : InProcess(std::move(kernel)), laboratory(worker, family, 0) {
    family.row = case_of_shape({8, 64});
    family.sizes = {{.places = {{.position = 0}}, .stated = 8, .usual = 8},
                    {.places = {{.position = 1}}, .stated = 64, .usual = 64}};
  }

  std::vector<Point> scheduled(std::size_t count, std::uint64_t seed, const std::string& dropped = {}) const {
    Schedule schedule(laboratory, probe_steps(parse_probes("all")), seed);
    schedule.drop_step(dropped);
    std::vector<Point> points(count);
    for (Point& point : points) point = schedule.next();
    return points;
  }

  Point shrunk(const Point& failing) const {
    const Attempt failure = laboratory.run(failing);
    EXPECT_TRUE(failure.failed());
    return failure.failed() ? shrink(laboratory, failing, failure, "") : failing;
  }

  Family family;
  Laboratory laboratory;
};

TEST(Schedule, EachAxisMeetsTheTellingSizesWithinAHundredCases) {
  Search search(right_kernel);
  search.family.sizes[1].edges = {777};
  std::set<std::int64_t> rows;
  std::set<std::int64_t> columns;
  for (const Point& point : search.scheduled(100, 0)) {
    rows.insert(point.sizes[0]);
    columns.insert(point.sizes[1]);
    EXPECT_LE(search.family.work(point), 1 << 22);
  }
  EXPECT_THAT(rows, IsSupersetOf({0, 1, 33, 255, 257, 4099, 65537}));
  EXPECT_THAT(columns, IsSupersetOf({0, 1, 33, 255, 257, 777, 4099, 65537}));
}

TEST(Schedule, EveryStepHasItsTurnUnlessItIsDropped) {
  const Search search(right_kernel);
  const std::vector<Point> points = search.scheduled(100, 0, "order");
  std::set<std::string> steps;
  // The first case has every step at once.
  for (const Point& point : std::span(points).subspan(1))
    steps.insert(point.steps.begin(), point.steps.end());
  EXPECT_FALSE(steps.contains("order"));
  EXPECT_EQ(steps.size(), probe_steps(parse_probes("all")).size() - 1);
}

TEST(Schedule, EachKindOfShapeMeetsEveryLayoutAndNonfiniteValues) {
  Search search(right_kernel);
  Knob& ranks = search.family.knobs.emplace_back(Knob{.aspect = Aspect::ranks, .chance = 0.2});
  ranks.options.resize(9);
  std::map<std::size_t, std::set<std::string>> met;
  bool long_meets_layout = false;
  for (const Point& point : search.scheduled(60, 0)) {
    met[point.options[0]].insert(point.steps.begin(), point.steps.end());
    long_meets_layout |=
        point.sizes == Shape{65537, 2} && std::ranges::count(point.steps, "layout:transposed") > 0;
  }
  for (std::size_t option = 1; option < ranks.options.size(); ++option) {
    EXPECT_THAT(met[option], IsSupersetOf(probe_steps({"layout"})));
    EXPECT_THAT(met[option], testing::Contains(testing::ContainsRegex("nan|inf|masked")));
  }
  EXPECT_TRUE(long_meets_layout);
}

TEST(Schedule, NoSizeIsZeroWhereEmptyCasesAreLeftOut) {
  Search search(right_kernel);
  search.family.may_be_empty = false;
  for (const Point& point : search.scheduled(300, 0)) EXPECT_EQ(std::ranges::count(point.sizes, 0), 0);
}

TEST(Schedule, TheSeedDecidesTheCases) {
  const Search search(right_kernel);
  const auto sizes = [&](std::uint64_t seed) {
    std::vector<Shape> all;
    for (const Point& point : search.scheduled(50, seed)) all.push_back(point.sizes);
    return all;
  };
  EXPECT_EQ(sizes(7), sizes(7));
  EXPECT_NE(sizes(7), sizes(8));
}

TEST(Shrink, FindsTheFirstSizeOfAFaultThatComesAndGoes) {
  const Search search(wrong_where([](const Shape& shape) { return shape[1] > 32 && shape[1] % 32 == 5; }));
  EXPECT_THAT(search.shrunk({.sizes = {19, 1029}}).sizes, ElementsAre(1, 37));
}

TEST(Shrink, BisectsToALargeThreshold) {
  const Search search(wrong_where([](const Shape& shape) { return shape[0] >= 3 && shape[1] > 5000; }));
  EXPECT_THAT(search.shrunk({.sizes = {4, 9001}}).sizes, ElementsAre(3, 5001));
}

TEST(Shrink, DropsAProbeOnlyWhereTheFaultShowsWithoutIt) {
  const Search plain(wrong_where([](const Shape& shape) { return shape[1] > 2; }));
  EXPECT_THAT(plain.shrunk({.sizes = {4, 9}, .steps = {"layout:transposed"}}).steps, IsEmpty());

  const Search strided([](const Tensor& x, const Tensor& y) {
    for (std::int64_t i = 0; i < x.elements(); ++i) element(y, i) = rectified(x.as<float>()[i]);
  });
  EXPECT_THAT(strided.shrunk({.sizes = {4, 9}, .steps = {"layout:transposed"}}).steps,
              ElementsAre("layout:transposed"));
}

TEST(Shrink, KeepsToTheFaultThatItStartedFrom) {
  const Kernel wrong_when_long = wrong_where([](const Shape& shape) { return shape[1] >= 50; });
  const Search search([&](const Tensor& x, const Tensor& y) {
    if (x.shape[1] >= 10) wrong_when_long(x, y);
  });
  EXPECT_THAT(search.shrunk({.sizes = {2, 90}}).sizes, ElementsAre(1, 50));
}

}  // namespace
}  // namespace opvet
