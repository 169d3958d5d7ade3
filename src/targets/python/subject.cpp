#include "targets/python/subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "targets/python/value_json.h"
#include "tensor/convert.h"

namespace opvet::python {
namespace {

using nlohmann::json;

constexpr std::string_view kBackward = ".backward";
// In the order of their enums.
constexpr std::array<std::string_view, 4> kConventions = {"e2e", "kernel", "aclnn", "atk"};
constexpr std::array<std::string_view, 5> kReferenceKinds = {"none", "disabled", "same", "function", "hook"};

std::string without_backward(std::string name) {
  if (name.ends_with(kBackward)) name.resize(name.size() - kBackward.size());
  return name;
}

// A framework's own operator needs no process of its own, unless a plugin may have changed it.
void choose_hosts(Workspace& workspace, const std::string& target, Subject& subject) {
  // The usual case needs no NumPy host to look.
  const bool usual = target.starts_with("torch.") && !target.starts_with("torch.ops.");
  const json found =
      usual ? json{{"host", "torch"}, {"stock", true}}
            : workspace.python("numpy").call({{"call", "subjects:locate"}, {"subject", subject.key}});
  subject.host = found.at("host");
  subject.apart = !target.empty() && (found.at("stock") != true || !workspace.settings.plugins.empty());
  subject.target_key = subject.key;
}

// Loads the reference where the callable under test is not, and takes its signature from there.
void load_reference_apart(Workspace& workspace, Subject& subject) {
  json spec = json::parse(subject.key);
  spec["target_framework"] = subject.target.framework;
  subject.key = spec.dump();
  const json reply =
      workspace.python(subject.host)
          .call({{"call", "subjects:describe_reference"}, {"subject", subject.key}, {"imports", true}});
  if (subject.reference_kind == Subject::ReferenceKind::function)
    subject.reference = callee_from_json(reply.at("reference"));
}

Tolerance tolerance_from(const Value& stated) {
  Tolerance tolerance;
  for (std::size_t i = 0; i < stated.keys().size(); ++i) {
    const std::string& key = stated.keys()[i].as_text();
    const Value& value = stated.items()[i];
    if (value.is_none()) continue;
    if (key == "standard") {
      tolerance.standard = value.as_text();
    } else if (key == "level") {
      tolerance.level = value.as_text();
    } else if (value.is_number()) {
      tolerance.parameters[key] = static_cast<double>(value.as_number());
    }
  }
  return tolerance;
}

void read_declarations(const json& reply, Subject& subject) {
  at_place(reply.at("plugin").get<std::string>(), [&] {
    const Value tolerances = value_from_json(reply.at("tolerance"));
    for (std::size_t i = 0; i < tolerances.keys().size(); ++i) {
      // Plugins list types that no table can name, such as hifloat32.
      const std::optional<DType> dtype = find_dtype(tolerances.keys()[i].as_text());
      if (dtype) subject.tolerances[*dtype] = tolerance_from(tolerances.items()[i]);
    }
    subject.declared = parse_contract(reply.at("contract").get<std::string>());
  });
  subject.facts.own_dtype |= !reply.at("promote").get<bool>();
}

void read_module_state(const json& reply, const Host& host, Subject& subject) {
  for (const json& held : reply.at("module_state")) {
    const Tensor values = host.receive(held.at("values"));
    subject.module_state.push_back({.in_reference = held.at("in_reference"),
                                    .in_target = held.at("in_target"),
                                    .values = cast(values, values.dtype),
                                    .follows_dtype = held.at("follows_dtype"),
                                    .is_wider_in_target = held.at("is_wider_in_target"),
                                    .is_trainable = held.at("is_trainable"),
                                    .is_updatable = held.at("is_updatable")});
  }
}

// A custom operator's own name says nothing about it, but that of a stock reference does.
std::string telling_name(const Subject& subject, const Case& c) {
  if (subject.target.stock) return subject.target.name;
  if (subject.reference.stock) return subject.reference.name;
  return subject.convention == Convention::e2e ? "" : c.op;
}

// Where the row's own modules lie: beside its table, unless it says otherwise.
std::filesystem::path module_folder(const Case& c) {
  const std::string stated = c.traits().names_python ? c.options.op_dir : "";
  return stated.empty() ? std::filesystem::path(c.source.file).parent_path() : std::filesystem::path(stated);
}

}  // namespace

Host& target_host(Workspace& workspace, const Subject& subject) {
  return subject.apart ? workspace.python_under_test(subject.host) : workspace.python(subject.host);
}

std::string subject_identity(const Case& c) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", static_cast<int>(c.kind), c.op, c.reference,
                     module_folder(c).string(), c.options.api_type);
}

