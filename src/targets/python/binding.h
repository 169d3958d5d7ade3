#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cases/case.h"
#include "targets/python/signature.h"

namespace opvet::python {

// Something that a case has to give: a slot's tensors or a value.
struct Offer {
  std::string name;  // Empty: it goes by position.
  std::optional<std::size_t> slot;
  Value value;
  std::optional<DType> scalar_dtype;  // Set for a typed scalar, such as an aclScalar.
  // A value whose place in the call is known, so that it can go by position when no parameter has its name.
  bool ordered = false;
  bool spare = false;       // Nothing is lost when no parameter takes it.
  bool for_tensor = false;  // A value in a tensor's place, such as its default of None.
};

// A parameter and what it gets.
struct Argument {
  Parameter parameter;
  bool given = false;              // False: it keeps its default.
  bool variadic = false;           // One of *args.
  std::vector<std::size_t> slots;  // Several when one `out` gathers them; none for a value.
  Value value;
  std::optional<DType> scalar_dtype;
  std::size_t offer = 0;                   // The last one that it was given.
  std::optional<std::size_t> value_offer;  // The attribute that has the value of that scalar.
};

struct Binding {
  std::vector<Argument> arguments;  // In the signature's order.
  std::vector<Offer> unmatched;     // Values that no parameter took.
  bool more_keywords = false;

  bool passes(std::size_t slot) const;
};

struct BindingRules {
  enum class Outputs : std::uint8_t { always, if_accepted, if_required };
  Outputs outputs = Outputs::always;
  // Ordered values may also fill parameters that have a default, and must all be taken.
  bool strict_order = false;
  // TTK's rules for a plugin's hook: names are exact, and **kwargs take whatever is left.
  // `by_kind` is for a call whose order is not known: values go by name, and the rest as C orders them.
  enum class Hook : std::uint8_t { no, by_position, by_kind, by_name };
  Hook hook = Hook::no;
};

// The case's slots, scalars and attributes, in call order where that is known.
std::vector<Offer> offers_of(const Case& c, std::uint64_t seed);
// What one callable was given, to be offered to another.
std::vector<Offer> offers_of(const Binding& binding, bool with_defaults);

// These three take the case's own offers, and how the callable under test was bound to them.
// The attributes that it takes with another value than its default; with `unmatched`, also those it lacks.
std::vector<std::string> attributes_set(const std::vector<Offer>& offers, const Binding& target,
                                        bool unmatched);
// An aclnn row names no tensor or scalar, so with no header they are called what the callable calls them.
void take_names(const Binding& target, std::vector<Offer>& offers);
// Puts each attribute that gave a scalar its value into that scalar.
void take_scalars(const Binding& target, std::vector<Offer>& offers);

// Picks the overload that fits best: most values matched by name, then by type, then the first.
// Throws Error, saying what does not fit.
Binding bind_offers(const Case& c, const std::vector<Offer>& offers, const std::vector<Signature>& overloads,
                    const BindingRules& rules, const std::string& callee);

// The offers themselves as a call, for conventions that have no signature: ordered ones become arguments.
Binding binding_in_order(const Case& c, const std::vector<Offer>& offers, bool with_outputs);

}  // namespace opvet::python
