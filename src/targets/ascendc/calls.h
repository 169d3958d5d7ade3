#pragma once

#include <functional>
#include <memory>

#include "targets/ascendc/operator.h"
#include "targets/target.h"

// The three ways in which a case is run. Each binds `c`, which must outlive the call.
namespace opvet::ascendc {

// One operator on real tensors.
std::unique_ptr<Call> make_kernel_call(Operator& op, Case& c);
// Inference and tiling alone, at any size. `outputs_stated` says whether the outputs are expectations.
std::unique_ptr<Call> make_host_only_call(Operator& op, Case& c, bool outputs_stated);
// The operators of `graph_ops`, in order.
std::unique_ptr<Call> make_graph_call(Operators& operators, Case& c);

// Whether the row asks for a host-only run, by `host_only` or by expecting a refusal.
bool is_host_only(const Case& c);

// The folders in which the operator keeps its goldens and input hooks.
std::vector<std::string> own_plugins(const std::filesystem::path& folder);

// What they share.
class SimulatedCall : public Call {
 public:
  Reference& reference() override { return *reference_; }
  CallTraits traits() const override { return {.reference_optional = true}; }
  Outcome run(const Tensors& staged, FillKind fill) final;
  std::vector<double> time(const Tensors& staged, const TimingRequest& request) final;

 protected:
  SimulatedCall();
  // Looks for a reference, also among `plugins`.
  void find_reference(const Operator& op, Case& c, const std::vector<std::string>& plugins);
  // A Refusal or Fault that it throws becomes part of the outcome.
  virtual void simulate(const Tensors& staged, Outcome& outcome) = 0;

 private:
  std::unique_ptr<Reference> reference_;
};

// Names the tiling of a case, for Call::path.
std::string tiling_path(Operator& op, const Case& c);
// The name of a case's trace.
std::string run_name(const Case& c);
// Throws Error if the row has this column, since `step`, which would check it, does not run.
void refuse_expectation(const Case& c, const char* column, const char* step);
void add_findings(Outcome& outcome, const std::vector<Finding>& findings);

}  // namespace opvet::ascendc