Callee callee_from_json(const json& callee) {
  if (callee.is_null()) return {};
  const json& can = callee.at("abilities");
  return {callee.at("name"),
          callee.at("framework"),
          callee.at("stock"),
          signatures_from_json(callee.at("overloads")),
          {can.at("views"), can.at("negative_strides"), can.at("gradients"), can.at("graphs"),
           can.at("bfloat16"), can.at("wide_scalars"), can.at("guards_own_memory"), can.at("devices")}};
}

Hook hook_from_json(const json& hook) {
  return {signatures_from_json(hook.at("overloads")), hook.at("is_class")};
}

const Hook* Subject::signature_of(const std::string& hook) const {
  const auto found = hook_signatures.find(hook);
  return found == hook_signatures.end() ? nullptr : &found->second;
}

std::shared_ptr<Subject> inspect_subject(Workspace& workspace, const Case& c, bool with_target,
                                         const std::vector<std::string>& extra_plugins) {
  const TargetSettings& settings = workspace.settings;
  auto subject = std::make_shared<Subject>();
  subject->convention = c.traits().convention;
  subject->soc = settings.soc;
  const bool atk = subject->convention == Convention::atk;

  std::string target;
  if (with_target) target = settings.target.empty() ? c.op : settings.target;
  subject->backward = with_target && (target.ends_with(kBackward) || c.op.ends_with(kBackward));
  target = without_backward(target);

  const std::string& stated_reference = settings.reference.empty() && !atk ? c.reference : settings.reference;
  const std::filesystem::path folder = module_folder(c);
  subject->key = json{{"convention", kConventions.at(static_cast<std::size_t>(subject->convention))},
                      {"op", without_backward(c.op)},
                      {"target", target},
                      {"reference", stated_reference},
                      {"atk_name", atk ? c.reference : ""},
                      {"api_type", c.options.api_type},
                      {"plugins", settings.plugins},
                      {"extra_plugins", extra_plugins},
                      {"any_namesake", settings.rules.namesake_reference || !settings.plugins.empty()},
                      {"folder", folder.empty() ? "." : folder.string()},
                      {"signatures", settings.signatures},
                      {"providers", settings.providers}}
                     .dump();

  try {
    choose_hosts(workspace, target, *subject);
    const json reply =
        target_host(workspace, *subject)
            .call({{"call", "subjects:describe"}, {"subject", subject->key}, {"imports", true}});
    read_module_state(reply, target_host(workspace, *subject), *subject);
    if (const json& chosen = reply.at("differentiated"); !chosen.is_null())
      subject->example = {chosen.get<std::set<std::string>>()};
    subject->always_guarded = reply.at("always_guarded");
    const std::string kind = reply.at("reference_kind");
    subject->reference_kind = static_cast<Subject::ReferenceKind>(
        std::find(kReferenceKinds.begin(), kReferenceKinds.end(), kind) - kReferenceKinds.begin());
    subject->target = callee_from_json(reply.at("target"));
    subject->reference = callee_from_json(reply.at("reference"));
    if (subject->apart) load_reference_apart(workspace, *subject);
    subject->reference_is_target = reply.at("reference_is_target");
    subject->hooks = reply.at("hooks").get<std::set<std::string>>();
    for (const auto& [name, hook] : reply.at("hook_signatures").items())
      subject->hook_signatures[name] = hook_from_json(hook);
    subject->input_names = reply.at("input_names").get<std::vector<std::string>>();
    const std::string wrapped = reply.value("wrapped_reference", "");
    subject->facts = operator_facts(wrapped.empty() ? telling_name(*subject, c) : wrapped);
    read_declarations(reply, *subject);
  } catch (const HostDied& died) {
    throw Error("while loading {} and its plugin: {}", target.empty() ? c.op : target, died.what());
  }
  return subject;
}

}  // namespace opvet::python
