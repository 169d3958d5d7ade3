#include "explore/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "explore/advice.h"
#include "run/probes/probes.h"
#include "targets/python/python_target.h"

namespace opvet {
namespace {

bool raised_on_purpose(const Attempt& attempt) {
  const auto found = attempt.record.details.find(kExceptionDetail);
  return attempt.raised() && found != attempt.record.details.end() && found->second == kDeliberateException;
}

bool declines_size(const Attempt& attempt) { return attempt.refused() && raised_on_purpose(attempt); }

// The first axis of the first input, or the first size that `inputs=` takes.
bool is_batch(const Family& family, std::size_t size) {
  return std::ranges::any_of(family.sizes[size].places, [&](const SizePlace& place) {
    return place.attribute.empty() ? place.tensor == 0 && place.position == 0 : size == 0;
  });
}

}  // namespace

void Limits::keep_within(Point& point, Attempt& attempt) {
  for (std::size_t i = 0; i < point.sizes.size() && declines_size(attempt); ++i)
    lower_size(i, point, attempt);
  if (!raised_on_purpose(attempt) || probe_of(attempt.step()) != "layout") return;
  note("some layouts", attempt);
  family_.row.contract.refuses_layouts = true;
  attempt = laboratory_.run(point, attempt.c.name);
}

// Powers of two tell an upper limit from a size that merely does not divide.
void Limits::lower_size(std::size_t index, Point& point, Attempt& attempt) {
  const FreeSize& size = family_.sizes[index];
  if (point.sizes[index] <= size.stated) return;
  Point other = point;
  std::int64_t& power = other.sizes[index];
  power = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(power)));
  if (power != point.sizes[index] && !declines_size(laboratory_.run(other))) return;
  for (power /= 2; power >= std::max<std::int64_t>(size.stated, 1); power /= 2) {
    Attempt lower = laboratory_.run(other, attempt.c.name);
    if (declines_size(lower)) continue;
    if (lower.rejected()) return;
    note(fmt::format("sizes of {} past {}", place_name(family_.row, size.places.at(0)), power), attempt);
    point = other;
    attempt = std::move(lower);
    return;
  }
}

bool Limits::declines_as_empty(const Point& point, const Attempt& attempt) {
  if (!attempt.refused() || !attempt.record.details.contains(kExceptionDetail)) return false;
  for (std::size_t i = 0; i < point.sizes.size(); ++i) {
    if (point.sizes[i] != 0 || family_.sizes[i].stated == 0) continue;
    if (is_batch(family_, i) && !raised_on_purpose(attempt)) continue;
    note(
        fmt::format("inputs that are empty along {}", place_name(family_.row, family_.sizes[i].places.at(0))),
        attempt);
    return true;
  }
  return false;
}

void Limits::note(const std::string& subject, const Attempt& refusal) {
  const std::string& message = refusal.record.findings.at(0).message;
  const std::string reason = message.substr(0, message.find('\n'));
  untold_.try_emplace(
      subject, fmt::format("{} were not explored, since the operator declines them: {}", subject, reason));
}

void Limits::add_warnings(Record& record) {
  for (auto& [subject, warning] : untold_) {
    if (!warning.empty()) record.warnings.push_back(std::exchange(warning, {}));
  }
}

}  // namespace opvet
