#include <algorithm>

#include "base/text.h"
#include "targets/ascendc/binding.h"
#include "targets/ascendc/calls.h"
#include "targets/ascendc/execution.h"
#include "targets/ascendc/inference.h"

namespace opvet::ascendc {
namespace {

void declare_updated_inputs(const Operator& op, Contract& contract) {
  const std::vector<Parameter>& inputs = op.definition.inputs;
  const auto is_mutable = [&](const Parameter& input) {
    return std::ranges::count(op.project.mutable_inputs, loose_name(input.name)) > 0;
  };
  const auto is_output_too = [&](const Parameter& input) {
    return std::ranges::count(op.definition.outputs, input.name, &Parameter::name) > 0;
  };
  // Many prototypes copy the word onto inputs of every kind, down to masks and indices.
  const auto mutables = std::ranges::count_if(inputs, is_mutable);
  const bool works_in_place = op.definition.outputs.empty() || std::ranges::any_of(inputs, is_output_too);
  const bool means_it = mutables == 1 || (works_in_place && mutables < std::ssize(inputs));
  for (const Parameter& input : inputs) {
    if ((means_it && is_mutable(input)) ||
        std::ranges::count(op.project.documented_outputs, loose_name(input.name)) > 0)
      contract.updates.insert(to_lower(input.name));
  }
}

class KernelCall : public SimulatedCall {
 public:
  KernelCall(Operator& op, Case& c) : op_(op), case_(c) {
    refuse_expectation(c, "output_shape_ranges", "range inference");
    declare_updated_inputs(op, c.contract);
    try {
      check_against_definition(op.definition, make_node(op.definition, c),
                               c.kind == CaseKind::graph ? Combinations::registered : Combinations::any);
    } catch (const Refusal& refusal) {
      throw Error("{}", refusal.what());
    }
    find_reference(op, c, own_plugins(op.source.folder));
  }

  std::string path() override { return tiling_path(op_, case_); }

 private:
  void simulate(const Tensors& staged, Outcome& outcome) override {
    Node node = make_node(op_.definition, case_, staged);
    if (op_.source.is_for_other_chips()) {
      outcome.warnings.push_back(
          fmt::format("{} is for {}, and ran on {}, whose cores, buffers and rules differ", op_.source.type,
                      fmt::join(op_.source.socs, ", "), op_.chip.name));
    }
    if (find_column(op_.definition, node) == nullptr)
      outcome.warnings.push_back(unregistered_dtypes(op_.definition, node) +
                                 ", so a framework would refuse the row");
    if (case_.kind == CaseKind::graph) {
      infer_as_graph(node, outcome);
    } else {
      infer_beside_kernel(node, outcome);
    }
    const Tiling tiling = tile_node(op_, node, outcome);
    check_expected_tiling(op_, node, tiling, case_, outcome);
    const bool completed = launch_kernel(op_, node, tiling, run_name(case_), outcome);
    if (case_.kind != CaseKind::graph) excuse_shapes_of_untouched_outputs(node, outcome);
    if (!outcome.findings.empty() && !op_.definition.infers_shapes && case_.kind != CaseKind::graph) {
      outcome.warnings.push_back(op_.source.type +
                                 " registers no InferShape: check the outputs' shapes first");
    }
    if (may_be_inferred_too_large(node, outcome)) {
      outcome.warnings.emplace_back(
          "shape inference gave the output its input's shape; if the result is smaller, mend InferShape");
    }
    if (std::ranges::count(outcome.findings, FindingKind::input_changed, &Finding::kind) > 0)
      outcome.warnings.emplace_back(
          "if it updates that input by design, give the row the contract updates=NAME");
    if (!completed) return;
    for (const Ports* results : {&node.outputs, &node.updated_inputs}) {
      for (const NodeTensor* output : flatten(*results)) outcome.outputs.push_back(output->memory);
    }
  }

