#include "explore/survey.h"

#include <fmt/format.h>

#include <algorithm>

#include "explore/example/oracle.h"
#include "explore/example/sentinels.h"

namespace opvet {
namespace {

constexpr const char* kNanStep = "special:nan_rows";
// Past two tiles of 64, so that a run can cover a whole one.
constexpr std::int64_t kRoomyMaskSize = 131;
constexpr double kMostRoomyWork = 1 << 19;

Oracle oracle_at(const Laboratory& laboratory, const Point& point) {
  return {laboratory.worker, laboratory.family.make_case(point)};
}

// The reference runs in float64, so it has to be asked about other dtypes apart. NaN at an edge says as much
// as an exception does. Empty when it takes the point, or treats the usual one no better.
std::string objection(const Laboratory& laboratory, Aspect aspect, const Point& point) {
  const Family& family = laboratory.family;
  const auto ask = [&](const Point& at) -> std::string {
    if (aspect == Aspect::dtypes) return oracle_at(laboratory, at).objection_to_dtypes();
    const std::optional<Tensors> answer = oracle_at(laboratory, at).answer();
    return answer && !all_finite(*answer) ? "the reference gives NaN or infinity" : "";
  };
  if (aspect != Aspect::edges && (aspect != Aspect::dtypes || !family.row.traits().names_python)) return {};
  const std::string reason = ask(point);
  return reason.empty() || !ask(family.usual_point()).empty() ? "" : reason;
}

// The mask's last two axes are long, and every other is short.
std::optional<Point> roomy(const Family& family, Point point, std::size_t mask) {
  const auto is_of_mask = [&](const SizePlace& place) {
    return place.attribute.empty() && place.tensor == mask &&
           place.position + 2 >= std::ssize(family.row.tensors[mask].shape);
  };
  for (std::size_t i = 0; i < point.sizes.size(); ++i) {
    if (std::ranges::any_of(family.sizes[i].places, is_of_mask))
      point.sizes[i] = std::max(point.sizes[i], kRoomyMaskSize);
  }
  for (std::size_t i = 0; i < point.sizes.size() && family.work(point) > kMostRoomyWork; ++i) {
    if (std::ranges::none_of(family.sizes[i].places, is_of_mask))
      point.sizes[i] = std::min<std::int64_t>(point.sizes[i], 2);
  }
  return point.sizes == family.usual_point().sizes ? std::nullopt : std::optional(point);
}

bool is_working_broadcast(const Option& option) { return option.is_broadcast && option.usable; }

// One knob's part of a survey.
class KnobSurvey {
 public:
  KnobSurvey(OptionSurvey& survey, std::size_t index)
      : survey_(survey), index_(index), knob_(survey.family.knobs[index]) {}

  void run() {
    for (std::size_t chosen = 1; chosen < knob_.options.size() && !survey_.is_over(); ++chosen)
      try_option(chosen);
    settle_broadcasts();
    settle_mixed_dtypes();
    for (auto& [point, attempt] : doubtful_) {
      if (!survey_.is_over()) survey_.fail(point, std::move(attempt));
    }
  }

 private:
  void settle_broadcasts() {
    if (knob_.aspect != Aspect::broadcasts || doubtful_.empty()) return;
    const auto right = std::ranges::count_if(knob_.options, is_working_broadcast);
    if (right >= (survey_.broadcasting == Broadcasting::customary ? 1 : std::ssize(doubtful_))) return;
    for (Option& option : knob_.options) option.usable &= !option.is_broadcast;
    const std::string& first = knob_.options[doubtful_[0].first.options[index_]].text;
    survey_.declined.insert(survey_.declined.begin(),
                            fmt::format("broadcasting (it raises nothing, but is wrong, as with {})", first));
    doubtful_.clear();
  }

  // Where the result merely has one operand's dtype, the other order looks like promotion by chance.
  void settle_mixed_dtypes() {
    if (!declines_mixing_) return;
    for (Option& option : knob_.options) option.usable &= !option.foreign;
    doubtful_.clear();
  }

  bool offers_broadcasting() const {
    return survey_.broadcasting == Broadcasting::required ||
           std::ranges::any_of(survey_.family.knobs, [](const Knob& knob) {
             return std::ranges::any_of(knob.options, is_working_broadcast);
           });
  }

  void decline(const Option& option, const std::string& reason) {
    survey_.declined.push_back(fmt::format("{} ({})", option.text, reason));
  }

  // The option keeps the reading whose attempt is returned.
  Attempt run_either_reading(Option& option, const Point& point) const {
    Attempt first = survey_.laboratory.run(point, survey_.next_name());
    if (!option.otherwise || !(first.rejected() || first.failed())) return first;
    std::swap(option.apply, option.otherwise);
    Attempt second = survey_.laboratory.run(point, survey_.next_name());
    if (first.rejected() || (first.refused() && !second.rejected()) || second.record.status == Status::pass)
      return second;
    std::swap(option.apply, option.otherwise);
    return first;
  }

  void try_option(std::size_t chosen) {
    Option& option = knob_.options[chosen];
    if (option.declared) return;
    option.usable = false;
    if (option.needs && !knob_.options[*option.needs].usable) return;
    if (option.needs_broadcasting && !offers_broadcasting()) return;
    Point point = survey_.family.usual_point();
    point.options[index_] = chosen;
    if (option.guessed_sentinel &&
        !singles_out_sentinel(survey_.laboratory.worker, survey_.family.make_case(point),
                              *option.guessed_sentinel))
      return;
    if (const std::string reason = objection(survey_.laboratory, knob_.aspect, point); !reason.empty()) {
      if (!option.foreign) decline(option, reason);
      return;
    }
    // A factor of zero is often a shortcut past an operand, or wrongly not one.
    if (option.is_zero && std::ranges::count(survey_.steps, kNanStep) > 0) point.steps = {kNanStep};
    Attempt attempt = run_either_reading(option, point);
    option.usable = !attempt.rejected() && !attempt.failed();
    if (option.usable && option.mask && !option.tentative) try_roomy(point, *option.mask);
    if (attempt.record.status == Status::skip && knob_.aspect == Aspect::dtypes &&
        !attempt.record.reason.empty())
      decline(option, attempt.record.reason);
    if (!attempt.failed()) return;
    const bool has_other_dtype =
        std::ranges::count(attempt.record.findings, FindingKind::dtype, &Finding::kind) > 0;
    if (attempt.refused() || option.tentative || (option.foreign && has_other_dtype)) {
      declines_mixing_ |= option.foreign;
      decline(option, attempt.record.findings[0].message);
    } else if (option.foreign || (option.is_broadcast && survey_.broadcasting != Broadcasting::required)) {
      doubtful_.emplace_back(point, std::move(attempt));
    } else {
      survey_.fail(point, std::move(attempt));
    }
  }

  void try_roomy(const Point& usual, std::size_t mask) {
    const std::optional<Point> point = roomy(survey_.family, usual, mask);
    if (!point) return;
    Attempt attempt = survey_.laboratory.run(*point, survey_.next_name());
    if (attempt.failed() && !attempt.refused()) survey_.fail(*point, std::move(attempt));
  }

  OptionSurvey& survey_;
  std::size_t index_;
  Knob& knob_;
  std::vector<std::pair<Point, Attempt>> doubtful_;  // Failures, if the knob's other options show an offer.
  bool declines_mixing_ = false;
};

}  // namespace

void OptionSurvey::run() {
  for (std::size_t i = 0; i < family.knobs.size(); ++i) KnobSurvey(*this, i).run();
}

}  // namespace opvet
