#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "targets/target.h"

namespace opvet::tasks {

// What the references of both formats share: calls of the task's own code in the reference's host.
class TaskReference : public Reference {
 public:
  std::optional<Expected> compute(const Tensors& inputs, Precision precision) override;
  Tolerance tolerance(DType output) const override;
  std::vector<double> time_third_party(const Tensors& inputs, int repeats) override;

  // A request for `function` that names the task and how it is called on these tensors.
  nlohmann::json request(const char* function, Host& to, const Tensors& tensors) const;
  // Adds what else the solution's host must know, and what the record should say.
  virtual void prepare_solution(nlohmann::json& /*request*/, Outcome& /*outcome*/) {}
  // Whether its results differ plainly once the floating arguments are halved.
  bool follows_its_inputs(const Tensors& inputs);
  // The size of each output, once it has run.
  std::vector<std::int64_t> result_elements() const;

  // What the solution last returned, which the copies that are judged no longer show.
  bool results_were_contiguous = true;

 protected:
  TaskReference(Workspace& workspace, Case& c);

  Host& host() const { return workspace_.python("torch"); }
  // Adds "args" and "kwargs".
  virtual void add_arguments(nlohmann::json& request) const = 0;
  // The results of the task's code as it is written, on inputs of this precision.
  Tensors results_as_written(const Tensors& inputs, Precision precision);
  Tensors copies(const Tensors& inputs, Precision precision) const;

  Workspace& workspace_;
  Case& case_;

 private:
  Tensors evaluate(const Tensors& inputs, Precision precision, bool widens_casts);

  std::map<DType, Tolerance> tolerances_;
  Precision ceiling_ = Precision::widest;
  bool widens_casts_ = true;
  // Each precision's results on the first inputs, which the judge and the task's rule both ask for.
  Tensors first_inputs_;
  std::map<Precision, Tensors> first_results_;
  std::optional<std::vector<DType>> result_dtypes_;
  std::vector<std::int64_t> result_elements_;
};

// KernelBench's. It gives the case its sizes and tensors.
std::unique_ptr<TaskReference> make_model_reference(Workspace& workspace, Case& c);
// cann-bench's.
std::unique_ptr<TaskReference> make_golden_reference(Workspace& workspace, Case& c);

// The tensors of a reply's "results".
Tensors results_in(const nlohmann::json& reply, const Host& host);
// Calls the host of the solution, which is replaced first if it has loaded another.
nlohmann::json call_solution_host(Workspace& workspace, const nlohmann::json& request);

}  // namespace opvet::tasks