  // msOpGen's InferShape copies the first input's shape. No aclnn call runs it, so it is often left that way.
  bool may_be_inferred_too_large(const Node& node, const Outcome& outcome) const {
    const std::vector<const NodeTensor*> inputs = flatten(node.inputs);
    const std::vector<const NodeTensor*> outputs = flatten(node.outputs);
    return case_.source.file.empty() && op_.definition.infers_shapes && !inputs.empty() &&
           outputs.size() == 1 && outputs[0]->spec.shape == inputs[0]->spec.shape &&
           std::ranges::count(outcome.findings, FindingKind::unwritten, &Finding::kind) > 0;
  }

  void infer_as_graph(Node& node, Outcome& outcome) {
    add_findings(outcome, check_dtypes(op_, node));
    if (!op_.definition.infers_shapes) {
      outcome.warnings.push_back(op_.source.type + " registers no InferShape, so its shapes are the row's");
      return;
    }
    add_findings(outcome, check_shapes(op_, node));
    if (case_.variant == "graph_dyn") add_findings(outcome, check_dynamic_shapes(op_, node));
  }

  // A launch takes its shapes from the row, so inference that disagrees does not stop it. TTK does not even
  // ask, and its tables often write a scalar as (1,).
  void infer_beside_kernel(const Node& node, Outcome& outcome) {
    if (!op_.definition.infers_shapes) return;
    try {
      const bool only_warns = op_.workspace.settings.rules.trusts_row_outputs;
      for (Finding& finding : check_shapes(op_, node)) {
        outcome.details[kInferenceDetail] = "disagrees";
        if (only_warns || same_sizes(node)) {
          outcome.warnings.push_back(std::move(finding.message));
        } else {
          outcome.findings.push_back(std::move(finding));
        }
      }
    } catch (const Refusal& refusal) {
      outcome.warnings.emplace_back(refusal.what());
    } catch (const Fault& fault) {
      outcome.findings.push_back(fault.finding());
    }
  }

  // Rows and inference give a switched-off output any shape. That it is not written is judged by itself.
  void excuse_shapes_of_untouched_outputs(const Node& node, Outcome& outcome) const {
    const std::vector<std::string> labels = output_labels(op_.definition, node);
    std::vector<Finding> standing;
    for (const Finding& finding : outcome.findings) {
      const auto is_untouched = [&](const Finding& other) {
        return other.untouched.ends_with(labels[*finding.output]);
      };
      if (finding.kind == FindingKind::shape && finding.output &&
          std::ranges::any_of(outcome.findings, is_untouched)) {
        outcome.warnings.push_back(finding.message);
      } else {
        standing.push_back(finding);
      }
    }
    outcome.findings = std::move(standing);
  }

  // Do the inferred shapes differ from the row's only by dims of 1, or by what inference cannot know?
  bool same_sizes(const Node& node) {
    std::vector<Shape> shapes = op_.infer_shapes(node);
    const std::vector<const NodeTensor*> outputs = flatten(node.outputs);
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      Shape stated = outputs[index]->logical_shape();
      const bool is_scalar = shapes[index].empty();
      std::erase(stated, 1);
      std::erase(shapes[index], 1);
      // Tables give an unused output one element, where inference gives it none.
      const bool unused = stated.empty() && std::ranges::count(shapes[index], 0) > 0;
      // A guess takes its shapes from elsewhere when inference sets one element.
      const bool guessed = case_.source.file.empty() && shapes[index].empty();
      if (!is_known(shapes[index]) || shapes[index] == stated || unused || guessed) continue;
      if (!is_scalar || !op_.leaves_unset(node, index)) return false;
    }
    return true;
  }

  Operator& op_;
  const Case& case_;
};

}  // namespace

std::unique_ptr<Call> make_kernel_call(Operator& op, Case& c) { return std::make_unique<KernelCall>(op, c); }

}  // namespace opvet::ascendc
