#pragma once

#include <map>
#include <string>
#include <vector>

#include "targets/capi/binding/cells.h"
#include "targets/capi/binding/filling.h"
#include "targets/capi/binding/operand.h"
#include "targets/capi/binding/refusal.h"

namespace opvet::capi {

// Drawing a large sparse structure takes long, and a case's size can be told without.
enum class Patterns : std::uint8_t { drawn, estimated };

// One case, worked out against its function's description.
class Binding {
 public:
  // Replaces the case's tensors, and rewrites its attributes under the description's names. Throws Error or
  // Skip.
  Binding(const Description& description, Case& c, std::uint64_t run_seed,
          Patterns patterns = Patterns::drawn);

  // Is there an `ld`, `inc` or `stride` that gives this layout, with nothing else changing?
  bool takes_layout(std::size_t tensor, const Layout& layout) const;
  // Writes fills, sparse structures and conditioned matrices over the drawn inputs.
  void customize(const Tensors& inputs) const;
  // The function only copies, or a size of 0 leaves it nothing to compute.
  bool has_trivial_result() const;
  // A size of 0 leaves an operand no elements, or there are no groups.
  bool is_empty();
  // The scope in which a group's operands were worked out. A function without groups has just group 0.
  Scope& scope_of(std::size_t group) { return function.groups ? groups[group] : scope; }
  std::size_t group_count() const { return function.groups ? groups.size() : 1; }

  const Function& function;
  const std::optional<Refusal> refusal;
  const Cells cells;
  Scope scope;
  std::vector<Scope> groups;
  std::vector<Operand> operands;
  std::vector<std::string> labels;  // Of the case's tensors.
  std::size_t alignment = 0;        // 0 when any element's address will do.

 private:
  void make_groups();
  void lay_out_group(std::size_t group, std::uint64_t seed, Patterns patterns);
  void add_tensors(Operand& operand, Case& c);

  std::map<std::string, Filling> fillings_;
};

}  // namespace opvet::capi
