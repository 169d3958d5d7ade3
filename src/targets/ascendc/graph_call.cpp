#include <algorithm>

#include "base/text.h"
#include "targets/ascendc/calls.h"
#include "targets/ascendc/execution.h"
#include "targets/ascendc/inference.h"

namespace opvet::ascendc {
namespace {

// "d2" is the row's input slot 2; "o1:y" or "o1:y:3" is a port of node 1, or a member of it.
struct Endpoint {
  std::optional<std::size_t> node;
  std::size_t port = 0;
  std::optional<std::size_t> member;
};

struct Step {
  Operator* op = nullptr;
  Value attributes = Value::dict();
  std::vector<std::pair<Endpoint, Endpoint>> edges;  // Into this step.
  std::vector<std::size_t> output_counts;
};

std::vector<Value> listed(const Value& cell) {
  if (cell.is_none()) return {};
  return cell.is_sequence() ? cell.items() : std::vector<Value>{cell};
}

class GraphCall : public SimulatedCall {
 public:
  GraphCall(Operators& operators, Case& c) : workspace_(operators.workspace), case_(c) {
    refuse_expectation(c, "output_shape_ranges", "range inference");
    refuse_expectation(c, "expect_tiling", "the tiling of a single operator");
    for (const Value& name : listed(c.options.graph_ops)) {
      Operator& op = operators.find(name.as_text(), c);
      const Value* attributes = c.attributes.find(fmt::format("o{}", steps_.size()));
      steps_.push_back({&op,
                        attributes != nullptr ? *attributes : Value::dict(),
                        {},
                        std::vector<std::size_t>(op.definition.outputs.size(), 1)});
    }
    read_edges();
    read_results();
    find_reference(*steps_.front().op, c, {});
  }

 private:
  std::size_t input_slots() const {
    return std::count_if(case_.slots.begin(), case_.slots.end(),
                         [](const Slot& slot) { return slot.role == Role::input; });
  }

  Endpoint read_endpoint(const std::string& text, bool is_source) {
    const std::vector<std::string> parts = split(text, ':');
    const std::optional<std::size_t> index =
        parts.empty() ? std::nullopt : parse_number<std::size_t>(std::string_view(parts[0]).substr(1));
    if (index && is_source && parts.size() == 1 && parts[0][0] == 'd' && *index < input_slots())
      return {{}, *index};
    const std::optional<std::size_t> member =
        parts.size() == 3 ? parse_number<std::size_t>(parts[2]) : std::nullopt;
    if (!index || parts[0][0] != 'o' || *index >= steps_.size() || parts.size() != (member ? 3U : 2U) ||
        member.value_or(0) >= kMostMembers) {
      throw Error("'{}' is not an input (d0) or a port (o0:y) of this graph", text);
    }
    const Definition& definition = steps_[*index].op->definition;
    std::vector<std::string> names;
    for (const Parameter& port : is_source ? definition.outputs : definition.inputs)
      names.push_back(port.name);
    const std::size_t port = parse_number<std::size_t>(parts[1]).value_or(
        std::find(names.begin(), names.end(), parts[1]) - names.begin());
    if (port >= names.size()) {
      throw Error("{} has no {} '{}'{}", definition.type, is_source ? "output" : "input", parts[1],
                  suggestion(parts[1], names));
    }
    if (is_source && member) {
      std::size_t& count = steps_[*index].output_counts[port];
      count = std::max(count, *member + 1);
    }
    return {index, port, member};
  }

  void read_edges() {
    for (const Value& edge : listed(case_.options.graph_edges)) {
      if (edge.items().size() != 2)
        throw Error("the edge {} is not a (source, destination) pair", edge.repr());
      const Endpoint from = read_endpoint(edge.items()[0].as_text(), true);
      const Endpoint to = read_endpoint(edge.items()[1].as_text(), false);
      if (from.node && *from.node >= *to.node)
        throw Error("the edge {} runs against the order of graph_ops", edge.repr());
      steps_[*to.node].edges.emplace_back(from, to);
    }
    if (steps_.size() == 1 && steps_[0].edges.empty()) {
      const std::size_t ports = std::min(input_slots(), steps_[0].op->definition.inputs.size());
      for (std::size_t port = 0; port < ports; ++port) steps_[0].edges.push_back({{{}, port}, {0, port}});
    }
    for (Step& step : steps_) {
      std::stable_sort(step.edges.begin(), step.edges.end(), [](const auto& left, const auto& right) {
        return left.second.member < right.second.member;
      });
    }
  }

  void read_results() {
    for (const Value& port : listed(case_.options.graph_outputs)) {
      results_.push_back(read_endpoint(port.as_text(), true));
      if (!results_.back().node) throw Error("graph_outputs names {}, which is an input", port.repr());
    }
    if (results_.empty()) {
      for (std::size_t port = 0; port < steps_.back().output_counts.size(); ++port)
        results_.push_back({steps_.size() - 1, port});
    }
    if (results_.size() != case_.slots.size() - input_slots()) {
      throw Error("the graph has {} outputs, and the row lists {}", results_.size(),
                  case_.slots.size() - input_slots());
    }
    for (std::size_t index = 0; index < results_.size(); ++index) {
      const Endpoint& result = results_[index];
      if (!result.member) steps_[*result.node].output_counts[result.port] = result_slot(index).count;
    }
  }

  const Slot& result_slot(std::size_t index) const { return case_.slots[input_slots() + index]; }

