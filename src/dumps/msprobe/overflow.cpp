// `opvet compare DUMP`: the first NaN or infinity of one run.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/error.h"
#include "dumps/compare.h"
#include "dumps/origin/operations.h"

namespace opvet::dumps {
namespace {

// Minus infinity alone is usually a mask, so it ranks lower.
enum class Overflow : std::uint8_t { none, minus_infinity, other };

Overflow overflow_of(const DumpedCall& call, const Leaf& leaf) {
  const double highest = leaf.statistics[kMax].value;
  const double lowest = leaf.statistics[kMin].value;
  if ((std::isfinite(highest) && std::isfinite(lowest)) || may_be_uninitialised(call, leaf))
    return Overflow::none;
  return highest < INFINITY && !std::isnan(lowest) ? Overflow::minus_infinity : Overflow::other;
}

// The first call that overflows, or kNone.
std::size_t first_overflow(const Dump& dump) {
  bool masks = false;
  for (std::size_t index = 0; index < dump.calls.size(); ++index) {
    const DumpedCall& call = dump.calls[index];
    Overflow given = Overflow::none;
    bool asked_for = false;
    for (const Leaf& leaf : call.leaves) {
      const Overflow overflow = overflow_of(call, leaf);
      if (!leaf.is_output()) given = std::max(given, overflow);
      if (!leaf.is_tensor() && !leaf.is_output()) {
        asked_for = asked_for || overflow == Overflow::other;
        continue;
      }
      if (overflow == Overflow::other && !(asked_for && !std::isnan(leaf.statistics[kMax].value)))
        return index;
      const bool made_here = leaf.is_output() && given == Overflow::none && !(call.is_module() && masks);
      if (overflow == Overflow::minus_infinity && made_here) return index;
    }
    masks = masks || given != Overflow::none;
  }
  return kNone;
}

struct Start {
  std::size_t collectives = kNone;  // Those that have ended by then.
  std::size_t call = kNone;
  std::size_t rank = kNone;

  auto operator<=>(const Start&) const = default;
};

// Ranks only meet in collectives, so those order their calls.
Start start_of(const Dump& dump, std::size_t rank) {
  const std::size_t call = first_overflow(dump);
  if (call == kNone) return {};
  const auto end = dump.calls.begin() + static_cast<std::ptrdiff_t>(call) + 1;
  return {static_cast<std::size_t>(
              std::count_if(dump.calls.begin(), end, std::mem_fn(&DumpedCall::is_collective))),
          call, rank};
}

std::string overflow_text(const Leaf& leaf) {
  if (leaf.is_nan) return fmt::format("{} {} NaN", leaf.path, leaf.is_output() ? "holds" : "arrives with");
  return fmt::format("{} {} the range {}", leaf.path, leaf.is_output() ? "has" : "arrives with",
                     range_text(leaf));
}

struct TensorCounts {
  std::size_t read = 0;
  std::size_t unread = 0;
};

void record_overflows(const DumpFile& place, const Dump& dump, std::size_t from, bool is_origin,
                      const std::string& origin, Session& session, TensorCounts& counts) {
  for (std::size_t index = 0; index < dump.calls.size(); ++index) {
    const DumpedCall& call = dump.calls[index];
    for (const Leaf& leaf : call.leaves) {
      const Overflow overflow = index < from ? Overflow::none : overflow_of(call, leaf);
      if (!leaf.is_tensor() && (overflow == Overflow::none || !leaf.is_output())) continue;
      Record record = dump_record(place, dump, call, &leaf, index);
      record.origin = is_origin && index == from;
      if (record.origin || &leaf == call.leaves.data()) add_stack(dump, call, record);
      if (overflow == Overflow::other || (overflow != Overflow::none && record.origin && leaf.is_output())) {
        record.status = Status::fail;
        if (!record.origin) record.details["inherited"] = origin;
        record.findings.push_back({FindingKind::nonfinite, record.origin
                                                               ? overflow_text(leaf)
                                                               : "it comes after the overflow in " + origin});
      } else if (leaf.statistics[kMax].present() || leaf.is_nan) {
        ++counts.read;
      } else if (element_count(leaf.shape) > 0) {
        ++counts.unread;
        record.status = Status::skip;
        record.reason = "the dump has no statistics for it";
      }
      session.add(std::move(record));
    }
  }
}

}  // namespace

void find_overflow(const std::vector<DumpFile>& files, Session& session) {
  std::string origin;
  TensorCounts counts;
  for (const std::vector<DumpFilePair>& step : pair_dumps(files, files)) {
    std::vector<Dump> dumps;
    std::vector<Start> starts;
    for (const DumpFilePair& rank : step) {
      dumps.push_back(read_dump(rank.target.file));
      starts.push_back(start_of(dumps.back(), starts.size()));
    }
    const Start first = origin.empty() ? *std::min_element(starts.begin(), starts.end()) : Start{};
    if (first.rank != kNone)
      origin = step[first.rank].target.prefix() + dumps[first.rank].calls[first.call].name;
    for (std::size_t rank = 0; rank < step.size(); ++rank) {
      record_overflows(step[rank].target, dumps[rank], starts[rank].call, rank == first.rank, origin, session,
                       counts);
    }
  }
  if (!origin.empty()) return;
  if (counts.read == 0) return session.note("No tensor has statistics, so nothing is known about overflow.");
  session.note(fmt::format(
      "No overflow{}. One dump shows no more: give a second to compare with, or use `opvet replay`.",
      counts.unread == 0
          ? ""
          : fmt::format(" in {} tensors; {} more have no statistics", counts.read, counts.unread)));
}

}  // namespace opvet::dumps
