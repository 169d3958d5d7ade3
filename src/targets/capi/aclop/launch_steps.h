#pragma once

#include <optional>

#include "cases/case.h"
#include "targets/ascendc/definition.h"
#include "targets/capi/program/program.h"

namespace opvet::aclop {

inline constexpr const char* kExecute = "aclopCompileAndExecuteV2";

struct LaunchOptions {
  bool compiles = false;  // For the row's own shapes, in place of an installed binary.
  int deterministic_level = 0;
};

// Describes the tensors and attributes of a case whose slots match the definition, runs the operator, and
// reads the shapes that depend on data. Throws Error for an attribute that does not fit its type.
capi::Program make_program(const ascendc::Definition& definition, const Case& c, const Tensors& staged,
                           const LaunchOptions& options);

// The shape that the run gave such an output; nothing when its rank is not the row's.
std::optional<Shape> final_shape(const capi::Report& report, std::size_t tensor, std::size_t rank);

}  // namespace opvet::aclop
