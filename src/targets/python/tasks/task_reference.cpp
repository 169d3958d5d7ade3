#include "targets/python/tasks/task_reference.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cases/tasks/task_files.h"
#include "targets/python/declared_outputs.h"
#include "targets/python/messages.h"
#include "targets/python/promotion.h"
#include "targets/python/reference/hosted_reference.h"
#include "tensor/convert.h"

namespace opvet::tasks {

using nlohmann::json;

TaskReference::TaskReference(Workspace& workspace, Case& c) : workspace_(workspace), case_(c) {
  if (!workspace.settings.reference.empty())
    throw Error("a task has its own reference; leave out --reference");
  if (workspace.settings.plugins.empty()) return;
  const auto subject = python::inspect_subject(workspace, c, false);
  for (const std::string& hook : subject->hooks) {
    if (hook != "contract" && hook != "tolerance")
      throw Error("a task's plugin may give a contract and a tolerance, but not '{}'", hook);
  }
  tolerances_ = subject->tolerances;
  c.contract.merge(subject->declared);
}

json TaskReference::request(const char* function, Host& to, const Tensors& tensors) const {
  json made = {{"call", fmt::format("tasks.{}", function)},
               {"task", case_.options.task},
               {"format", is_model_task(case_) ? "models" : "goldens"},
               {"target", workspace_.settings.target},
               {"seed", python::host_seed(case_, workspace_)},
               {"tensors", json::array()}};
  for (const Tensor& tensor : tensors) made["tensors"].push_back(to.send(tensor));
  add_arguments(made);
  return made;
}

Tensors TaskReference::copies(const Tensors& inputs, Precision precision) const {
  Tensors lent(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].present()) continue;
    lent[i] = workspace_.arena.tensor(python::widened(case_.tensors[i].dtype, precision), inputs[i].shape);
    convert(inputs[i], lent[i]);
  }
  return lent;
}

Tensors TaskReference::evaluate(const Tensors& inputs, Precision precision, bool widens_casts) {
  if (first_inputs_.empty()) first_inputs_ = inputs;
  const bool first = same_memory(inputs, first_inputs_);
  if (first && !widens_casts && first_results_.contains(precision)) return first_results_[precision];

  const Tensors lent = copies(inputs, precision);
  json asked = request("references:compute", host(), lent);
  asked["promoted"] = precision != Precision::declared;
  asked["widens_casts"] = widens_casts;
  const json reply = host().call(asked);
  Tensors results = results_in(reply, host());
  if (first && reply.at("as_written") == true) first_results_[precision] = results;
  return results;
}

Tensors TaskReference::results_as_written(const Tensors& inputs, Precision precision) {
  return evaluate(inputs, std::max(precision, ceiling_), false);
}

std::optional<Expected> TaskReference::compute(const Tensors& inputs, Precision precision) {
  std::optional<Tensors> results;
  while (!results) {
    precision = std::max(precision, ceiling_);
    const bool widens_casts = widens_casts_ && precision == Precision::widest;
    try {
      results = evaluate(inputs, precision, widens_casts);
    } catch (const Error&) {
      if (result_dtypes_ || precision == Precision::declared) throw;
      widens_casts_ = false;
      if (!widens_casts)
        ceiling_ = precision == Precision::widest ? Precision::promoted : Precision::declared;
    }
  }
  if (!result_dtypes_) {
    std::vector<DType>& dtypes = result_dtypes_.emplace();
    for (const Tensor& result : *results)
      result_elements_.push_back(result.present() ? result.elements() : 0);
    try {
      for (const Tensor& result : results_as_written(inputs, Precision::declared))
        dtypes.push_back(result.dtype);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the CPU lacks some 16-bit operators.
    }
  }
  Expected expected{.promoted = precision != Precision::declared || !python::working_dtype(case_),
                    .independent = true};
  for (std::size_t i = 0; i < results->size(); ++i) {
    Expected::Output& output = expected.outputs.emplace_back(Expected::Output{(*results)[i]});
    if (result_dtypes_->size() == results->size()) output.dtype = (*result_dtypes_)[i];
  }
  return expected;
}

Tolerance TaskReference::tolerance(DType output) const {
  const auto found = tolerances_.find(output);
  return found == tolerances_.end() ? Tolerance() : found->second;
}

std::vector<double> TaskReference::time_third_party(const Tensors& inputs, int repeats) {
  const Tensors lent = copies(inputs, Precision::declared);
  json asked = request("references:time", host(), lent);
  const std::string& device = workspace_.settings.third_party_device;
  asked["device"] = !device.empty() ? device : python::runs_on_cpu(workspace_) ? "cpu" : workspace_.device;
  asked["repeats"] = repeats;
  return host().call(asked).at("microseconds").get<std::vector<double>>();
}

bool TaskReference::follows_its_inputs(const Tensors& inputs) {
  const Tensors lent = copies(inputs, ceiling_);
  json asked = request("references:follows_its_inputs", host(), lent);
  asked["promoted"] = ceiling_ != Precision::declared;
  return host().call(asked).at("follows");
}

std::vector<std::int64_t> TaskReference::result_elements() const { return result_elements_; }

Tensors results_in(const json& reply, const Host& host) {
  Tensors tensors;
  for (const python::Result& result : python::read_results(reply, host, {})) tensors.push_back(result.tensor);
  return tensors;
}

json call_solution_host(Workspace& workspace, const json& request) {
  Host& host = workspace.python_under_test("torch");
  const json reply = host.call(request);
  return reply.contains("taken") ? host.call(request) : reply;
}

}  // namespace opvet::tasks
