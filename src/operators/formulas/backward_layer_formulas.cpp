// The operators that autograd calls for norms, convolutions and attention. Each gives three gradients.
#include <algorithm>
#include <array>
#include <cmath>

#include "operators/formulas/formula.h"

namespace opvet::formulas {
namespace {

using std::int64_t;

// The input is seen as [samples, channels, plane]. A group is normalised together: some channels of one
// sample, or for a batch norm one channel of all samples.
struct NormBackward {
  RealView gradient;
  RealView input;
  RealView weight;
  RealView mean;
  RealView spread;  // The inverse deviation, or with `epsilon` the running variance.
  int64_t channels = 0;
  int64_t plane = 1;
  int64_t group_channels = 1;
  bool across_samples = false;
  std::optional<double> epsilon = {};

  int64_t samples() const { return input.size() / channels / plane; }
  int64_t group_size() const { return across_samples ? samples() * plane : group_channels * plane; }
  int64_t group_of(int64_t flat) const {
    return across_samples ? flat / plane % channels : flat / group_size();
  }
  int64_t in_channel(int64_t channel, int64_t index) const {
    return (index / plane * channels + channel) * plane + index % plane;
  }
  int64_t in_group(int64_t group, int64_t index) const {
    return across_samples ? in_channel(group, index) : group * group_size() + index;
  }
  double inverse(int64_t group) const {
    return epsilon ? 1 / std::sqrt(spread[group] + *epsilon) : spread[group];
  }
  double unit(int64_t flat) const { return (input[flat] - mean[group_of(flat)]) * inverse(group_of(flat)); }
  double weighted(int64_t flat) const {
    return gradient[flat] * (weight ? weight[flat / plane % channels] : 1);
  }
};

Formula norm_input_backward(const NormBackward& norm) {
  auto sums_of = cached([=](int64_t group) {
    std::array<Sum, 2> sums;
    // Running statistics do not depend on the input.
    for (int64_t index = 0; !norm.epsilon && index < norm.group_size(); ++index) {
      const int64_t at = norm.in_group(group, index);
      const double share = norm.weighted(at) / static_cast<double>(norm.group_size());
      sums[0].add(share);
      sums[1].add(share * norm.unit(at));
    }
    return std::array{sums[0].plus(0), sums[1].plus(0)};
  });
  return {[=](int64_t flat) mutable {
            const int64_t group = norm.group_of(flat);
            const auto [mean, projection] = sums_of(group);
            const double inverse = norm.inverse(group);
            const double offset = 1 + std::abs(norm.mean[group]) * inverse;
            const double common =
                std::abs(mean.value) + mean.sensitivity + std::abs(projection.value) + projection.sensitivity;
            const double size =
                inverse * (std::abs(norm.weighted(flat)) + common * (offset + std::abs(norm.unit(flat))));
            return Prediction{
                (norm.weighted(flat) - mean.value - norm.unit(flat) * projection.value) * inverse, size,
                4 * size * offset, inverse};
          },
          norm.group_size(), 16 + norm.group_size() / 2, 1};
}

Formula norm_backward(const FormulaRequest& request, const NormBackward& norm) {
  if (!norm.input || !norm.gradient || norm.gradient.shape() != norm.input.shape() || norm.channels <= 0 ||
      norm.plane <= 0 || norm.input.size() % (norm.channels * norm.plane) != 0)
    return {};
  const int64_t groups = norm.input.size() / norm.group_size();
  if (norm.mean.size() != groups || norm.spread.size() != groups ||
      groups * norm.group_size() != norm.input.size() || (norm.weight && norm.weight.size() != norm.channels))
    return {};
  if (request.output == 0) return request.shape == norm.input.shape() ? norm_input_backward(norm) : Formula{};
  if (element_count(request.shape) != norm.channels) return {};
  const int64_t terms = norm.samples() * norm.plane;
  return {
      [=, of_weight = request.output == 1](int64_t channel) {
        Sum sum;
        SumInPlace rounded;
        Sum offsets;  // A kernel may take the mean off only after summing.
        for (int64_t index = 0; index < terms; ++index) {
          const int64_t at = norm.in_channel(channel, index);
          const double term = norm.gradient[at] * (of_weight ? norm.unit(at) : 1);
          norm.plane == 1 ? rounded.add(term) : sum.add(term);
          if (of_weight)
            offsets.add(norm.gradient[at] * norm.mean[norm.group_of(at)] * norm.inverse(norm.group_of(at)));
        }
        // PyTorch's layer norm adds each row to its output.
        Prediction prediction = norm.plane == 1 ? rounded.result() : sum.plus(0);
        prediction.sensitivity += offsets.plus(0).sensitivity;
        prediction.magnitude += offsets.plus(0).magnitude;
        return prediction;
      },
      terms, 4 * terms, 1};
}

Formula layer_norm_backward(const FormulaRequest& request) {
  const Operands& call = request.forward;
  NormBackward norm{call.get(0, ""), call.get(1, ""), call.get(5, ""), call.get(3, ""), call.get(4, "")};
  if (norm.mean) norm.channels = norm.group_channels = norm.input.size() / norm.mean.size();
  return norm_backward(request, norm);
}

Formula group_norm_backward(const FormulaRequest& request) {
  const Operands& call = request.forward;
  NormBackward norm{call.get(0, ""), call.get(1, ""), call.get(4, ""), call.get(2, ""), call.get(3, "")};
  norm.channels = call.integers(6, "", {0})[0];
  norm.plane = call.integers(7, "", {0})[0];
  norm.group_channels =
      std::max<int64_t>(1, norm.channels / std::max<int64_t>(1, call.integers(8, "", {1})[0]));
  return norm_backward(request, norm);
}

Formula batch_norm_backward(const FormulaRequest& request) {
  const Operands& call = request.forward;
  const bool training = call.number(7, "", 1) != 0;
  NormBackward norm{call.get(0, ""), call.get(1, ""), call.get(2, ""), call.get(training ? 5 : 3, ""),
                    call.get(training ? 6 : 4, "")};
  const Rows channels = rows_along(norm.input, 1, 1);
  norm.channels = channels.length;
  norm.plane = channels.inner;
  norm.across_samples = true;
  if (!training) norm.epsilon = call.number(8, "", 0);
  return norm_backward(request, norm);
}

// One or two spatial axes, and not transposed.
class ConvolutionBackward {
 public:
  explicit ConvolutionBackward(const Operands& call)
      : gradient_(call.get(0, "")), input_(call.get(1, "")), weight_(call.get(2, "")) {
    const int64_t rank = input_.rank();
    if (!gradient_ || !input_ || !weight_ || rank < 3 || rank > 4 || weight_.rank() != rank ||
        gradient_.rank() != rank || call.number(7, "", 0) != 0)
      return;
    const auto axis = [&](int64_t number) {
      const auto setting = [&](int position) {
        const Shape values = call.integers(position, "", {0});
        return values[std::min<std::size_t>(number - 2, values.size() - 1)];
      };
      return Axis{input_.dim(number),  gradient_.dim(number),
                  weight_.dim(number), std::max<int64_t>(1, setting(4)),
                  setting(5),          setting(6)};
    };
    if (rank == 4) down_ = axis(2);
    across_ = axis(rank - 1);
    const int64_t groups = input_.dim(1) / weight_.dim(1);
    if (groups * weight_.dim(1) == input_.dim(1) && weight_.dim(0) % groups == 0 &&
        gradient_.dim(0) == input_.dim(0) && gradient_.dim(1) == weight_.dim(0))
      group_filters_ = weight_.dim(0) / groups;
  }

