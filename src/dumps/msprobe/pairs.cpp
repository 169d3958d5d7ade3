#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "dumps/msprobe/rows.h"

namespace opvet::dumps {
namespace {

struct KeyedLeaf {
  std::string key;
  LeafIndex index;
};

enum class Numbering : std::uint8_t { as_dumped, backward_in_order, fuzzy };

std::string call_key(const DumpedCall& call, Numbering numbering,
                     std::unordered_map<std::string, std::int64_t>& seen) {
  const bool backward = call.direction == Direction::backward || call.in_backward;
  if (numbering == Numbering::as_dumped ||
      (!backward && (numbering != Numbering::fuzzy || call.direction != Direction::forward))) {
    return call.name;
  }
  const std::string api = fmt::format("{}.{}", call.kind, call.api);
  if (numbering == Numbering::fuzzy) {
    return call.is_module() ? fmt::format("{}.{}.{}", call.module_path(), backward, call.number)
                            : fmt::format("{}.{}", api, backward);
  }
  return call.is_module() ? fmt::format("{}.backward.{}", api, seen[api]++)
                          : fmt::format("{}.{}.backward", api, seen[api]++);
}

std::vector<KeyedLeaf> keyed_leaves(const Dump& dump, Numbering numbering) {
  std::vector<KeyedLeaf> leaves;
  std::unordered_map<std::string, std::int64_t> seen;
  for (std::size_t index = 0; index < dump.calls.size(); ++index) {
    const DumpedCall& call = dump.calls[index];
    const std::string key = call_key(call, numbering, seen);
    for (std::size_t leaf = 0; leaf < call.leaves.size(); ++leaf) {
      const std::string row = call.row_name(call.leaves[leaf]);
      leaves.push_back(
          {row.starts_with(call.name) ? key + row.substr(call.name.size()) : row, {index, leaf}});
    }
  }
  return leaves;
}

std::vector<LeafIndex> exact_pairs(const Comparison& comparison, const Mapping& mapping) {
  const auto target = keyed_leaves(comparison.target,
                                   mapping.maps_rows() ? Numbering::as_dumped : Numbering::backward_in_order);
  const auto bench = keyed_leaves(comparison.bench, Numbering::backward_in_order);
  std::unordered_map<std::string_view, LeafIndex> by_key(bench.size());
  for (const KeyedLeaf& leaf : bench) by_key[leaf.key] = leaf.index;
  std::vector<LeafIndex> pairs(target.size());
  for (std::size_t row = 0; row < target.size(); ++row) {
    const std::string* mapped = mapping.mapped_row(target[row].key);
    if (const auto found = by_key.find(mapped != nullptr ? *mapped : target[row].key); found != by_key.end())
      pairs[row] = found->second;
  }
  return pairs;
}

// Both sides' rows join a queue in step, and a match drops all that waited before it.
std::vector<LeafIndex> fuzzy_pairs(const Comparison& comparison) {
  const auto target = keyed_leaves(comparison.target, Numbering::fuzzy);
  const auto bench = keyed_leaves(comparison.bench, Numbering::fuzzy);
  std::vector<LeafIndex> pairs(target.size());
  std::size_t target_from = 0;
  std::size_t bench_from = 0;
  for (std::size_t step = 1; step <= std::max(target.size(), bench.size()); ++step) {
    const std::size_t target_end = std::min(step, target.size());
    const std::size_t bench_end = std::min(step, bench.size());
    if (target_from == target_end || bench_from == bench_end) break;
    std::size_t ours = target_end - 1;
    std::size_t theirs = bench_from;
    while (theirs < bench_end && bench[theirs].key != target[ours].key) ++theirs;
    if (theirs == bench_end) {
      --theirs;
      for (ours = target_from; ours < target_end && target[ours].key != bench[theirs].key;) ++ours;
      if (ours == target_end) continue;
    }
    pairs[ours] = bench[theirs].index;
    target_from = ours + 1;
    bench_from = theirs + 1;
  }
  return pairs;
}

std::vector<LeafIndex> aligned_pairs(const Comparison& comparison) {
  std::vector<LeafIndex> pairs;
  for (const std::size_t index : comparison.pair_of_target) {
    const CallPair& pair = comparison.calls[index];
    for (const Row& row : pair.rows) {
      if (row.target != kNone)
        pairs.push_back(row.bench == kNone ? LeafIndex{} : LeafIndex{pair.bench, row.bench});
    }
  }
  return pairs;
}

bool passes_dtype_gate(const Leaf& target, const Leaf& bench) {
  const auto everyday = [](const Leaf& leaf) {
    return leaf.dtype == DType::float32 || leaf.dtype == DType::float16 || leaf.dtype == DType::bfloat16;
  };
  if (!target.is_tensor() && !bench.is_tensor())
    return target.kind == bench.kind && target.statistics[0].kind == bench.statistics[0].kind;
  return target.type == bench.type || (everyday(target) && everyday(bench));
}

}  // namespace

std::vector<LeafIndex> msprobe_pairs(const Comparison& comparison, const Mapping& mapping, bool fuzzy) {
  if (mapping.maps_rows()) return exact_pairs(comparison, mapping);
  if (mapping.given() || comparison.target.mindspore != comparison.bench.mindspore)
    return aligned_pairs(comparison);
  std::vector<LeafIndex> pairs = fuzzy ? fuzzy_pairs(comparison) : exact_pairs(comparison, mapping);
  auto pair = pairs.begin();
  for (const DumpedCall& call : comparison.target.calls) {
    for (const Leaf& leaf : call.leaves) {
      if (pair->call != kNone &&
          !passes_dtype_gate(leaf, comparison.bench.calls[pair->call].leaves[pair->leaf]))
        *pair = {};
      ++pair;
    }
  }
  return pairs;
}

}  // namespace opvet::dumps
