#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cases/case.h"
#include "operators/facts.h"
#include "targets/python/signature.h"
#include "targets/workspace.h"

namespace opvet::python {

// What a framework's host says that it can do: see `Abilities` in python/opvet/host/frameworks.py.
struct Abilities {
  bool views = false, negative_strides = false, gradients = false, graphs = false;
  bool bfloat16 = true, wide_scalars = false, guards_own_memory = false, devices = false;
};

struct Callee {
  std::string name;  // Empty: there is none.
  std::string framework;
  bool stock = false;  // A framework's own operator.
  std::vector<Signature> overloads;
  Abilities can;
};

struct Hook {
  std::vector<Signature> signature;  // Just one.
  bool is_class = false;
};

// A parameter or buffer of the reference's module: see python/opvet/host/modules.py.
struct ModuleTensor {
  std::string in_reference;
  std::string in_target;  // Empty where the call under test has no such tensor.
  Tensor values;
  bool follows_dtype = false;  // It takes the dtype of the case.
  bool is_wider_in_target = false;
  bool is_trainable = false;
  bool is_updatable = false;  // Both sides would follow a change of its values.
};

// What `opvet.check` knows of the example that its rows were written from.
struct Example {
  std::set<std::string> differentiated;
};

struct WrittenInputs {
  std::set<std::size_t> slots;
  std::vector<std::string> warnings;
};

// What the host knows about one operator: its callable, its reference and its plugin.
struct Subject {
  enum class ReferenceKind : std::uint8_t {
    none,
    disabled,
    same,      // The stock operator itself, on the CPU in a wider dtype.
    function,  // Called by its own signature.
    hook,      // Called by the convention.
  };

  std::string key;         // Every request carries it, so that a new host process needs no setting up.
  std::string target_key;  // The same for calls of the callable under test.
  std::string host;
  bool apart = false;  // That callable has a process of its own.
  Convention convention = Convention::e2e;
  std::string soc;  // The chip that hooks are told of.
  bool backward = false;
  Callee target;
  Callee reference;
  ReferenceKind reference_kind = ReferenceKind::none;
  bool reference_is_target = false;

  std::set<std::string> hooks;
  std::map<std::string, Hook> hook_signatures;  // Of those that take the call's arguments.
  std::vector<std::string> input_names;         // The golden's positional parameters.
  std::map<DType, Tolerance> tolerances;
  OperatorFacts facts;
  Contract declared;  // By the plugin.
  std::optional<Example> example;
  std::vector<ModuleTensor> module_state;
  bool always_guarded = false;  // Its kernels write through pointers, so no run goes without guards.

  std::map<std::string, WrittenInputs> written;  // By writing_key().
  std::set<std::size_t> written_by_target;       // The tensors that it has been seen to change.

  // What unpromoted calls returned, by their dtypes and attributes. Empty where the call failed.
  std::map<std::string, std::vector<DType>> result_dtypes;

  bool has(const std::string& hook) const { return hooks.contains(hook); }
  const Hook* signature_of(const std::string& hook) const;
};

Host& target_host(Workspace& workspace, const Subject& subject);

// Equal for cases that share a Subject.
std::string subject_identity(const Case& c);

// Asks the host, which loads the plugin. `with_target` also finds the callable under test. Throws Error.
std::shared_ptr<Subject> inspect_subject(Workspace& workspace, const Case& c, bool with_target,
                                         const std::vector<std::string>& extra_plugins = {});

Callee callee_from_json(const nlohmann::json& callee);
Hook hook_from_json(const nlohmann::json& hook);

}  // namespace opvet::python