  Formula formula(int output, const Shape& shape) const {
    if (group_filters_ == 0) return {};
    const int64_t positions = gradient_.size() / weight_.dim(0);
    const int64_t taps = group_filters_ * down_.kernel * across_.kernel;
    if (output == 0 && shape == input_.shape())
      return {[*this](int64_t flat) { return of_input(flat); }, taps, 4 * taps};
    if (output == 1 && shape == weight_.shape())
      return {[*this](int64_t flat) { return of_weight(flat); }, positions, 4 * positions};
    if (output == 2 && shape == Shape{weight_.dim(0)})
      return {[*this](int64_t flat) { return of_bias(flat); }, positions, positions};
    return {};
  }

 private:
  int64_t plane() const { return down_.output * across_.output; }

  // Kernels round the share of each tap, or of each sample, and then each partial sum of those.
  static Prediction in_parts(const SumInPlace& parts, const Sum& terms) {
    const Prediction sum = parts.result();
    const double of_terms = terms.plus(0).sensitivity;
    return {sum.value, 0.8 * sum.sensitivity + of_terms / 4, sum.sensitivity + of_terms};
  }

  Prediction of_input(int64_t flat) const {
    const int64_t taps = down_.kernel * across_.kernel;
    const int64_t depth = weight_.dim(1);
    const int64_t channel = flat / across_.input / down_.input % input_.dim(1);
    const int64_t sample = flat / across_.input / down_.input / input_.dim(1);
    const int64_t first = channel / depth * group_filters_;
    SumInPlace parts;
    Sum terms;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t y = down_.over(flat / across_.input % down_.input, tap / across_.kernel);
      const int64_t x = across_.over(flat % across_.input, tap % across_.kernel);
      if (y < 0 || x < 0) continue;
      const double before = terms.plus(0).value;
      for (int64_t filter = first; filter < first + group_filters_; ++filter) {
        terms.add(gradient_[(sample * weight_.dim(0) + filter) * plane() + y * across_.output + x] *
                  weight_[(filter * depth + channel % depth) * taps + tap]);
      }
      parts.add(terms.plus(0).value - before);
    }
    return in_parts(parts, terms);
  }

