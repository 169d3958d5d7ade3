#include "judge/diagnose/diagnose.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "judge/measure/sieve.h"

namespace opvet {
namespace {

constexpr std::size_t kWorstKept = 8;
constexpr std::int64_t kSampleSize = 512;

// Counts the wrong elements and all the elements in each cell of the picture.
class Canvas {
 public:
  explicit Canvas(const Tensor& tensor)
      : width_(tensor.shape.empty() ? 1 : std::max<std::int64_t>(tensor.shape.back(), 1)),
        height_(tensor.elements() / width_),
        rows_(std::min<std::int64_t>(height_, 32)),
        columns_(std::min<std::int64_t>(width_, 64)),
        wrong_(rows_ * columns_) {}

  // Counts the marks in [first, end).
  void mark(const Marks& wrong, std::int64_t first, std::int64_t end) {
    std::array<std::int64_t, 65> starts{};
    for (std::int64_t column = 0; column <= columns_; ++column)
      starts[column] = (column * width_ + columns_ - 1) / columns_;
    for (std::int64_t at = wrong.next(first, true, end); at < end;) {
      const std::int64_t row = at / width_;
      std::int64_t* cells = &wrong_[row * rows_ / height_ * columns_];
      for (std::int64_t column = at % width_ * columns_ / width_; column < columns_ && at < end; ++column) {
        const std::int64_t stop = std::min(end, row * width_ + starts[column + 1]);
        cells[column] += wrong.count(std::exchange(at, stop), stop);
      }
      at = wrong.next(at, true, end);
    }
  }

  void add(const Canvas& other) { std::ranges::transform(wrong_, other.wrong_, wrong_.begin(), std::plus()); }

  void paint(ErrorPicture& picture) const {
    picture.rows = static_cast<int>(rows_);
    picture.columns = static_cast<int>(columns_);
    const auto share = [](std::int64_t cell, std::int64_t cells, std::int64_t length) {
      const auto start = [&](std::int64_t index) { return (index * length + cells - 1) / cells; };
      return start(cell + 1) - start(cell);
    };
    for (std::int64_t cell = 0; cell < rows_ * columns_; ++cell) {
      const std::int64_t size =
          share(cell / columns_, rows_, height_) * share(cell % columns_, columns_, width_);
      picture.cells.push_back(static_cast<std::uint8_t>((wrong_[cell] * 255 + size - 1) / size));
    }
  }

 private:
  std::int64_t width_;
  std::int64_t height_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::vector<std::int64_t> wrong_;
};

int histogram_bucket(double ulps) {
  const auto power = static_cast<int>((std::bit_cast<std::uint64_t>(std::max(ulps, 0.5)) - 1) >> 52) - 1021;
  return std::min(power, kHistogramBuckets - 1);
}

struct Offender {
  Pair pair;
  double allowed;
  double excess;
};

void keep_if_worst(std::vector<Offender>& worst, const Offender& offender) {
  if (worst.size() == kWorstKept && !(offender.excess > worst.back().excess)) return;
  const auto place = std::find_if(worst.begin(), worst.end(),
                                  [&](const Offender& kept) { return offender.excess > kept.excess; });
  worst.insert(place, offender);
  if (worst.size() > kWorstKept) worst.pop_back();
}

// What is counted over some of the elements.
struct Tally {
  void add(const Tally& later) {
    wrong += later.wrong;
    nonfinite += later.nonfinite;
    unwritten += later.unwritten;
    std::ranges::transform(histogram, later.histogram, histogram.begin(), std::plus());
    canvas.add(later.canvas);
    for (const Offender& offender : later.worst) keep_if_worst(worst, offender);
  }

