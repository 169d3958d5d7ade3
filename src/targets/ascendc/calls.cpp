#include "targets/ascendc/calls.h"

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "inputs/overrides.h"
#include "operators/tuning.h"
#include "targets/ascendc/binding.h"
#include "targets/ascendc/source/source_text.h"
#include "targets/python/python_target.h"

namespace opvet::ascendc {
namespace {

bool takes_attributes(const Definition& definition) {
  return !definition.attributes.empty() || std::ranges::any_of(definition.inputs, &Parameter::value_needed);
}

bool is_default(const Attribute& attribute, const Value& value) {
  if (!value.is_number() || !attribute.fallback.is_number())
    return value.is_none() || value == attribute.fallback || (value.is_sequence() && value.items().empty());
  // A definition keeps its numbers as floats.
  return attribute.kind == "float"
             ? static_cast<float>(value.as_number()) == static_cast<float>(attribute.fallback.as_number())
             : value.as_number() == attribute.fallback.as_number();
}

// Those that the case moves from their defaults. A golden that is not told of one would pass a kernel that
// ignores it.
std::vector<std::string> telling_attributes(const Definition& definition, const Case& c) {
  std::vector<std::string> names;
  for (const Attribute& attribute : definition.attributes) {
    const Value* value = c.attributes.find(attribute.name);
    // `N` is the length of a list, which the golden sees.
    if (value == nullptr || is_default(attribute, *value) || is_tuning_argument(attribute.name) ||
        (attribute.name == "N" && std::ranges::any_of(definition.inputs, &Parameter::is_list)))
      continue;
    // The golden may know it by the row's other spelling.
    Case others{.kind = c.kind, .attributes = c.attributes};
    others.attributes.erase(attribute.name);
    if (find_override(others, {attribute.name}) == nullptr) names.push_back(attribute.name);
  }
  return names;
}

}  // namespace

std::vector<std::string> own_plugins(const std::filesystem::path& folder) {
  std::set<std::string> places;
  for (const std::filesystem::path& file : files_in(folder / "tests", {".py"}, true)) {
    const std::string text = read_file(file);
    for (const char* registration : {"__golden__", "__input__", "__spec__", "TestSpec"}) {
      if (text.find(registration) != std::string::npos) places.insert(file.parent_path());
    }
  }
  return {places.begin(), places.end()};
}

SimulatedCall::SimulatedCall() : reference_(std::make_unique<NoReference>()) {}

void SimulatedCall::find_reference(const Operator& op, Case& c, const std::vector<std::string>& plugins) {
  const TargetSettings& settings = op.workspace.settings;
  // A TTK table with no golden counts on the NumPy function of the same name, which takes no attributes.
  // Rows also keep notes there, which are nothing to the operator.
  const bool may_fall_back =
      !c.source.file.empty() && (c.attributes.keys().empty() || !takes_attributes(op.definition));
  if (plugins.empty() && settings.plugins.empty() && settings.reference.empty() && c.reference.empty() &&
      !settings.rules.namesake_reference && !may_fall_back && c.options.task.empty()) {
    return;
  }
  const bool may_drop = settings.rules.drops_unknown_attributes;
  reference_ =
      make_plugin_reference(op.workspace, c, plugins, op.chip.name,
                            may_drop ? std::vector<std::string>() : telling_attributes(op.definition, c));
}

Outcome SimulatedCall::run(const Tensors& staged, FillKind /*fill*/) {
  Outcome outcome;
  try {
    simulate(staged, outcome);
  } catch (const Refusal& refusal) {
    outcome.refusal = refusal.what();
  } catch (const Fault& fault) {
    outcome.findings.push_back(fault.finding());
  }
  return outcome;
}

std::vector<double> SimulatedCall::time(const Tensors& /*staged*/, const TimingRequest& /*request*/) {
  throw Skip("the simulator's time says nothing about a device's");
}

std::string tiling_path(Operator& op, const Case& c) {
  try {
    const Node node = make_node(op.definition, c);
    if (!values_known(op.definition, node)) return {};
    const Tiling tiling = op.tile(node);
    return fmt::format("key={} cores={}", tiling.key, tiling.block_dim);
  } catch (const Refusal&) {
    return "refused";
  } catch (const Fault&) {
    return {};
  }
}

std::string run_name(const Case& c) { return c.variant.empty() ? c.name : c.name + "." + c.variant; }

void refuse_expectation(const Case& c, const char* column, const char* step) {
  if (!c.options.cell(column).is_none())
    throw Error("the row has {}, but {} does not run for it", column, step);
}

void add_findings(Outcome& outcome, const std::vector<Finding>& findings) {
  outcome.findings.insert(outcome.findings.end(), findings.begin(), findings.end());
}

}  // namespace opvet::ascendc