  Prediction of_weight(int64_t flat) const {
    const int64_t depth = weight_.dim(1);
    const int64_t kernel = flat / across_.kernel / down_.kernel;
    const int64_t filter = kernel / depth;
    const int64_t channel = filter / group_filters_ * depth + kernel % depth;
    SumInPlace parts;
    Sum terms;
    for (int64_t sample = 0; sample < input_.dim(0); ++sample) {
      const double before = terms.plus(0).value;
      for (int64_t at = 0; at < plane(); ++at) {
        const int64_t y = down_.under(at / across_.output, flat / across_.kernel % down_.kernel);
        const int64_t x = across_.under(at % across_.output, flat % across_.kernel);
        if (y < 0 || x < 0) continue;
        terms.add(gradient_[(sample * weight_.dim(0) + filter) * plane() + at] *
                  input_[((sample * input_.dim(1) + channel) * down_.input + y) * across_.input + x]);
      }
      parts.add(terms.plus(0).value - before);
    }
    return in_parts(parts, terms);
  }

  Prediction of_bias(int64_t filter) const {
    Sum sum;
    for (int64_t at = 0; at < input_.dim(0) * plane(); ++at)
      sum.add(gradient_[(at / plane() * weight_.dim(0) + filter) * plane() + at % plane()]);
    return sum.plus(0);
  }

  RealView gradient_;
  RealView input_;
  RealView weight_;
  Axis down_;
  Axis across_;
  int64_t group_filters_ = 0;  // 0 where the arguments do not fit.
};

// Of [batch, heads, tokens, width] tensors, from the output and the log of each row's sum that were saved.
class AttentionBackward {
 public:
  explicit AttentionBackward(const Operands& call)
      : gradient_(call.get(0, "")),
        query_(call.get(1, "")),
        key_(call.get(2, "")),
        value_(call.get(3, "")),
        output_(call.get(4, "")),
        log_sum_(call.get(5, "")),
        mask_(call.get(-1, "attn_mask")),
        causal_(call.number(7, "is_causal", 0) != 0),
        scale_(call.number(-1, "scale", 0)) {}

