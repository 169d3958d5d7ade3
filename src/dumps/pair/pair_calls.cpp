#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/hash.h"
#include "base/parallel.h"
#include "dumps/comparison.h"
#include "dumps/origin/operations.h"

namespace opvet::dumps {
namespace {

// `name` is "<kind>.<api>". A module is known by its path, whatever class another framework gives it, and an
// operator by its name, whether it is called as a function or as a method.
CallKey key_of(const DumpedCall& call, std::string_view name) {
  const std::size_t last_dot = name.rfind('.');
  std::string identity(name);
  if (call.is_module()) identity = name.substr(name.find('.') + 1, last_dot - name.find('.'));
  if (!call.is_module() && call.direction != Direction::debug)
    identity = operator_name(name) + (is_for_each(name) ? "[]" : "");
  CallKey key{.operation = hash64(identity, static_cast<std::uint64_t>(call.direction))};
  double size = 0;
  for (const Leaf& leaf : call.leaves) {
    if (!leaf.is_tensor()) continue;
    const std::string_view dims(reinterpret_cast<const char*>(leaf.shape.data()),
                                leaf.shape.size() * sizeof(std::int64_t));
    key.signature = hash64(dims, key.signature + 1);
    if (std::isfinite(leaf.statistics[kNorm].value))
      size += std::log1p(std::abs(leaf.statistics[kNorm].value));
  }
  key.size = static_cast<float>(size);
  return key;
}

std::vector<CallKey> keys_of(const Dump& dump, const Mapping& mapping) {
  const std::vector<std::string> names = mapping.rename_calls(dump);
  std::vector<CallKey> keys(dump.calls.size());
  for (std::size_t call = 0; call < keys.size(); ++call) keys[call] = key_of(dump.calls[call], names[call]);
  // The backward pass runs the same few operators to many ends, and by other steps on another path.
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const DumpedCall& call = dump.calls[index];
    if (!call.in_backward) continue;
    const std::uint64_t owner = call.gradient_of < index ? keys[call.gradient_of].operation : 0;
    keys[index].operation = hash64(call.node, keys[index].operation + 3 * owner + 5 * keys[index].signature);
  }
  return keys;
}

// For each call of the target, the bench's call that a data mapping gives it, or kNone.
std::vector<std::size_t> pinned_calls(const Comparison& comparison, const Mapping& mapping) {
  std::vector<std::size_t> pins(comparison.target.calls.size(), kNone);
  if (!mapping.maps_rows()) return pins;
  std::unordered_map<std::string, std::size_t> owners;
  for (std::size_t index = 0; index < comparison.bench.calls.size(); ++index) {
    const DumpedCall& call = comparison.bench.calls[index];
    for (const Leaf& leaf : call.leaves) owners[call.row_name(leaf)] = index;
  }
  for (std::size_t index = 0; index < pins.size(); ++index) {
    const DumpedCall& call = comparison.target.calls[index];
    for (const Leaf& leaf : call.leaves) {
      const std::string* row = mapping.mapped_row(call.row_name(leaf));
      if (row != nullptr && owners.contains(*row)) pins[index] = owners[*row];
    }
  }
  return pins;
}

// Aligns the calls that can have a pair, and puts each of the others before its next such call.
std::vector<Aligned> align_pairable(const Comparison& comparison, std::vector<CallKey> target,
                                    std::vector<CallKey> bench) {
  const auto keep_pairable = [](const Dump& dump, std::vector<CallKey>& keys) {
    std::vector<std::size_t> kept;
    for (std::size_t call = 0; call < keys.size(); ++call) {
      if (is_incidental(dump.calls[call])) continue;
      keys[kept.size()] = keys[call];
      kept.push_back(call);
    }
    keys.resize(kept.size());
    return kept;
  };
  const std::vector<std::size_t> ours = keep_pairable(comparison.target, target);
  const std::vector<std::size_t> theirs = keep_pairable(comparison.bench, bench);
  std::vector<Aligned> aligned;
  std::size_t next = 0;
  for (Aligned step : align(target, bench)) {
    if (step.bench != kNone) step.bench = theirs[step.bench];
    if (step.target != kNone) {
      step.target = ours[step.target];
      for (; next < step.target; ++next) aligned.push_back({.target = next});
      ++next;
    }
    aligned.push_back(step);
  }
  for (; next < comparison.target.calls.size(); ++next) aligned.push_back({.target = next});
  return aligned;
}

// Aligns what no data mapping has settled.
std::vector<Aligned> align_calls(const Comparison& comparison, const Mapping& mapping) {
  std::vector<CallKey> target = keys_of(comparison.target, mapping);
  std::vector<CallKey> bench = keys_of(comparison.bench, Mapping());
  const std::vector<std::size_t> pins = pinned_calls(comparison, mapping);
  std::vector<bool> pinned(bench.size());
  for (std::size_t index = 0; index < pins.size(); ++index) {
    if (pins[index] == kNone) continue;
    target[index] = bench[pins[index]] = {.operation = pins[index]};
    pinned[pins[index]] = true;
  }
  std::vector<Aligned> aligned = align_pairable(comparison, std::move(target), std::move(bench));
  std::erase_if(aligned, [&](const Aligned& step) { return step.target == kNone && pinned[step.bench]; });
  for (Aligned& step : aligned) {
    if (step.target != kNone && pins[step.target] != kNone) step.bench = pins[step.target];
  }
  return aligned;
}

// Modules finish their backward passes in an order that differs from run to run, so those that alignment
// left over pair by name.
void pair_by_name(const Comparison& comparison, std::vector<Aligned>& aligned) {
  std::unordered_map<std::string_view, Aligned*> lone;
  for (Aligned& step : aligned) {
    if (step.target == kNone && comparison.bench.calls[step.bench].is_module()) {
      lone[comparison.bench.calls[step.bench].name] = &step;
    }
  }
  for (Aligned& step : aligned) {
    if (step.bench != kNone || step.target == kNone) continue;
    if (const auto found = lone.find(comparison.target.calls[step.target].name); found != lone.end()) {
      std::swap(step.bench, found->second->bench);
    }
  }
  std::erase(aligned, Aligned{});
}

// An operator's gradient record holds its last autograd node, and on another path that is another step.
bool hold_other_steps(const Comparison& comparison, const Aligned& step) {
  const DumpedCall& ours = comparison.target.calls[step.target];
  const DumpedCall& theirs = comparison.bench.calls[step.bench];
  if (ours.forward == kNone || theirs.forward == kNone || ours.direction != Direction::backward) return false;
  if (!is_partly_recorded(ours, comparison.target.calls[ours.forward]) &&
      !is_partly_recorded(theirs, comparison.bench.calls[theirs.forward]))
    return false;
  const auto shapes = [](const DumpedCall& call) {
    std::vector<Shape> given;
    for (const Leaf& leaf : call.leaves) {
      if (leaf.is_output() && leaf.is_tensor()) given.push_back(leaf.shape);
    }
    return given;
  };
  return shapes(ours) != shapes(theirs) ||
         (!ours.node.empty() && !theirs.node.empty() && ours.node != theirs.node);
}

// They still take the same gradient, so only their outputs part.
void part_outputs(const DumpedCall& target, std::vector<Row>& rows) {
  std::erase_if(rows, [](const Row& row) { return row.target == kNone; });
  for (Row& row : rows) {
    if (target.leaves[row.target].is_output()) row.bench = kNone;
  }
}

std::vector<Row> pair_leaves(const DumpedCall* target, const DumpedCall* bench, const Mapping& mapping) {
  const std::size_t ours = target != nullptr ? target->leaves.size() : 0;
  const std::size_t theirs = bench != nullptr ? bench->leaves.size() : 0;
  std::vector<Row> rows(ours);
  std::vector<bool> taken(theirs);
  for (std::size_t index = 0; index < ours; ++index) {
    rows[index].target = index;
    const Leaf& leaf = target->leaves[index];
    const std::string path = mapping.rename_leaf(*target, leaf);
    const std::string* mapped = mapping.maps_rows() ? mapping.mapped_row(target->row_name(leaf)) : nullptr;
    // Starting at the same position makes the usual case linear.
    for (std::size_t tried = 0; tried < theirs && rows[index].bench == kNone; ++tried) {
      const std::size_t other = (index + tried) % theirs;
      if (mapped != nullptr ? bench->row_name(bench->leaves[other]) != *mapped
                            : bench->leaves[other].path != path)
        continue;
      rows[index].bench = other;
      taken[other] = true;
    }
  }
  // One run may pass by keyword a tensor that the other passes by position.
  for (std::size_t index = 0, other = 0; index < ours; ++index) {
    const Leaf& leaf = target->leaves[index];
    if (rows[index].bench != kNone || !leaf.is_tensor() || leaf.is_output()) continue;
    while (other < theirs && (taken[other] || !bench->leaves[other].is_tensor())) ++other;
    if (other == theirs || bench->leaves[other].is_output() || bench->leaves[other].shape != leaf.shape)
      break;
    rows[index].bench = other;
    taken[other] = true;
  }
  for (std::size_t index = 0; index < theirs; ++index) {
    if (!taken[index]) rows.push_back({.bench = index});
  }
  return rows;
}

}  // namespace

