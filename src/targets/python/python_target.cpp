#include "targets/python/python_target.h"

#include <algorithm>
#include <map>

#include "targets/python/case_contract.h"
#include "targets/python/input_maker.h"
#include "targets/python/python_call.h"
#include "targets/python/python_space.h"
#include "targets/python/reference/hosted_reference.h"
#include "targets/python/subject.h"
#include "targets/python/tasks/tasks.h"

namespace opvet {
namespace {

// Without an operator definition, the golden's parameters are the only source of a kernel's input names.
void name_inputs(const python::Subject& subject, Case& c) {
  if (subject.convention != Convention::kernel) return;
  for (std::size_t i = 0; i < std::min(c.slots.size(), subject.input_names.size()); ++i) {
    if (c.slots[i].role != Role::output && c.slots[i].name.empty()) c.slots[i].name = subject.input_names[i];
  }
}

class PythonTarget : public Target {
 public:
  explicit PythonTarget(Workspace& workspace) : workspace_(workspace) {}

  std::unique_ptr<Call> bind(Case& c) override {
    if (!c.options.task.empty()) return tasks::bind_solution(workspace_, c);
    if (workspace_.settings.forbid_framework) throw Error("--forbid-framework is only for benchmark tasks");
    const std::string& target = workspace_.settings.target;
    if (target.empty() && (c.op.empty() || !c.traits().spells_call)) {
      throw Error("the file does not name a Python callable to test: give --target MODULE.FUNCTION");
    }
    if (c.op.empty() || c.traits().only_parameters) c.op = target;
    std::shared_ptr<python::Subject>& subject = subjects_[python::subject_identity(c)];
    if (!subject) subject = python::inspect_subject(workspace_, c, true);
    name_inputs(*subject, c);
    python::take_made_arguments(workspace_, *subject, c);
    return python::bind_python_call(workspace_, c, subject);
  }

  Space space(const Case& c) override {
    if (!c.options.task.empty()) return tasks::space_of(c);
    const auto subject = subjects_.find(python::subject_identity(c));
    return subject == subjects_.end() || !subject->second ? Space() : python::space_of(*subject->second, c);
  }

 private:
  Workspace& workspace_;
  std::map<std::string, std::shared_ptr<python::Subject>> subjects_;
};

}  // namespace

std::unique_ptr<Target> make_python_target(Workspace& workspace) {
  return std::make_unique<PythonTarget>(workspace);
}

std::unique_ptr<Reference> make_plugin_reference(Workspace& workspace, Case& c,
                                                 const std::vector<std::string>& extra_plugins,
                                                 std::string_view chip,
                                                 std::vector<std::string> needed_attributes) {
  if (!c.options.task.empty()) return tasks::make_kernel_reference(workspace, c);
  const std::shared_ptr<python::Subject> subject =
      python::inspect_subject(workspace, c, false, extra_plugins);
  if (subject->soc.empty()) subject->soc = chip;
  name_inputs(*subject, c);
  c.contract = python::case_contract(c, *subject, python::offers_of(c, workspace.settings.seed));
  return std::make_unique<python::HostedReference>(workspace, c, subject, nullptr,
                                                   std::move(needed_attributes));
}

}  // namespace opvet