  std::vector<NodeTensor> tensors_at(const Endpoint& from, const std::vector<Node>& done,
                                     const Tensors& staged) const {
    if (from.node) {
      const std::vector<NodeTensor>& port = done[*from.node].outputs[from.port];
      return from.member ? std::vector{port.at(*from.member)} : port;
    }
    std::vector<NodeTensor> tensors;
    const Slot& slot = case_.slots[from.port];
    for (std::size_t index = slot.first; index < slot.first + slot.count; ++index)
      tensors.push_back({case_.tensors[index], staged[index]});
    return tensors;
  }

  Node wire(const Step& step, const std::vector<Node>& done, const Tensors& staged) const {
    const Definition& definition = step.op->definition;
    Node node{Ports(definition.inputs.size()), {}, step.attributes};
    for (const auto& [from, to] : step.edges) {
      for (NodeTensor& tensor : tensors_at(from, done, staged))
        node.inputs[to.port].push_back(std::move(tensor));
      if (node.inputs[to.port].size() > 1 && !definition.inputs[to.port].is_list) {
        throw Error("more than one tensor leads to '{}' of {}", definition.inputs[to.port].name,
                    definition.type);
      }
    }
    for (std::size_t port = 0; port < definition.outputs.size(); ++port) {
      const TensorSpec unknown{.shape = kUnknownRank,
                               .shape_from_data = definition.outputs[port].shape_from_data};
      node.outputs.emplace_back(step.output_counts[port], NodeTensor{unknown});
    }
    return node;
  }

  // An output that is named like an input starts as a copy of it, since other nodes may read that input.
  void allocate_outputs(const Definition& definition, Node& node) {
    for (std::size_t port = 0; port < node.outputs.size(); ++port) {
      const auto namesake =
          std::find_if(definition.inputs.begin(), definition.inputs.end(),
                       [&](const Parameter& input) { return input.name == definition.outputs[port].name; });
      for (std::size_t member = 0; member < node.outputs[port].size(); ++member) {
        NodeTensor& output = node.outputs[port][member];
        if (!is_known(output.spec.shape)) {
          throw Skip("{} infers the shape {}, which cannot be allocated", definition.type,
                     shape_text(output.spec.shape));
        }
        output.memory = workspace_.arena.tensor(output.spec.dtype, output.spec.shape);
        fill_elements(output.memory, fill_pattern(output.spec.dtype));
        if (namesake == definition.inputs.end()) continue;
        NodeTensor& input = node.inputs[namesake - definition.inputs.begin()].at(member);
        if (input.memory.dtype != output.spec.dtype || input.memory.shape != output.spec.shape) continue;
        copy_elements(input.memory, output.memory);
        input.memory = output.memory;
      }
    }
  }

  bool run_step(Operator& op, Node& node, const std::string& name, Outcome& outcome) {
    assign_dtypes(op, node);
    try {
      check_against_definition(op.definition, node);
    } catch (const Refusal& refusal) {
      throw Error("{}: {}", op.source.type, refusal.what());
    }
    assign_shapes(op, node);
    if (case_.variant == "graph_dyn") add_findings(outcome, check_dynamic_shapes(op, node));
    allocate_outputs(op.definition, node);
    return launch_kernel(op, node, tile_node(op, node, outcome), name, outcome);
  }

  void simulate(const Tensors& staged, Outcome& outcome) override {
    std::vector<Node> done;
    for (const Step& step : steps_) {
      const std::string label = fmt::format("o{} ({}): ", done.size(), step.op->source.name);
      const std::size_t earlier = outcome.findings.size();
      Node node = wire(step, done, staged);
      bool completed = false;
      try {
        completed = run_step(*step.op, node, fmt::format("{}.o{}", run_name(case_), done.size()), outcome);
      } catch (const Refusal& refusal) {
        outcome.refusal = label + refusal.what();
      } catch (const Fault& fault) {
        outcome.findings.push_back(fault.finding());
      }
      for (std::size_t index = earlier; index < outcome.findings.size(); ++index) {
        outcome.findings[index].message.insert(0, label);
        outcome.findings[index].untouched.clear();  // A step's output is not the case's.
      }
      if (!completed) return;
      done.push_back(std::move(node));
    }
    for (std::size_t index = 0; index < results_.size(); ++index) {
      std::size_t place = result_slot(index).first;
      for (const NodeTensor& result : tensors_at(results_[index], done, staged)) {
        const TensorSpec& stated = case_.tensors.at(place++);
        if (stated.dtype != result.spec.dtype ||
            (!stated.shape_from_data && stated.shape != result.spec.shape)) {
          outcome.findings.push_back(
              {stated.dtype != result.spec.dtype ? FindingKind::dtype : FindingKind::shape,
               fmt::format("{}: inference gives {} {}, not {} {}", case_.label(place - 1),
                           name(result.spec.dtype), shape_text(result.spec.shape), name(stated.dtype),
                           shape_text(stated.shape))});
        }
        outcome.outputs.push_back(result.memory);
      }
    }
  }

  static constexpr std::size_t kMostMembers = 4096;

  Workspace& workspace_;
  const Case& case_;
  std::vector<Step> steps_;
  std::vector<Endpoint> results_;
};

}  // namespace

std::unique_ptr<Call> make_graph_call(Operators& operators, Case& c) {
  return std::make_unique<GraphCall>(operators, c);
}

}  // namespace opvet::ascendc
