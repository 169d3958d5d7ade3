#include "targets/capi/capi_target.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "host/build_cache.h"
#include "targets/ascendc/direct/library_source.h"
#include "targets/capi/binding/steps.h"
#include "targets/capi/catalog.h"
#include "targets/capi/described_call.h"
#include "targets/capi/description/function_reader.h"

namespace opvet {
namespace capi {
namespace {

std::vector<Value> special_scalars(DType dtype) {
  std::vector<Value> values;
  for (const double real : {0.0, 1.0, -1.0, 0.3, -2.5}) values.push_back(Value::real(real));
  if (is_complex(dtype)) values.insert(values.end(), {Value::complex(0, 1), Value::complex(1, -0.3)});
  return values;
}

bool takes_only_scalars(const Function& function) {
  return std::ranges::count(function.parameters, Parameter::Kind::scalar, &Parameter::kind) > 0 &&
         std::ranges::count(function.parameters, Parameter::Kind::size, &Parameter::kind) == 0 &&
         std::ranges::count(function.operands, Role::output, &OperandRule::role) ==
             std::ssize(function.operands);
}

Binding binding_of(const TargetSettings& settings, Case& c) {
  return {description_for(settings, c), c, settings.seed};
}

template <class Work>
auto at_row(const Case& c, const Work& work) {
  return c.source.line == 0 ? work() : at_place(fmt::format("{}:{}", c.source.file, c.source.line), work);
}

// Across workers and combinations of macros.
bool is_first_sight(const std::string& compiler_messages) {
  static std::mutex mutex;
  static std::set<std::string> seen;
  const std::lock_guard lock(mutex);
  return seen.insert(compiler_messages).second;
}

class CApiTarget : public Target {
 public:
  explicit CApiTarget(Workspace& workspace) : workspace_(workspace), engine_(workspace) {}

  std::unique_ptr<Call> bind(Case& c) override {
    return at_row(c, [&] {
      Binding binding = binding_of(workspace_.settings, c);
      Session session = session_for(binding, c);
      return make_described_call(workspace_, engine_, std::move(session), std::move(binding));
    });
  }

  std::vector<Case> starting_cases(std::vector<std::string>& notes) override {
    const Description& api = named_description(workspace_.settings.api);
    std::vector<Case> cases;
    std::vector<std::string> absent;
    for (const Function& function : api.functions) {
      Case c{.kind = CaseKind::c_api, .name = function.name, .op = function.name};
      Binding binding = binding_of(workspace_.settings, c);
      const std::string& symbol = function.prototype.symbol;
      if (has_source() ? ascendc::chip_with(workspace_.settings, symbol, c) == nullptr
                       : engine_.locate(session_for(binding, c), {symbol}).empty()) {
        absent.push_back(function.name);
      } else {
        cases.push_back(std::move(c));
        if (takes_only_scalars(function)) {
          notes.push_back(
              fmt::format("{} gets only a few numbers; to try many, list each under `operands` as a vector",
                          function.name));
        }
      }
    }
    if (!absent.empty())
      notes.push_back(fmt::format("the library does not have {}", fmt::join(absent, ", ")));
    if (!api.unfinished.empty())
      notes.push_back(fmt::format("a {} is left in {}", kToDo, fmt::join(keys_of(api.unfinished), ", ")));
    return cases;
  }

  Space space(const Case& c) override {
    using Kind = Space::Parameter::Kind;
    Case copy = c;
    Binding binding = binding_of(workspace_.settings, copy);
    Space space{.tensors_follow_parameters = true};
    for (const Parameter& parameter : binding.function.parameters) {
      if (parameter.kind == Parameter::Kind::size) {
        space.parameters.push_back({parameter.name, Kind::size});
      } else if (parameter.kind == Parameter::Kind::scalar) {
        space.parameters.push_back(
            {parameter.name, Kind::scalar,
             special_scalars(binding.scope.dtype_of(parameter.name, parameter.rule.expression))});
      } else if (parameter.kind == Parameter::Kind::choice || parameter.kind == Parameter::Kind::increment) {
        space.parameters.push_back({parameter.name, Kind::choice, binding.scope.choices(parameter)});
      }
    }
    return space;
  }

 private:
  bool has_source() const { return !workspace_.settings.source_dirs.empty(); }

