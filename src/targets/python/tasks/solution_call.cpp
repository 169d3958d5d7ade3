// A task's Python solution, in a process apart from its reference.
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cases/tasks/task_files.h"
#include "targets/determinism.h"
#include "targets/python/call_replies.h"
#include "targets/python/reference/hosted_reference.h"
#include "targets/python/tasks/task_reference.h"
#include "targets/python/tasks/tasks.h"
#include "tensor/convert.h"

namespace opvet::tasks {
namespace {

using nlohmann::json;

// It takes no other layouts, since both formats promise a solution contiguous inputs.
class SolutionCall : public Call {
 public:
  SolutionCall(Workspace& workspace, Case& c)
      : workspace_(workspace),
        case_(c),
        reference_(is_model_task(c) ? make_model_reference(workspace, c)
                                    : make_golden_reference(workspace, c)) {}

  Reference& reference() override { return *reference_; }

  CallTraits traits() const override { return {.can_guard_own_memory = true}; }

  Outcome run(const Tensors& staged, FillKind fill) override { return scrutinise(staged, fill, {}); }

  Outcome scrutinise(const Tensors& staged, FillKind fill, const Scrutiny& scrutiny) override {
    Outcome outcome;
    json asked = request("solutions:run", staged, outcome);
    asked["fill"] = python::allocator_byte(fill);
    asked["result_elements"] = reference_->result_elements();
    if (scrutiny.guards_own_memory) asked["guard_own_memory"] = true;
    asked["calls_twice"] = !has_run_;
    const json reply = std::exchange(has_run_, true) ? call(asked) : call_twice(asked, staged);
    if (!python::read_ending(reply, fill, outcome)) return outcome;

    outcome.outputs = results_in(reply, host());
    reference_->results_were_contiguous = reply.at("contiguous");
    if (const std::string type = reply.at("strange_type"); !type.empty()) {
      outcome.findings.push_back(
          {FindingKind::dtype,
           fmt::format("it returned a {}, not a plain tensor; such an object can put off its "
                       "work until the clock has stopped",
                       type)});
    }
    note_operators(reply.at("operators").get<std::vector<std::string>>(), outcome);
    if (reply.at("repeats_itself") == true && reference_->follows_its_inputs(staged)) {
      outcome.findings.push_back(
          {FindingKind::value,
           "called again with its inputs halved, it gave the same result, unlike the reference"});
    }
    return outcome;
  }

  std::vector<double> time(const Tensors& staged, const TimingRequest& timing) override {
    Outcome unused;
    json asked = request("solutions:time", staged, unused);
    asked["warmup"] = timing.warmup;
    asked["repeats"] = timing.repeats;
    asked["cold_cache"] = timing.cold_cache;
    return call(asked).at("microseconds").get<std::vector<double>>();
  }

 private:
  Host& host() const { return workspace_.python_under_test("torch"); }

  json request(const char* function, const Tensors& staged, Outcome& outcome) {
    json further = json::object();
    reference_->prepare_solution(further, outcome);
    json made = reference_->request(function, host(), staged);
    made.update(further);
    if (!python::runs_on_cpu(workspace_)) made["device"] = workspace_.device;
    if (const int level = deterministic_level(workspace_.settings, case_)) made["deterministic"] = level;
    return made;
  }

  json call(const json& request) const {
    json reply = call_solution_host(workspace_, request);
    python::require_device(reply, workspace_, host());
    return reply;
  }

  // The host changes the inputs for the second call, and cannot put them back if that one ends it.
  json call_twice(const json& request, const Tensors& staged) const {
    Tensors before;
    for (const Tensor& input : staged) before.push_back(cast(input, input.dtype));
    try {
      return call(request);
    } catch (const HostDied&) {
      for (std::size_t i = 0; i < staged.size(); ++i) copy_elements(before[i], staged[i]);
      throw;
    }
  }

  void note_operators(const std::vector<std::string>& operators, Outcome& outcome) const {
    outcome.details["framework_operators"] = fmt::format("{}", fmt::join(operators, " "));
    if (operators.empty() || !workspace_.settings.forbid_framework) return;
    outcome.findings.push_back(
        {FindingKind::status,
         fmt::format("it calls the framework's {} (--forbid-framework)", fmt::join(operators, ", "))});
  }

  Workspace& workspace_;
  const Case& case_;
  std::unique_ptr<TaskReference> reference_;
  bool has_run_ = false;
};

}  // namespace

std::unique_ptr<Call> bind_solution(Workspace& workspace, Case& c) {
  if (!c.variant.empty()) throw Skip("a task's solution is not compiled as a graph");
  return std::make_unique<SolutionCall>(workspace, c);
}

Space space_of(const Case& c) {
  Space space{.tensors_follow_parameters = is_model_task(c)};
  if (space.tensors_follow_parameters) {
    for (const auto& [name, value] : c.attributes.as_fields()) {
      if (value->kind() == Value::Kind::integer)
        space.parameters.push_back({name, Space::Parameter::Kind::size});
    }
    return space;
  }
  // The task's other cases have the other dtypes that it asks for.
  std::vector<DType>& dtypes = space.dtype_sets.emplace_back(c.slots.size());
  for (const TensorSpec& spec : c.tensors) dtypes[spec.slot] = spec.dtype;
  return space;
}

}  // namespace opvet::tasks