Comparison pair_calls(const DumpFilePair& files, const Mapping& mapping) {
  Comparison comparison{.place = files.target};
  parallel_for(2, 2, [&](std::size_t side) {
    (side == 0 ? comparison.target : comparison.bench) =
        read_dump((side == 0 ? files.target : files.bench).file);
  });
  if (comparison.target.mode == comparison.bench.mode) comparison.mode = comparison.target.mode;

  std::vector<Aligned> aligned = align_calls(comparison, mapping);
  pair_by_name(comparison, aligned);
  comparison.calls.reserve(aligned.size());
  comparison.pair_of_target.resize(comparison.target.calls.size());
  for (const Aligned& step : aligned) {
    if (step.target != kNone) comparison.pair_of_target[step.target] = comparison.calls.size();
    comparison.calls.push_back(
        {step, pair_leaves(step.target != kNone ? &comparison.target.calls[step.target] : nullptr,
                           step.bench != kNone ? &comparison.bench.calls[step.bench] : nullptr, mapping)});
    CallPair& pair = comparison.calls.back();
    pair.other_steps = step.paired() && hold_other_steps(comparison, step);
    if (pair.other_steps) part_outputs(comparison.call(pair), pair.rows);
    pair.alone = step.bench == kNone && needs_no_bench(comparison.call(pair));
  }
  return comparison;
}

}  // namespace opvet::dumps
