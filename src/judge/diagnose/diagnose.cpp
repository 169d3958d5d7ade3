#include "judge/diagnose/diagnose.h"

#include <algorithm>
#include <cmath>

namespace opvet {
namespace {

constexpr std::size_t kWorstKept = 8;
constexpr std::size_t kSampleSize = 512;
constexpr int kHistogramBuckets = 16;

// Counts the wrong elements and all the elements in each cell of the picture.
class Canvas {
 public:
  explicit Canvas(const Tensor& tensor)
      : width_(tensor.shape.empty() ? 1 : std::max<std::int64_t>(tensor.shape.back(), 1)),
        height_(tensor.elements() / width_),
        rows_(std::min<std::int64_t>(height_, 32)),
        columns_(std::min<std::int64_t>(width_, 64)),
        wrong_(rows_ * columns_) {}

  void mark(std::int64_t flat) {
    ++wrong_[flat / width_ * rows_ / height_ * columns_ + flat % width_ * columns_ / width_];
  }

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
  if (ulps <= 0.5) return 0;
  if (!(ulps < 0x1p14)) return kHistogramBuckets - 1;
  int exponent = 0;
  const bool power_of_two = std::frexp(ulps, &exponent) == 0.5;
  return std::min(exponent + (power_of_two ? 0 : 1), kHistogramBuckets - 1);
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

}  // namespace

Diagnosis diagnose(const PairReader& pairs, const Allowance& allowed, std::optional<Fill> fill) {
  const Tensor& actual = pairs.actual();
  const Grid grid(actual.dtype);
  Diagnosis diagnosis{actual.shape};
  diagnosis.picture.ulp_histogram.resize(kHistogramBuckets);
  Canvas canvas(actual);
  std::vector<bool> wrong(actual.elements());
  std::vector<Offender> worst;
  std::vector<Pair> sample;
  std::vector<double> sample_allowed;
  std::uint64_t lottery = 1;
  pairs.each([&](const Pair& pair) {
    ++diagnosis.picture
          .ulp_histogram[pair.error == 0 ? 0 : histogram_bucket(pair.error / grid.ulp(pair.magnitude))];
    const double limit = allowed(pair);
    if (pair.error <= limit) return;
    ++diagnosis.wrong;
    wrong[pair.flat] = true;
    canvas.mark(pair.flat);
    diagnosis.nonfinite += pair.finite() ? 0 : 1;
    if (fill && holds_fill(actual.dtype, actual.at(pair.flat), *fill)) ++diagnosis.unwritten;
    keep_if_worst(worst, {pair, limit, limit > 0 ? pair.error / limit : pair.error});
    if (sample.size() < kSampleSize) {
      sample.push_back(pair);
      sample_allowed.push_back(limit);
      return;
    }
    // Reservoir sampling keeps the sample spread over all the wrong elements.
    lottery = lottery * 6364136223846793005U + 1442695040888963407U;
    if (const std::size_t slot = (lottery >> 24) % diagnosis.wrong; slot < kSampleSize) {
      sample[slot] = pair;
      sample_allowed[slot] = limit;
    }
  });
  canvas.paint(diagnosis.picture);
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
    diagnosis.symptom = find_symptom(pairs, sample, sample_allowed);
  }
  return diagnosis;
}

}  // namespace opvet
