#include "judge/diagnose/diagnose.h"

#include "trials.h"

namespace opvet {
namespace {

// The actual value at (row, column), given the expected ones.
using Fault =
    std::function<double(const Values& expected, std::int64_t row, std::int64_t column, double right)>;

Diagnosis diagnosed(std::int64_t rows, std::int64_t columns, const Fault& fault) {
  const Values expected = uniform(rows * columns, -2, 2);
  Values actual = expected;
  for (std::int64_t flat = 0; flat < rows * columns; ++flat) {
    actual[flat] = fault(expected, flat / columns, flat % columns, expected[flat]);
  }
  return diagnose(PairReader(tensor_of(DType::float32, actual, {rows, columns}),
                             tensor_of(DType::float64, expected, {rows, columns})),
                  [](const Pair& pair) { return 1e-6 * pair.magnitude; });
}

// Wrong where `place` holds, in no particular way.
Fault at(const std::function<bool(std::int64_t row, std::int64_t column)>& place) {
  return [=](const Values&, std::int64_t row, std::int64_t column, double right) {
    return place(row, column) ? right + std::sin(1e4 * right) : right;
  };
}

Fault everywhere(const std::function<double(double)>& function) {
  return [=](const Values&, std::int64_t, std::int64_t, double right) { return function(right); };
}

TEST(Diagnose, NamesThePattern) {
  using Index = std::int64_t;
  const std::pair<Fault, std::string> faults[] = {
      {at([](Index, Index column) { return column >= 48; }), "the last 3 of every 51 elements along axis 1"},
      {at([](Index, Index column) { return column == 0; }), "the first 1 of every 51 elements along axis 1"},
      {at([](Index, Index column) { return column % 16 >= 14; }),
       "the last 2 of every 16 elements along axis 1"},
      {at([](Index row, Index) { return row == 7; }), "only row 7 of 24 along axis 0"},
      {at([](Index row, Index) { return row / 6 == 2; }),
       "only indices 12 to 17 of every 24 elements along axis 0 (block 3 of 4, as if one core's share)"},
      {at([](Index row, Index column) { return row * 51 + column >= 1152; }),
       "the last 72 of 1224 elements in row-major order"},
      {at([](Index row, Index column) { return row % 23 == 0 || column % 50 == 0; }),
       "only the border, 1 deep, of the last two axes"},
      {everywhere([](double right) { return right * 0.5; }),
       "a constant factor: they are 0.5 times the expected values"},
      {everywhere([](double right) { return -right; }), "they have the wrong sign"},
      {everywhere([](double right) { return right + 0.25; }), "a constant offset: they are off by +0.25"},
      {everywhere([](double right) { return std::trunc(right * 64) / 64; }), "all err toward zero"},
      {everywhere([](double) { return 0; }), "all are zero"},
      {everywhere([](double) { return NAN; }), "all are NaN"},
      {[](const Values& all, Index row, Index column, double) { return all[row * 51 + (column + 2) % 51]; },
       "shifted along axis 1: index i holds what belongs at i + 2"},
      {[](const Values& all, Index row, Index column, double) { return all[column * 24 + row]; },
       "transposed: axes 0 and 1 are swapped"},
  };
  for (const auto& [fault, words] : faults) EXPECT_EQ(pattern_text(diagnosed(24, 51, fault)), words);
}

TEST(Diagnose, SaysNothingOfScatteredErrors) {
  int named = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Values draws = uniform(24 * 51, 0, 1, seed);
    const double share = std::pow(0.002, static_cast<double>(seed % 10) / 9);
    const auto scattered = [&](std::int64_t row, std::int64_t column) {
      return draws[row * 51 + column] < share;
    };
    named += pattern_text(diagnosed(24, 51, at(scattered))).empty() ? 0 : 1;
  }
  EXPECT_LE(named, 2);
}

TEST(Diagnose, SaysTheSameOnAnyNumberOfThreads) {
  constexpr std::int64_t kRows = 1100;
  constexpr std::int64_t kColumns = 1001;
  Values values = uniform(kRows * kColumns, 1, 2);
  const Tensor expected = tensor_of(DType::float64, values, {kRows, kColumns});
  for (std::int64_t row = 0; row < kRows; ++row) values[row * kColumns + kColumns - 1] *= 3;
  const Tensor actual = tensor_of(DType::float32, values, {kRows, kColumns});
  const Allowance allowed = [](const Pair& pair) { return 1e-6 * pair.magnitude; };
  const PairReader alone(actual, expected);
  const PairReader shared(actual, expected, /*imitate_overflow=*/true, 3);
  const Diagnosis diagnosis = diagnose(shared, allowed);
  EXPECT_EQ(pattern_text(diagnosis),
            "the last 1 of every 1001 elements along axis 1; a constant factor: they are 3 times the "
            "expected values");
  EXPECT_EQ(summary(diagnosis, shared), summary(diagnose(alone, allowed), alone));
  EXPECT_EQ(shared.count_beyond(allowed), kRows);
  EXPECT_FALSE(shared.all_within([](const Pair& pair) { return pair.flat + 1 < kRows * kColumns ? 9 : 0; }));
  EXPECT_TRUE(shared.all_within([](const Pair&) { return 9; }));
}

TEST(Marks, FindWhatWasSet) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto size = static_cast<std::int64_t>(4 * seed);
    const Values draws = uniform(size, 0, 1, seed);
    Marks marks(size);
    std::vector<std::int64_t> set;
    std::vector<std::int64_t> ranks;
    for (std::int64_t place = 0; place < size; ++place) {
      if (draws[place] > std::pow(0.2, static_cast<double>(seed % 4))) continue;
      marks.set(place);
      ranks.push_back(std::ssize(set));
      set.push_back(place);
    }
    std::vector<std::int64_t> in_runs;
    marks.all_runs([&](std::int64_t first, std::int64_t end) {
      EXPECT_TRUE(end == size || !marks.has(end));
      while (first < end) in_runs.push_back(first++);
      return true;
    });
    EXPECT_EQ(in_runs, set);
    EXPECT_EQ(marks.places_of(ranks), set);
    EXPECT_EQ(marks.count(), std::ssize(set));
  }
}

TEST(Diagnose, DrawsWhereTheErrorsLie) {
  const Diagnosis diagnosis =
      diagnosed(64, 256, [](const Values&, std::int64_t row, std::int64_t column, double right) {
        return column >= 252 ? right * 2 : row == 0 && column == 0 ? 1000 * right : right;
      });
  const ErrorPicture& picture = diagnosis.picture;
  EXPECT_EQ(diagnosis.wrong, 257);
  ASSERT_EQ(picture.rows * picture.columns, 32 * 64);
  EXPECT_EQ(picture.cells[0], 32);
  EXPECT_EQ(picture.cells[1], 0);
  EXPECT_EQ(picture.cells.back(), 255);
  EXPECT_EQ(picture.ulp_histogram.front(), 64 * 256 - 257);
  EXPECT_EQ(picture.ulp_histogram.back(), 257);
  EXPECT_EQ(picture.worst.front().index, (Shape{0, 0}));
}

}  // namespace
}  // namespace opvet
