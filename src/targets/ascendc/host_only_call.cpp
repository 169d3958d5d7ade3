#include <algorithm>

#include "base/text.h"
#include "targets/ascendc/binding.h"
#include "targets/ascendc/calls.h"
#include "targets/ascendc/execution.h"
#include "targets/ascendc/inference.h"

namespace opvet::ascendc {
namespace {

// A negative case runs all of them, unless it says otherwise.
HostOnly steps_of(const Case& c) {
  return c.options.host_only == HostOnly::no && !c.expect.empty() ? HostOnly::all : c.options.host_only;
}

bool outputs_known(const Node& node) {
  const std::vector<const NodeTensor*> outputs = flatten(node.outputs);
  return std::all_of(outputs.begin(), outputs.end(),
                     [](const NodeTensor* output) { return is_known(output->spec.shape); });
}

class HostOnlyCall : public SimulatedCall {
 public:
  HostOnlyCall(Operator& op, Case& c, bool outputs_stated)
      : op_(op), case_(c), steps_(steps_of(c)), outputs_stated_(outputs_stated) {
    if (!c.expect.empty() && to_lower(c.expect) != "refused") {
      throw Error("an operator's row can expect only 'refused', not '{}'", c.expect);
    }
    if (steps_ == HostOnly::tiling) refuse_expectation(c, "output_shape_ranges", "range inference");
  }

  CallTraits traits() const override { return {.expects_refusal = !case_.expect.empty(), .host_only = true}; }
  std::string path() override {
    return outputs_known(make_node(op_.definition, case_)) ? tiling_path(op_, case_) : "";
  }

 private:
  void simulate(const Tensors& /*staged*/, Outcome& outcome) override {
    Node node = make_node(op_.definition, case_);
    // A single step is called as a unit test would call it, with whatever the row has.
    if (steps_ == HostOnly::all) check_definition(node);
    if (steps_ != HostOnly::tiling) infer(node, outcome);
    const bool can_tile = node.inputs_known() && values_known(op_.definition, node);
    if (steps_ == HostOnly::tiling && !can_tile) {
      throw Error("tiling needs every dim, and an attribute for each input whose values it reads");
    }
    if (steps_ == HostOnly::tiling || (steps_ == HostOnly::all && can_tile && outputs_known(node))) {
      tile(node, outcome);
    } else {
      refuse_expectation(case_, "expect_tiling", "tiling");
    }
    if (!case_.expect.empty()) {
      outcome.findings.push_back(
          {FindingKind::status, "the row must be refused, and the operator accepted it"});
    }
  }

  void check_definition(const Node& node) const {
    try {
      check_against_definition(op_.definition, node);
    } catch (const Refusal& refusal) {
      if (!case_.expect.empty()) throw;
      throw Error("{}", refusal.what());
    }
  }

  void infer(Node& node, Outcome& outcome) {
    if (steps_ == HostOnly::inference && !op_.definition.infers_shapes) {
      throw Fault({FindingKind::shape, op_.source.type + " registers no InferShape, so it gives no shapes"});
    }
    if (outputs_stated_) {
      Outcome of_inference;
      add_findings(of_inference, check_dtypes(op_, node));
      if (op_.definition.infers_shapes) add_findings(of_inference, check_shapes(op_, node));
      // An invalid row has no right outputs, so inference may give it any.
      if (case_.expect.empty()) add_findings(outcome, of_inference.findings);
    } else {
      assign_dtypes(op_, node);
      assign_shapes(op_, node);
    }
    const bool has_input_ranges = read_ranges(case_, "input_shape_ranges", node.inputs);
    if (read_ranges(case_, "output_shape_ranges", node.outputs) || has_input_ranges) {
      add_findings(outcome, check_ranges(op_, node));
    }
  }

  void tile(Node& node, Outcome& outcome) {
    if (!outputs_known(node)) shape_outputs_somehow(node);
    const Tiling tiling = tile_node(op_, node, outcome);
    check_expected_tiling(op_, node, tiling, case_, outcome);
    if (!case_.expect.empty()) return;
    if (steps_ == HostOnly::tiling) {
      if (tiling.block_dim == 0)
        outcome.findings.push_back({FindingKind::status, "tiling gives a block dim of 0"});
      op_.kernels().entry(node, tiling.key);
      return;
    }
    // Up to its first access to a tensor, a kernel can run at any size.
    try {
      launch_kernel(op_, node, tiling, run_name(case_), outcome);
    } catch (const Skip& skip) {
      outcome.warnings.push_back(fmt::format("the kernel was not started: {}", skip.what()));
    }
  }

  // Tiling is the step under test, so it runs even where inference declines or fails.
  void shape_outputs_somehow(Node& node) {
    try {
      assign_shapes(op_, node);
    } catch (const Refusal&) {
      shape_like_first_input(node);
    } catch (const Fault&) {
      shape_like_first_input(node);
    }
  }

  static void shape_like_first_input(Node& node) {
    const std::vector<NodeTensor*> inputs = flatten(node.inputs);
    for (NodeTensor* output : flatten(node.outputs))
      output->set_shape(inputs.empty() ? Shape() : inputs[0]->spec.shape);
  }

  Operator& op_;
  const Case& case_;
  HostOnly steps_;
  bool outputs_stated_;
};

}  // namespace

bool is_host_only(const Case& c) { return steps_of(c) != HostOnly::no; }

std::unique_ptr<Call> make_host_only_call(Operator& op, Case& c, bool outputs_stated) {
  return std::make_unique<HostOnlyCall>(op, c, outputs_stated);
}

}  // namespace opvet::ascendc