  Canvas canvas;
  std::int64_t wrong = 0;
  std::int64_t nonfinite = 0;
  std::int64_t unwritten = 0;
  UlpHistogram histogram{};
  std::vector<Offender> worst;
};

// Also sets the bit of each wrong element.
Tally tally_between(const PairReader& pairs, std::int64_t first, std::int64_t end, const Allowance& allowed,
                    std::optional<Fill> fill, Marks& wrong) {
  const Tensor& actual = pairs.actual();
  const Grid grid(actual.dtype);
  Tally tally{Canvas(actual)};
  const auto rank = [&](const Pair& pair, double limit) {
    keep_if_worst(tally.worst, {pair, limit, limit > 0 ? pair.error / limit : pair.error});
  };
  const auto add_one = [&](const Pair& pair) {
    ++tally.histogram[pair.error == 0 ? 0 : histogram_bucket(pair.error / grid.ulp(pair.magnitude))];
    const double limit = allowed(pair);
    if (pair.error <= limit) return true;
    ++tally.wrong;
    wrong.set(pair.flat);
    tally.nonfinite += pair.finite() ? 0 : 1;
    if (fill && holds_fill(actual.dtype, actual.at(pair.flat), *fill)) ++tally.unwritten;
    rank(pair, limit);
    return true;
  };
  double filled = NAN;
  if (fill && !is_complex(actual.dtype))
    read_values(Tensor::borrow(actual.dtype, {1}, &*fill), 0, 1, &filled);

  Sieve sieve(pairs, allowed);
  for (std::int64_t at = first; at < end; at += Sieve::kLength) {
    const double notable = tally.worst.size() < kWorstKept ? 0 : tally.worst.back().excess;
    const std::int64_t count = sieve.sift(at, end, notable) ? sieve.wrong_count() : -1;
    if (count < 0 || (count > 0 && (notable == 0 || (!std::isnan(filled) && sieve.any_actual_is(filled))))) {
      pairs.all_between(at, std::min(at + Sieve::kLength, end), add_one);
      continue;
    }
    sieve.count_errors(tally.histogram);
    tally.wrong += count;
    for (std::int64_t word = 0; word < std::ssize(sieve.wrong()); ++word) {
      wrong.set_word(at + 64 * word, sieve.wrong()[word]);
      for (std::uint64_t bits = sieve.notable()[word]; bits != 0; bits &= bits - 1) {
        const Pair pair = pairs.at(at + 64 * word + std::countr_zero(bits));
        rank(pair, allowed(pair));
      }
    }
  }
  tally.canvas.mark(wrong, first, end);
  return tally;
}

Tally tally_of(const PairReader& pairs, const Allowance& allowed, std::optional<Fill> fill, Marks& wrong) {
  const Tensor& actual = pairs.actual();
  std::vector<Tally> chunks(chunk_count(actual.elements()), {Canvas(actual)});
  for_each_chunk(actual.elements(), pairs.threads(),
                 [&](std::size_t chunk, std::int64_t first, std::int64_t end) {
                   chunks[chunk] = tally_between(pairs, first, end, allowed, fill, wrong);
                 });
  Tally all{Canvas(actual)};
  for (const Tally& chunk : chunks) all.add(chunk);
  return all;
}

// One wrong element from each of kSampleSize equal shares of them, at a place in it that no period foresees.
std::vector<Pair> sample_of(const PairReader& pairs, const Marks& wrong, std::int64_t count) {
  const std::int64_t size = std::min(count, kSampleSize);
  std::vector<std::int64_t> ranks(size);
  std::uint64_t lottery = 1;
  for (std::int64_t share = 0; share < size; ++share) {
    const std::int64_t first = share * count / size;
    lottery = lottery * 6364136223846793005U + 1442695040888963407U;
    ranks[share] = first + static_cast<std::int64_t>(lottery >> 24) % ((share + 1) * count / size - first);
  }
  std::vector<Pair> sample;
  sample.reserve(size);
  for (const std::int64_t flat : wrong.places_of(ranks)) sample.push_back(pairs.at(flat));
  return sample;
}

}  // namespace

Diagnosis diagnose(const PairReader& pairs, const Allowance& allowed, std::optional<Fill> fill) {
  const Tensor& actual = pairs.actual();
  Marks wrong(actual.elements());
  const Tally tally = tally_of(pairs, allowed, fill, wrong);
  const std::vector<Offender>& worst = tally.worst;
  Diagnosis diagnosis{actual.shape, tally.wrong, tally.nonfinite, tally.unwritten};
  diagnosis.picture.ulp_histogram.assign(tally.histogram.begin(), tally.histogram.end());
  tally.canvas.paint(diagnosis.picture);
  if (diagnosis.wrong == 0) return diagnosis;
  for (const Offender& offender : worst) {
    diagnosis.picture.worst.push_back({unravel(offender.pair.flat, actual.shape), offender.pair.actual,
                                       offender.pair.expected, std::max(offender.allowed, 0.0)});
  }
  diagnosis.worst = worst.front().pair;
  diagnosis.places = find_places(actual.shape, wrong);
  if (diagnosis.unwritten == diagnosis.wrong) {
    diagnosis.symptom = {Symptom::Kind::all_unwritten};
  } else if (16 * diagnosis.unwritten > diagnosis.wrong) {
    diagnosis.symptom = {Symptom::Kind::some_unwritten, static_cast<double>(diagnosis.unwritten)};
  } else {
    const std::vector<Pair> sample = sample_of(pairs, wrong, diagnosis.wrong);
    std::vector<double> sample_allowed(sample.size());
    std::ranges::transform(sample, sample_allowed.begin(), std::cref(allowed));
    diagnosis.symptom = find_symptom(pairs, sample, sample_allowed);
  }
  return diagnosis;
}

}  // namespace opvet
