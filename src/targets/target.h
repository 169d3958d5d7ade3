#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "cases/case.h"
#include "targets/reference.h"
#include "targets/vocabulary.h"
#include "targets/workspace.h"
#include "tensor/guarded.h"

namespace opvet {

// The worker's device cannot be opened. The case is not at fault, and goes to another device if there is one.
class DeviceUnavailable : public Error {
 public:
  using Error::Error;
};

struct Outcome {
  // In the order that the reference gives them: staged tensors (or parts of them), or ones the call made.
  Tensors outputs;
  // What memory that the operator allocated for itself held beforehand, where that is known.
  std::optional<Fill> own_memory_fill;
  // Set when the call declined cleanly: an exception, or a status other than success. The runner makes it a
  // `status` finding, unless the case expects it or a probe's contract allows it.
  std::string refusal;
  std::vector<Finding> findings;  // What only the target can see: a simulator's checks, a wrong status.
  std::vector<std::string> warnings;
  std::map<std::string, std::string> details;
  std::map<std::size_t, std::string> meanings;  // Of outputs that the call did not return: "gradient of x".
  std::set<std::size_t> gradients;              // The outputs of a backward pass.
  std::set<std::size_t> handed_back;  // Inputs whose memory came back as an output, as `in_place` allows.
};

struct CallTraits {
  std::size_t alignment = 64;
  bool may_misalign = false;  // Storage may start at any multiple of the element size.
  // A negative case: no reference runs and no tensor may change. `run` itself reports a wrong status.
  bool expects_refusal = false;
  // Nothing is allocated: `run` gets no tensors, and its findings are the whole verdict.
  bool host_only = false;
  // A missing reference leaves values unchecked, as for white-box cases; otherwise it is an `error`.
  bool reference_optional = false;
  // The right result is a copy or a constant whatever the inputs hold, so that does not make the case weak.
  bool trivial_result = false;
  // What it can do of a Scrutiny.
  bool takes_objects = false;
  bool can_guard_own_memory = false;
};

// Further checks of one run, which only the target can make.
struct Scrutiny {
  // Values for a first call on the same tensor objects, whose results must then outlast the second.
  Tensors earlier;
  bool guards_own_memory = false;  // Put a guard behind what the operator allocates for itself.
};

struct TimingRequest {
  int warmup = 0;
  int repeats = 1;
  bool cold_cache = false;
};

// One case, bound to the code under test. It can be run many times, on different values and layouts.
class Call {
 public:
  virtual ~Call() = default;

  virtual CallTraits traits() const { return {}; }
  virtual Reference& reference() = 0;

  // `staged` has one guarded arena tensor per Case::tensors, with inputs filled and pure outputs poisoned.
  // The runner checks guards and inputs afterwards, so a target with device memory copies each whole storage
  // and its guards there and back. `fill` is for memory that the operator allocates or is lent.
  // HostDied makes the case a `fail`; Error and Skip keep their meaning.
  virtual Outcome run(const Tensors& staged, FillKind fill) = 0;
  virtual Outcome scrutinise(const Tensors& staged, FillKind fill, const Scrutiny& /*scrutiny*/) {
    return run(staged, fill);
  }

  // Could `run` pass tensor number `tensor` in this layout? If so it reads the layout off the staged tensor,
  // as a C API derives `ld` or `inc` from the strides.
  virtual bool takes_layout(std::size_t /*tensor*/, const Layout& /*layout*/) const { return false; }

  // Microseconds for each repeat, by device events where there is a device.
  virtual std::vector<double> time(const Tensors& /*staged*/, const TimingRequest& /*request*/) {
    throw Skip("this target cannot be timed");
  }

  // Names the code path that this case takes, such as a tiling key and split, without running it.
  // `explore` looks for the sizes where it changes. Empty when not known.
  virtual std::string path() { return {}; }
};

// What `explore` may vary in a case, beyond the tensors that the case itself lists.
struct Space {
  struct Parameter {
    enum class Kind : std::uint8_t { size, choice, scalar };
    std::string name;  // An attribute.
    Kind kind = Kind::choice;
    std::vector<Value> values;  // A choice's values, the plainest first; a scalar's special ones.
  };
  std::vector<Parameter> parameters;
  std::vector<std::vector<DType>> dtype_sets;  // The supported dtypes, one per slot; empty when not known.
  bool tensors_follow_parameters = false;      // `bind` derives the tensors, as for a C API.
  // Arguments that the case leaves out, at their defaults. The reference takes them too.
  Value defaults = Value::dict();
  std::vector<std::size_t> optional_slots;  // Those that may be absent.
  std::vector<DType> lacking_dtypes;        // Its framework has none of these.
  // The reference is its author's own code, which may take more than the operator is meant to.
  bool own_reference = false;
};

// A case that a target made up for an operator, with what about it may not be valid.
struct Guess {
  bool is_certain() const { return !assumes_outputs && !relates_shapes && !has_indices && chosen.empty(); }

  Case c;
  bool assumes_outputs = false;  // No inference gave their shapes.
  bool relates_shapes = false;   // The inputs' shapes depend on each other in a way that was guessed.
  bool has_indices = false;
  std::vector<std::string> chosen;  // The attributes and constants that have no default, or another one.
};

// Whether a case only names an operator, and leaves the rest to Target::guesses.
inline bool is_blank(const Case& c) {
  return c.traits().from_source && c.source.file.empty() && !c.outputs_stated;
}

// A kind of thing under test. Each worker has its own, for as long as the run lasts.
class Target {
 public:
  virtual ~Target() = default;

  // Completes the case in place: slot names and roles, tensors that follow from parameters, the contract.
  // An output with a shape of [-2] is one whose shape `explore` left for the target to infer.
  // Allocates no tensor. `c` must outlive the call. Throws Error or Skip.
  virtual std::unique_ptr<Call> bind(Case& c) = 0;

  // For `explore` with no table: a plain or blank case for each function or operator. What was left out,
  // and why, goes to `notes`.
  virtual std::vector<Case> starting_cases(std::vector<std::string>& /*notes*/) { return {}; }
  // At least one, the likeliest first. Throws Error or Skip.
  virtual std::vector<Guess> guesses(const Case& blank) { throw Skip("{} needs a row", blank.op); }
  virtual Space space(const Case& /*c*/) { return {}; }
  virtual Vocabulary vocabulary(const Case& /*c*/) { return {}; }
};

// The target for this kind of case under these settings. Throws Error.
std::unique_ptr<Target> make_target(CaseKind kind, Workspace& workspace);

}  // namespace opvet
