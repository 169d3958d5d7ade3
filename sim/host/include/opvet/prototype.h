#pragma once

// REG_OP(Type).INPUT(...).OP_END_FACTORY_REG(Type) repeats the definition for the graph engine.

#include "opvet/host.h"

namespace opvet::op {
struct Prototype {
  constexpr Prototype entry() const { return {}; }
};
}  // namespace opvet::op

#define REG_OP(type) [[maybe_unused]] constexpr auto OPVET_REGISTRATION = ::opvet::op::Prototype()
#define INPUT(...) entry()
#define OPTIONAL_INPUT(...) entry()
#define DYNAMIC_INPUT(...) entry()
#define OUTPUT(...) entry()
#define DYNAMIC_OUTPUT(...) entry()
#define ATTR(...) entry()
#define REQUIRED_ATTR(...) entry()
#define DATATYPE(...) entry()
#define OP_END_FACTORY_REG(type) entry();