  Formula formula(int output, const Shape& shape) const {
    if (!query_ || query_.rank() != 4 || !key_ || key_.rank() != 4 || !value_ ||
        value_.shape() != key_.shape() || !gradient_ || gradient_.shape() != query_.shape() || !output_ ||
        output_.shape() != query_.shape() || key_.dim(0) != query_.dim(0) || key_.dim(3) != query_.dim(3) ||
        query_.dim(1) % key_.dim(1) != 0 || log_sum_.size() * query_.dim(3) != query_.size() ||
        shape != (output == 0 ? query_ : key_).shape())
      return {};
    const Broadcast in_mask(mask_.shape(), {query_.dim(0), query_.dim(1), query_.dim(2), key_.dim(2)});
    if (!in_mask.fits()) return {};
    const int64_t width = query_.dim(3);
    const int64_t terms = output == 0 ? key_.dim(2) : rows_per_head();
    auto links_of = cached([*this, output, in_mask](int64_t row) { return links(output, row, in_mask); });
    return {[=, other = output == 0   ? key_
                        : output == 1 ? query_
                                      : gradient_](int64_t flat) mutable {
              Sum sum;
              Sum sizes;
              for (const Link& link : links_of(flat / width)) {
                sum.add(link.weight * other[link.row * width + flat % width]);
                sizes.add(link.size * other[link.row * width + flat % width]);
              }
              const double size = sizes.plus(0).sensitivity;
              return Prediction{sum.plus(0).value, size, 4 * size};
            },
            terms + width, terms * (2 + 3 * width / kSampleRun), 1};
  }

 private:
  // What a row of the other side is multiplied by, and how large the terms of that are.
  struct Link {
    int64_t row;
    double weight;
    double size;
  };

  // Several query heads may share one key head.
  int64_t rows_per_head() const { return query_.dim(1) / key_.dim(1) * query_.dim(2); }

  std::vector<Link> links(int output, int64_t own, const Broadcast& in_mask) const {
    const int64_t keys = key_.dim(2);
    const int64_t width = query_.dim(3);
    const double scale = scale_ != 0 ? scale_ : 1 / std::sqrt(static_cast<double>(width));
    std::vector<Link> found;
    for (int64_t index = 0; index < (output == 0 ? keys : rows_per_head()); ++index) {
      const int64_t query = output == 0 ? own : own / keys * rows_per_head() + index;
      const int64_t key = output == 0 ? own / rows_per_head() * keys + index : own;
      if (causal_ && key % keys > query % query_.dim(2)) continue;
      Sum score;
      Sum slope;
      for (int64_t at = 0; at < width; ++at) {
        score.add(query_[query * width + at] * key_[key * width + at] * scale);
        slope.add(gradient_[query * width + at] * value_[key * width + at]);
        slope.add(-gradient_[query * width + at] * output_[query * width + at]);
      }
      const double probability =
          std::exp(score.plus(mask_ ? mask_[in_mask(query * keys + key % keys)] : 0).value - log_sum_[query]);
      const Prediction factor = output == 2 ? Prediction{1} : slope.plus(0);
      const double weight = probability * (output == 2 ? 1 : scale);
      const double steepness = 1 + (std::abs(score.plus(0).value) + score.plus(0).sensitivity) / 4;
      found.push_back({output == 0 ? key : query, weight * factor.value,
                       weight * (std::abs(factor.value) * steepness + factor.sensitivity)});
    }
    return found;
  }

  RealView gradient_;
  RealView query_;
  RealView key_;
  RealView value_;
  RealView output_;
  RealView log_sum_;
  RealView mask_;
  bool causal_;
  double scale_;
};

}  // namespace

Formula backward_layer_formula(const FormulaRequest& request) {
  const std::string_view name = request.operation;
  if (request.gradient || request.output < 0 || request.output > 2) return {};
  if (name == "nativelayernormbackward") return layer_norm_backward(request);
  if (name == "nativegroupnormbackward") return group_norm_backward(request);
  if (name == "nativebatchnormbackward") return batch_norm_backward(request);
  if (name == "convolutionbackward")
    return ConvolutionBackward(request.forward).formula(request.output, request.shape);
  if (name == "scaleddotproductflashattentionforcpubackward")
    return AttentionBackward(request.forward).formula(request.output, request.shape);
  return {};
}

}  // namespace opvet::formulas
