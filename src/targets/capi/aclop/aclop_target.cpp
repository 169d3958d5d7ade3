#include "targets/capi/aclop/aclop_target.h"

#include <algorithm>

#include "targets/ascendc/binding.h"
#include "targets/capi/aclnn/acl_calls.h"
#include "targets/capi/aclnn/packages.h"
#include "targets/capi/aclop/installed_operators.h"
#include "targets/capi/aclop/launch_steps.h"
#include "targets/capi/engine_call.h"
#include "targets/determinism.h"
#include "targets/python/python_target.h"

namespace opvet {
namespace aclop {
namespace {

namespace fs = std::filesystem;

// The `tests/assets/golden.py` of a named operator folder, or of the one that the table lies in.
std::vector<std::string> own_golden(const TargetSettings& settings, const Case& c) {
  std::vector<fs::path> folders(settings.op_dirs.begin(), settings.op_dirs.end());
  for (fs::path folder = fs::absolute(c.source.file); folder.has_relative_path();)
    folders.push_back(folder = folder.parent_path());
  for (const fs::path& folder : folders) {
    if (const fs::path golden = folder / "tests/assets/golden.py"; fs::exists(golden)) return {golden};
  }
  return {};
}

std::unique_ptr<Reference> reference_for(Workspace& workspace, Case& c) {
  const TargetSettings& settings = workspace.settings;
  const std::vector<std::string> golden = own_golden(settings, c);
  // As on the simulator, only TTK's commands fall back on a NumPy function of the same name.
  if (golden.empty() && settings.plugins.empty() && settings.reference.empty() &&
      !settings.rules.namesake_reference)
    return std::make_unique<NoReference>();
  return make_plugin_reference(workspace, c, golden);
}

class InstalledCall : public capi::EngineCall {
 public:
  InstalledCall(Workspace& workspace, capi::Engine& engine, capi::Session session,
                const InstalledOperator& op, Case& c)
      : EngineCall(engine, std::move(session), op.definition.type, std::nullopt),
        operator_(op),
        case_(c),
        options_{
            .compiles = c.kind == CaseKind::graph ? c.variant.empty() : workspace.settings.static_kernels,
            .deterministic_level = deterministic_level(workspace.settings, c)},
        reference_(reference_for(workspace, c)) {}

  CallTraits traits() const override {
    return {.alignment = aclnn::kStorageAlignment, .reference_optional = true};
  }
  Reference& reference() override { return *reference_; }

 private:
  capi::Program make_program(const Tensors& staged) const override {
    return aclop::make_program(operator_.definition, case_, staged, options_);
  }

  std::string status_name(std::int64_t /*status*/) const override { return {}; }

  void review(const capi::Report& report, Outcome& outcome) const override {
    if (report.failure && report.failure->symbol != kExecute)
      throw Error("{}", failure_text(*report.failure));
    outcome.details["installed_operator"] =
        fmt::format("{} in {}", operator_.definition.type, operator_.file);
  }

  void collect_outputs(const Tensors& staged, const capi::Report& report, Outcome& outcome) override {
    for (std::size_t i = 0; i < staged.size(); ++i) {
      if (case_.role(i) == Role::input) continue;
      Tensor& output = outcome.outputs.emplace_back(staged[i]);
      if (!case_.tensors[i].shape_from_data) continue;
      const std::optional<Shape> shape = final_shape(report, i, output.shape.size());
      if (!shape)
        outcome.findings.push_back(
            {FindingKind::shape, case_.label(i) + ": the call gave it another rank than the row's"});
      if (!shape || !aclnn::cut_to_shape(*shape, case_, i, output, outcome.findings))
        return outcome.outputs.clear();
    }
  }

  const InstalledOperator& operator_;
  Case& case_;
  LaunchOptions options_;
  std::unique_ptr<Reference> reference_;
};

void skip_what_needs_source(const Case& c) {
  if (c.options.host_only != HostOnly::no) throw Skip("a row with host_only runs only on the simulator");
  for (const char* column : {"expect_tiling", "output_shape_ranges", "graph_ops"}) {
    const Value& stated = c.options.cell(column);
    if (!stated.is_none() && !(stated.is_sequence() && stated.items().empty()))
      throw Skip("a row with {} runs only on the simulator", column);
  }
  if (!c.expect.empty()) throw Skip("a row with expect runs only on the simulator");
}

class AclopTarget : public Target {
 public:
  explicit AclopTarget(Workspace& workspace)
      : workspace_(workspace), engine_(workspace), operators_(workspace.settings.soc) {}

  std::unique_ptr<Call> bind(Case& c) override {
    const TargetSettings& settings = workspace_.settings;
    if (settings.force_block_dim > 0 || settings.sim_cores > 0 || !settings.compile_options.empty())
      throw Error(
          "on an NPU, CANN compiles and tiles the operator, so opvet cannot set its cores or compile "
          "options");
    skip_what_needs_source(c);
    const InstalledOperator* op = operators_.find(c.op);
    if (op == nullptr) engine_.refuse_missing(fmt::format("no installed package has the operator {}", c.op));
    ascendc::match_slots(op->definition, c);
    aclnn::skip_packed_tensors(c);
    for (std::size_t i = 0; i < c.tensors.size(); ++i) {
      if (!is_known(c.tensors[i].shape))
        throw Error("on an NPU, the row must give the shape of {}", c.label(i));
    }
    capi::Library compiler = aclnn::support_library({"libacl_op_compiler.so"});
    compiler.optional = false;
    return std::make_unique<InstalledCall>(
        workspace_, engine_,
        aclnn::acl_session(engine_, {aclnn::support_library({"libascendcl.so"}), compiler}), *op, c);
  }

 private:
  Workspace& workspace_;
  capi::Engine engine_;
  InstalledOperators operators_;
};

}  // namespace
}  // namespace aclop

std::unique_ptr<Target> make_aclop_target(Workspace& workspace) {
  return std::make_unique<aclop::AclopTarget>(workspace);
}

}  // namespace opvet
