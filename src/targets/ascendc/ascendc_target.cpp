#include "targets/ascendc/ascendc_target.h"

#include <algorithm>
#include <set>

#include "targets/ascendc/binding.h"
#include "targets/ascendc/calls.h"
#include "targets/ascendc/guess/guesses.h"
#include "targets/ascendc/guess/vocabulary_of.h"
#include "targets/ascendc/inference.h"
#include "targets/ascendc/operator_tree.h"

namespace opvet {
namespace ascendc {
namespace {

bool is_graph_of_operators(const Case& c) {
  return c.options.graph_ops.kind() == Value::Kind::text || !c.options.graph_ops.items().empty();
}

bool has_unknown_rank(const Ports& ports) {
  const std::vector<const NodeTensor*> tensors = flatten(ports);
  return std::any_of(tensors.begin(), tensors.end(),
                     [](const NodeTensor* tensor) { return tensor->spec.shape == kUnknownRank; });
}

// For a case that leaves its outputs to the operator, and so cannot know whether it is a valid one.
std::unique_ptr<Call> bind_with_inferred_outputs(Operator& op, Case& c, Node& node) {
  if (!values_known(op.definition, node)) {
    throw Error(
        "to infer the outputs, {} reads the values of inputs; give them as attributes of the same names",
        op.source.type);
  }
  try {
    check_against_definition(op.definition, node);
    assign_shapes(op, node);
    for (const NodeTensor* output : flatten(node.outputs)) {
      if (!is_known(output->spec.shape))
        throw Refusal("shape inference leaves an output " + shape_text(output->spec.shape));
    }
    store_outputs(node, c);
    op.tile(node);
  } catch (const Refusal& refusal) {
    throw Skip("{}", refusal.what());
  } catch (const Fault&) {
    // The run will meet it again and report it, and needs no tensors for that.
    c.options.host_only = HostOnly::all;
  }
  return is_host_only(c) ? make_host_only_call(op, c, false) : make_kernel_call(op, c);
}

class AscendCTarget : public Target {
 public:
  explicit AscendCTarget(Workspace& workspace) : operators_(workspace) {}

  std::unique_ptr<Call> bind(Case& c) override {
    refuse_real_devices();
    if (is_graph_of_operators(c)) {
      if (is_host_only(c)) throw Error("host_only and expect are for one operator, not for graph_ops");
      return make_graph_call(operators_, c);
    }
    Operator& op = operators_.find(c.op, c);
    leave_last_operator(op);
    const bool lists_outputs = std::any_of(c.slots.begin(), c.slots.end(),
                                           [](const Slot& slot) { return slot.role != Role::input; });
    // An output that only names an updated input gets that input's shape here.
    const bool had_open_output = std::ranges::any_of(
        c.output_tensors(), [&](std::size_t output) { return c.tensors[output].shape == kUnknownRank; });
    match_slots(op.definition, c);
    Node node = make_node(op.definition, c);
    if (!node.inputs_known() && !is_host_only(c)) throw Error("only a host_only row can have unknown dims");
    // With an unknown input, an output of unknown rank is something to expect.
    const bool left_open = node.inputs_known() && (had_open_output || has_unknown_rank(node.outputs));
    if (is_host_only(c) && (!lists_outputs || !left_open || !c.expect.empty())) {
      return make_host_only_call(op, c, lists_outputs && !left_open);
    }
    if (!left_open) {
      if (!op.definition.infers_shapes && !check_shapes(op, node).empty()) unguessable_.insert(&op);
      return make_kernel_call(op, c);
    }
    if (unguessable_.contains(&op)) {
      throw Skip("{} registers no InferShape, and its outputs are not shaped like an input", op.source.type);
    }
    return bind_with_inferred_outputs(op, c, node);
  }

  std::vector<Case> starting_cases(std::vector<std::string>& /*notes*/) override {
    std::vector<Case> cases;
    for (ListedOperator& listed : list_operators(operators_.workspace.settings))
      cases.push_back(std::move(listed.blank));
    return cases;
  }

  std::vector<Guess> guesses(const Case& blank) override {
    refuse_real_devices();
    return guess_cases(operators_.find(blank.op, blank), blank);
  }

  Space space(const Case& c) override {
    if (is_graph_of_operators(c)) return {};
    const Operator& op = operators_.find(c.op, c);
    Space space = space_of(op.definition, c);
    space.own_reference = !own_plugins(op.source.folder).empty() || !op.workspace.settings.plugins.empty();
    return space;
  }

  Vocabulary vocabulary(const Case& c) override {
    return is_graph_of_operators(c) ? Vocabulary() : vocabulary_of(operators_.find(c.op, c));
  }

 private:
  // An operator's own plugins are written to run alone: they share module names, and change frameworks'
  // settings.
  void leave_last_operator(const Operator& next) {
    const Operator* last = std::exchange(last_, &next);
    if (last != nullptr && last->source.folder != next.source.folder &&
        !own_plugins(last->source.folder).empty())
      operators_.workspace.restart_hosts();
  }

  void refuse_real_devices() const {
    const std::string& device = operators_.workspace.device;
    if (device.empty() || device == "sim" || device == "cpu") return;
    throw Error("kernel and geir cases run on the simulator or an NPU, not on {}", device);
  }

  Operators operators_;
  const Operator* last_ = nullptr;
  // Operators with no inference, for which a row has shown that the assumed output shapes are wrong.
  std::set<const Operator*> unguessable_;
};

}  // namespace
}  // namespace ascendc

std::unique_ptr<Target> make_ascendc_target(Workspace& workspace) {
  return std::make_unique<ascendc::AscendCTarget>(workspace);
}

}  // namespace opvet