  Session session_for(Binding& binding, const Case& c) {
    const Description& api = binding.scope.description;
    const bool is_simulated =
        has_source() || (api.build && api.build->is_for_simulator() && workspace_.settings.library.empty());
    if (is_simulated && api.runtime != Runtime::acl)
      throw Error("the simulator runs only Ascend's libraries, and {} has no `device: acl`",
                  api.file.string());
    const Runtime runtime = is_simulated ? Runtime::simulator : api.runtime;
    return {.runtime = runtime,
            .device_index = engine_.device_index(runtime),
            .libraries = {{.candidates = has_source() ? std::vector{from_source(binding.function, api, c)}
                                                      : library_files(binding.scope)}},
            .setup = make_steps(Scope(api, api.setup, {}, false), {}, {}, {}),
            .success = api.success,
            .reads_error_hook = api.reads_error_hook,
            .error_text_symbol = is_simulated ? "opvet_logged_errors" : ""};
  }

  std::string from_source(const Function& function, const Description& api, const Case& c) {
    const std::string& symbol = function.prototype.symbol;
    const sim::ChipModel* chip = ascendc::chip_with(workspace_.settings, symbol, c);
    if (chip == nullptr) {
      engine_.refuse_missing(fmt::format("no file under {} defines {} for this chip",
                                         fmt::join(workspace_.settings.source_dirs, ", "), symbol));
    }
    std::set<std::string> others;
    for (const Function* caller : {&api.setup, &function}) {
      for (const Statement& step : caller->steps) {
        if (const auto called = api.prototypes.find(step.call.text); called != api.prototypes.end())
          others.insert(called->second.symbol);
      }
    }
    return ascendc::library_with(workspace_.settings, *chip, symbol, others);
  }

  std::vector<std::string> library_files(Scope& scope) {
    const Description& api = scope.description;
    if (const std::string& named = workspace_.settings.library; !named.empty()) {
      // The loader would not look for a bare name in the current folder.
      return {std::filesystem::exists(named) ? std::filesystem::absolute(named).string() : named};
    }
    if (api.build) return {built_library(*api.build, scope)};
    if (api.libraries.empty())
      throw Error("{} names no `library`; give one with --library", api.file.string());
    return api.libraries;
  }

  std::string built_library(const Build& build, Scope& scope) {
    std::vector<std::string> command = build.command;
    for (const auto& [name, formula] : build.macros) {
      const Value value = scope.evaluate(formula);
      const bool is_flag = value.kind() == Value::Kind::boolean;
      command.push_back(fmt::format("-D{}={}", name,
                                    value.kind() == Value::Kind::text ? value.as_text()
                                    : is_flag                         ? std::to_string(value.as_int64())
                                                                      : value.repr()));
    }
    if (build.is_for_simulator()) return ascendc::library_of(workspace_.settings, build.source, command);
    command.push_back(build.source);
    if (!built_.contains(command))
      built_[command] = build_cached(command, build.source.stem().string() + ".so");
    const BuildResult& result = built_[command];
    if (!result.product.empty()) return result.product;
    throw Error("{} does not compile{}", build.source.filename().string(),
                is_first_sight(result.messages) ? ":\n" + result.messages
                                                : "; another case has the compiler's message");
  }

  Workspace& workspace_;
  Engine engine_;
  std::map<std::vector<std::string>, BuildResult> built_;
};

}  // namespace
}  // namespace capi

void check_api_setting(const TargetSettings& settings) {
  if (!settings.api.empty()) capi::named_description(settings.api);
  if (!settings.source_dirs.empty() && !settings.library.empty())
    throw Error("--source builds the library, so leave out --library");
}

void check_capi_case(const TargetSettings& settings, Case c, Record& record) {
  try {
    capi::at_row(c, [&] {
      const capi::Binding binding = capi::binding_of(settings, c);
      Tensors unallocated(c.tensors.size());
      for (const capi::Operand& operand : binding.operands)
        unallocated[operand.tensor].strides = operand.strides;
      capi::make_steps(binding.scope, binding.operands, unallocated, binding.cells.nulls, binding.groups);
      if (!binding.cells.ignored.empty())
        record.warnings.push_back(binding.cells.ignored_text(binding.function));
    });
    record.op = c.op;
  } catch (const Skip& skip) {
    record.warnings.push_back(fmt::format("a run would skip it: {}", skip.what()));
  } catch (const Error& error) {
    record.status = Status::error;
    record.reason = error.what();
  }
}

std::optional<CallSize> size_of_call(const TargetSettings& settings, Case c) {
  try {
    capi::Binding binding(capi::description_for(settings, c), c, settings.seed, capi::Patterns::estimated);
    return CallSize{c.op, c.tensor_bytes(), !c.expect.empty() || binding.refusal || binding.is_empty()};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::unique_ptr<Target> make_capi_target(Workspace& workspace) {
  return std::make_unique<capi::CApiTarget>(workspace);
}

}  // namespace opvet
