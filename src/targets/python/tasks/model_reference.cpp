// A KernelBench task: a module, whose parameters follow its arguments among the case's tensors.
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cases/tasks/task_files.h"
#include "targets/python/reference/hosted_reference.h"
#include "targets/python/tasks/task_reference.h"
#include "targets/python/tasks/task_rules.h"

namespace opvet::tasks {
namespace {

using nlohmann::json;

class ModelReference : public TaskReference {
 public:
  ModelReference(Workspace& workspace, Case& c) : TaskReference(workspace, c) {
    if (const Value* stated = c.attributes.find(kDtypeAttribute)) dtype_ = parse_dtype(stated->as_text());
    json asked = request("models:describe", host(), {});
    asked["lowers"] = c.attributes.find(kFullSizeAttribute) == nullptr;
    described_ = host().call(asked);

    c.attributes.erase(kFullSizeAttribute);
    for (const json& size : described_.at("sizes"))
      c.attributes.set(size.at(0).get<std::string>(), Value::integer(size.at(1).get<std::int64_t>()));
    c.slots.clear();
    c.tensors.clear();
    for (const json& tensor : described_.at("tensors")) {
      c.add_slot(tensor.at("name"), Slot::Form::single, Role::input,
                 {{.dtype = parse_dtype(tensor.at("dtype").get<std::string>()),
                   .shape = tensor.at("shape").get<Shape>(),
                   .data = {.low = 0, .high = 0},
                   .structural = true}});
    }
    // Another device has another generator, and so drops other elements.
    c.contract.random |= described_.at("drops") == true && !python::runs_on_cpu(workspace);
  }

  void customize(Tensors& inputs) override {
    json asked = request("models:draw", host(), inputs);
    asked["varied"] = is_varied();
    asked["free_parameters"] = is_varied() ? matches().at("free") : json::array();
    changes_ = host().call(asked).at("changes");
  }

  void prepare_solution(json& request, Outcome& outcome) override {
    request["parameters"] = matches().at("names");
    const auto warn = [&](const json& items, std::string_view before, std::string_view after) {
      if (items.empty()) return;
      outcome.warnings.push_back(
          fmt::format("{}{}{}", before, fmt::join(items.get<std::vector<std::string>>(), ", "), after));
    };
    warn(described_.at("lowered"), "the task's sizes were lowered: ", "; --task-sizes full keeps them");
    warn(matches().at("unlike"), "built under the same seed, the solution has no parameter equal to ", "");
    if (!changes_.empty()) outcome.details["varied"] = changes_;
    std::vector<std::string> sizes;
    for (const json& size : described_.at("sizes"))
      sizes.push_back(fmt::format("{}={}", size.at(0).get<std::string>(), size.at(1).get<std::int64_t>()));
    outcome.details["task_sizes"] = fmt::format("{}", fmt::join(sizes, ","));
  }

  std::string task_verdict(const Tensors& inputs, const Tensors& actual) override {
    if (is_varied()) return {};
    if (actual.empty()) return verdict_text("there is no result");
    return verdict_text(
        kernelbench_objection(actual, results_as_written(inputs, Precision::declared), dtype_));
  }

 private:
  bool is_varied() const { return case_.attributes.get(kVariedAttribute) == Value::boolean(true); }

  void add_arguments(json& request) const override {
    json& sizes = request["sizes"] = json::object();
    for (const auto& [size, value] : case_.attributes.as_fields()) {
      if (size != kDtypeAttribute && size != kVariedAttribute && size != kFullSizeAttribute)
        sizes[size] = value->as_int64();
    }
    request["dtype"] = name(dtype_);
    if (described_.is_null()) return;
    request["args"] = described_.at("args");
    request["kwargs"] = json::object();
    request["parameters"] = described_.at("parameters");
  }

  // Which of the solution's parameters stands for each of the reference's.
  const json& matches() {
    if (!matches_.is_null()) return matches_;
    matches_ = {{"names", json::array()}, {"free", json::array()}, {"unlike", json::array()}};
    if (described_.at("parameters").empty()) return matches_;
    json asked = request("solutions:match", host(), {});
    asked["digests"] = host().call(request("models:digests", host(), {})).at("digests");
    if (!python::runs_on_cpu(workspace_)) asked["device"] = workspace_.device;
    try {
      matches_.update(call_solution_host(workspace_, asked));
    } catch (const HostDied&) {  // NOLINT(bugprone-empty-catch): the call meets it again, and fails.
    }
    return matches_;
  }

  DType dtype_ = DType::float32;
  json described_;
  json matches_;
  std::string changes_;
};

}  // namespace

std::unique_ptr<TaskReference> make_model_reference(Workspace& workspace, Case& c) {
  return std::make_unique<ModelReference>(workspace, c);
}

}  // namespace opvet::tasks
