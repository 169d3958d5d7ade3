#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cases/case.h"
#include "host/host.h"
#include "record/record.h"
#include "targets/ascendc/definition.h"

namespace opvet::ascendc {

// The least and the greatest shape; a greatest dim of -1 is open.
using ShapeRange = std::pair<Shape, Shape>;

inline const Shape kUnknownRank = {-2};

struct NodeTensor {
  TensorSpec spec;
  Tensor memory;  // Absent until there is some.
  std::optional<ShapeRange> range;
  bool updated = false;  // An input that the contract lets the operator write.

  // Inference works on the logical shape, and tiling and the kernel on the physical one.
  const Shape& logical_shape() const { return spec.original_shape ? *spec.original_shape : spec.shape; }
  void set_shape(Shape shape);
};

// The tensors of each parameter, in the definition's order: none for an absent one, several for a list.
using Ports = std::vector<std::vector<NodeTensor>>;

std::vector<NodeTensor*> flatten(Ports& ports);
std::vector<const NodeTensor*> flatten(const Ports& ports);

// One use of an operator.
struct Node {
  Ports inputs;
  Ports outputs;
  Value attributes = Value::dict();
  Ports updated_inputs;  // Results that lie in inputs, beyond the definition's outputs.

  bool inputs_known() const;
};

// The operator declined the node cleanly.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The operator went wrong so that nothing more can be done with the node.
class Fault : public std::runtime_error {
 public:
  explicit Fault(const Finding& finding) : std::runtime_error(finding.message), finding_(finding) {}
  const Finding& finding() const { return finding_; }

 private:
  Finding finding_;
};

// Does every input whose values the operator reads have them?
bool values_known(const Definition& definition, const Node& node);

// The definition's first column that has the dtypes of the node's tensors; null when there is none.
const Column* find_column(const Definition& definition, const Node& node, bool with_outputs = true);

// Says which dtypes the node has, and which the definition has.
std::string unregistered_dtypes(const Definition& definition, const Node& node);

// TTK launches a kernel with any combination of the dtypes that its parameters have.
enum class Combinations : std::uint8_t { registered, any };

// Throws Refusal for what the vendor's framework would refuse before any code of the operator runs: a missing
// input or attribute, or dtypes that it does not register.
void check_against_definition(const Definition& definition, const Node& node,
                              Combinations allowed = Combinations::registered);

// The node as the host process takes it. Throws Error for an attribute of the wrong type.
nlohmann::json node_request(const Definition& definition, const Node& node, Host& host);

}  // namespace opvet::ascendc
