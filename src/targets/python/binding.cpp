#include "targets/python/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/error.h"
#include "base/text.h"

namespace opvet::python {
namespace {

using Type = Parameter::Type;

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kSynonyms = {{{"self", "input"},
                                                                                     {"dims", "dim"},
                                                                                     {"axis", "dim"},
                                                                                     {"axes", "dim"},
                                                                                     {"keepdims", "keepdim"},
                                                                                     {"epsilon", "eps"}}};

// Libraries spell one parameter in several ways: keepDim, keep_dims, biasOptional.
std::string plain_name(std::string_view spelling) {
  std::string plain = loose_name(spelling);
  constexpr std::string_view kOptional = "optional";
  if (plain.size() > kOptional.size() && plain.ends_with(kOptional)) {
    plain.resize(plain.size() - kOptional.size());
  }
  for (const auto& [other, usual] : kSynonyms) {
    if (plain == other) return std::string(usual);
  }
  return plain;
}

bool is_nameless_scalar(const Offer& offer) { return offer.scalar_dtype && offer.name.empty(); }

// One attempt to fit the offers to one signature.
class Matcher {
 public:
  Matcher(const Case& c, const std::vector<Offer>& offers, const Signature& signature,
          const BindingRules& rules)
      : case_(c), offers_(offers), signature_(signature), rules_(rules), used_(offers.size()) {
    binding_.more_keywords = signature.more_keywords;
    binding_.arguments.reserve(signature.parameters.size());
    for (const Parameter& parameter : signature.parameters) binding_.arguments.push_back({parameter});
  }

  // An attribute named like an untyped parameter is that argument when `values_first`; otherwise the
  // parameter may take a tensor, whose data the attribute then replaces.
  bool match(bool values_first) {
    if (is_hook()) return match_hook();
    place_inputs_by_name();
    place_outputs_by_name();
    const bool has_scalars = std::ranges::any_of(offers_, is_nameless_scalar);
    place_values_by_name([&](const Parameter& parameter) {
      return !parameter.is_tensor() && (values_first || (parameter.type != Type::any && !has_scalars));
    });
    if (!place_in_order()) return false;
    place_values_by_name([](const Parameter&) { return true; });
    return collect_unmatched() && fill_required();
  }

  std::tuple<int, int, int> score() const { return {names_matched_, types_matched_, -nones_filled_}; }
  const std::string& problem() const { return problem_; }
  bool tensors_fit() const { return tensors_fit_; }
  Binding take() { return std::move(binding_); }

 private:
  bool is_hook() const { return rules_.hook != BindingRules::Hook::no; }
  const Slot* slot_of(const Offer& offer) const { return offer.slot ? &case_.slots[*offer.slot] : nullptr; }
  bool is_output(const Offer& offer) const { return offer.slot && slot_of(offer)->role == Role::output; }

  Argument* named(const std::string& wanted) {
    if (wanted.empty()) return nullptr;
    for (Argument& argument : binding_.arguments) {
      if (argument.parameter.name == wanted) return &argument;
    }
    if (is_hook()) return nullptr;
    // A parameter that another offer names exactly is not open to a looser spelling.
    const std::string plain = plain_name(wanted);
    for (Argument& argument : binding_.arguments) {
      const std::string& name = argument.parameter.name;
      const auto exact = [&](const Offer& offer) { return offer.name == name; };
      if (plain_name(name) == plain && std::ranges::none_of(offers_, exact)) return &argument;
    }
    return nullptr;
  }

  void give(std::size_t index, Argument& argument) {
    const Offer& offer = offers_[index];
    used_[index] = true;
    argument.given = true;
    argument.offer = index;
    if (offer.slot) {
      argument.slots.push_back(*offer.slot);
      return;
    }
    types_matched_ += has_type(offer.value, argument.parameter.type) ? 1 : 0;
    argument.value = coerce(offer.value, argument.parameter);
    argument.scalar_dtype = offer.scalar_dtype;
  }

  static bool takes_tensor(const Argument& argument) {
    return argument.parameter.is_tensor() || argument.parameter.type == Type::any;
  }

  // Only when every input has a parameter of its name, since a chance match would shift the others.
  void place_inputs_by_name() {
    for (const Offer& offer : offers_) {
      if (!offer.slot || is_output(offer) || slot_of(offer)->form == Slot::Form::absent) continue;
      const Argument* argument = named(offer.name);
      if (argument == nullptr || !takes_tensor(*argument)) return;
    }
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (!offers_[i].slot || is_output(offers_[i]) || offers_[i].name.empty()) continue;
      Argument* argument = named(offers_[i].name);
      if (argument == nullptr) used_[i] = true;
      if (argument != nullptr && !argument->given) give(i, *argument);
    }
  }

  void place_outputs_by_name() {
    std::vector<Argument*> outs;
    for (Argument& argument : binding_.arguments) {
      if (argument.parameter.out && !argument.given) outs.push_back(&argument);
    }
    std::size_t next = 0;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (!is_output(offers_[i])) continue;
      used_[i] = slot_of(offers_[i])->form == Slot::Form::absent;
      if (used_[i]) continue;
      Argument* argument = named(offers_[i].name);
      if (argument == nullptr || argument->given || !takes_tensor(*argument)) {
        // A lone `out` gathers all of them.
        argument = outs.size() == 1 ? outs[0] : next < outs.size() ? outs[next++] : nullptr;
      }
      if (argument != nullptr && wants_output(*argument)) give(i, *argument);
    }
  }

  bool wants_output(const Argument& argument) const {
    return rules_.outputs != BindingRules::Outputs::if_required || argument.parameter.required;
  }

  template <class Filter>
  void place_values_by_name(Filter allowed) {
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (used_[i] || offers_[i].slot) continue;
      Argument* argument = named(offers_[i].name);
      if (argument == nullptr || !allowed(argument->parameter)) continue;
      if (!argument->slots.empty()) {
        // It replaces that tensor's data, which finds it by the slot's name.
        if (offers_[i].spare || offers_[i].ordered) continue;
        used_[i] = true;
        ++names_matched_;
      } else if (!argument->given) {
        give(i, *argument);
        ++names_matched_;
      } else if (!offers_[i].ordered && is_nameless_scalar(offers_[argument->offer])) {
        // The row lists that scalar, and gives its value here.
        used_[i] = true;
        argument->value_offer = i;
        argument->value = coerce(offers_[i].value, argument->parameter);
      }
    }
  }

  bool place_in_order() {
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      if (used_[i]) continue;
      if (offers_[i].slot) {
        if (!place_slot(i)) return false;
      } else if (offers_[i].ordered && named(offers_[i].name) == nullptr) {
        place_value(i);
      }
    }
    tensors_fit_ = true;
    return true;
  }

  template <class Filter>
  Argument* first_free(Filter accepts) {
    for (Argument& argument : binding_.arguments) {
      if (!argument.given && !argument.parameter.out && accepts(argument.parameter)) return &argument;
    }
    return nullptr;
  }

  Argument& add_variadic() { return binding_.arguments.emplace_back(Argument{.variadic = true}); }

  // Then no parameter is left for an output, as in f(x, low, high).
  bool values_fill_the_rest() const {
    const auto is_open = [](const Argument& argument) {
      return !argument.given && argument.parameter.required && !argument.parameter.out;
    };
    std::int64_t scalars = 0;
    for (std::size_t i = 0; i < offers_.size(); ++i)
      scalars += !used_[i] && is_nameless_scalar(offers_[i]) ? 1 : 0;
    return scalars > 0 && scalars >= std::ranges::count_if(binding_.arguments, is_open);
  }

  bool place_slot(std::size_t index) {
    const Slot& slot = *slot_of(offers_[index]);
    const bool optional = slot.role == Role::output && rules_.outputs != BindingRules::Outputs::always;
    if (optional && values_fill_the_rest()) return true;
    Argument* argument = first_free([&](const Parameter& parameter) {
      const bool open = parameter.type == Type::any && !parameter.keyword_only;
      return (parameter.is_tensor() || open) && (parameter.required || !optional);
    });
    if (argument == nullptr) {
      if (is_hook() ? !signature_.more_positional : optional || slot.form == Slot::Form::absent) return true;
      if (!signature_.more_positional) return too_many_tensors(slot);
      argument = &add_variadic();
    }
    const Parameter& parameter = argument->parameter;
    if (parameter.type == Type::tensors && slot.form == Slot::Form::single) {
      return fail(fmt::format("'{}' is a list of tensors; nest its shapes, as in (((2, 3), (4, 3)),)",
                              parameter.name));
    }
    if (parameter.type == Type::tensor && slot.form == Slot::Form::list) {
      return fail(fmt::format("'{}' is one tensor, but the case gives it a list", parameter.name));
    }
    if (slot.form == Slot::Form::absent && parameter.is_tensor() && parameter.required &&
        !parameter.nullable) {
      used_[index] = true;
      // An attribute may still stand in for it.
      const auto stands_in = [&](const Offer& offer) { return !offer.slot && named(offer.name) == argument; };
      const auto value = std::ranges::find_if(offers_, stands_in);
      if (value == offers_.end()) return fail(fmt::format("the tensor '{}' cannot be None", parameter.name));
      give(value - offers_.begin(), *argument);
      return true;
    }
    give(index, *argument);
    return true;
  }

  bool too_many_tensors(const Slot& slot) {
    const auto& parameters = signature_.parameters;
    const bool has_out = std::ranges::any_of(parameters, [](auto& p) { return p.out; });
    if (slot.role == Role::output && !has_out) return fail("it has no parameter for an output tensor");
    const auto takes =
        std::count_if(binding_.arguments.begin(), binding_.arguments.end(),
                      [](auto& argument) { return !argument.slots.empty() && !argument.parameter.out; });
    const auto given = std::count_if(offers_.begin(), offers_.end(),
                                     [&](const Offer& offer) { return offer.slot && !is_output(offer); });
    return fail(fmt::format("it takes {} input tensor{}, but the case has {}{}", takes, takes == 1 ? "" : "s",
                            given, has_out ? " (list outputs in output_tensor_indexes)" : ""));
  }

  void place_value(std::size_t index) {
    const Offer& offer = offers_[index];
    const bool any_parameter =
        offer.name.empty() || offer.for_tensor || (rules_.strict_order && !offer.spare);
    Argument* argument = first_free([&](const Parameter& parameter) {
      const bool scalar = parameter.type == Type::scalar && offer.scalar_dtype;
      if (parameter.keyword_only && !scalar) return false;
      if (parameter.is_tensor()) return parameter.required && offer.scalar_dtype && !tensors_follow(index);
      return parameter.required || any_parameter;
    });
    if (argument == nullptr && offer.name.empty() && signature_.more_positional) argument = &add_variadic();
    if (argument != nullptr) give(index, *argument);
  }

  bool tensors_follow(std::size_t index) const {
    for (std::size_t i = index; i < offers_.size(); ++i) {
      if (offers_[i].slot && !used_[i] && !is_output(offers_[i])) return true;
    }
    return false;
  }

  bool collect_unmatched() {
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      const Offer& offer = offers_[i];
      if (used_[i] || offer.slot || offer.spare) continue;
      if (offer.name.empty()) {
        return fail(
            fmt::format("the case has more scalars than it takes: {} is left over", offer.value.repr()));
      }
      if (offer.ordered && rules_.strict_order && !signature_.more_keywords && !offer.value.is_none()) {
        return fail(fmt::format("it has no parameter for '{}'", offer.name));
      }
      binding_.unmatched.push_back(offer);
    }
    return true;
  }

  bool match_hook() {
    const bool by_name = rules_.hook == BindingRules::Hook::by_name;
    if (rules_.hook == BindingRules::Hook::by_position) place_leading();
    if (rules_.hook == BindingRules::Hook::by_kind) place_by_kind();
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      Argument* argument = used_[i] ? nullptr : named(offers_[i].name);
      if (argument != nullptr && !argument->given) give(i, *argument);
    }
    return (!by_name || place_in_order()) && pass_leftovers() && fill_required();
  }

  // By position, until there is no room or a value would land in another's place. Tensors ignore names.
  void place_leading() {
    const auto is_offered = [&](const Parameter& parameter, bool ordered) {
      return std::ranges::any_of(offers_, [&](const Offer& offer) {
        return offer.name == parameter.name && offer.ordered == ordered;
      });
    };
    const auto room = std::ranges::count_if(signature_.parameters, [&](const Parameter& parameter) {
      return !parameter.keyword_only && !is_offered(parameter, false);
    });
    // A golden need not have a place for the output.
    const bool skips_outputs =
        !signature_.more_positional && room < std::ranges::count_if(offers_, &Offer::ordered);
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      const Offer& offer = offers_[i];
      const Argument* own = named(offer.name);
      if (!offer.ordered || (skips_outputs && is_output(offer) && own == nullptr)) continue;
      Argument* next = first_free([](const Parameter& parameter) { return !parameter.keyword_only; });
      const bool is_anothers =
          next != nullptr && (is_offered(next->parameter, true) || is_offered(next->parameter, false));
      if (!offer.slot && (own != nullptr ? own != next : is_anothers)) return;
      if (next == nullptr && !signature_.more_positional) return;
      give(i, next != nullptr ? *next : add_variadic());
    }
  }

  void place_by_kind() {
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      const auto is_namesake = [&](const Offer& offer) {
        return offer.slot && offer.name == offers_[i].name;
      };
      Argument* argument = named(offers_[i].name);
      if (argument != nullptr && !argument->given && std::ranges::none_of(offers_, is_namesake))
        give(i, *argument);
    }
    for (const bool outputs : {false, true}) {
      for (std::size_t i = 0; i < offers_.size(); ++i) {
        if (used_[i] || !offers_[i].ordered || is_output(offers_[i]) != outputs) continue;
        Argument* next = first_free([&](const Parameter& parameter) {
          const bool is_for_output = parameter.name == "out" || parameter.name.ends_with("Out");
          if (outputs) return is_for_output || parameter.required || parameter.name.starts_with("out");
          return !is_for_output && !parameter.keyword_only;
        });
        if (next != nullptr || signature_.more_positional) give(i, next != nullptr ? *next : add_variadic());
      }
    }
  }

  std::string label_of(const Offer& offer) const {
    if (!offer.name.empty()) return fmt::format("'{}'", offer.name);
    return offer.slot ? case_.label(slot_of(offer)->first) : "the scalar " + offer.value.repr();
  }

  bool lost(const Offer& offer, const Argument* taken) {
    if (taken != nullptr) {
      return fail(fmt::format("it has no parameter for {}, which takes the place of '{}'",
                              label_of(offers_[taken->offer]), offer.name));
    }
    if (offer.slot) return fail("it has no parameter for " + label_of(offer));
    return fail(fmt::format(
        "{}; add one, or **kwargs if it does not change the result",
        offer.ordered ? "it has no parameter for " + label_of(offer)
                      : fmt::format("the case sets the attribute '{0}', and it has no parameter for '{0}'",
                                    offer.name)));
  }

  bool pass_leftovers() {
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      const Offer& offer = offers_[i];
      if (used_[i]) continue;
      const Argument* taken = named(offer.name);
      // An attribute that is named like a tensor is in that tensor's data.
      const bool is_data = taken != nullptr && !taken->slots.empty() && !offer.slot && !offer.ordered;
      if (taken == nullptr && !offer.name.empty() && signature_.more_keywords) {
        give(i, binding_.arguments.emplace_back(Argument{{.name = offer.name, .keyword_only = true}}));
      } else if (!offer.spare && !is_data) {
        return lost(offer, taken);
      }
    }
    return true;
  }

  bool fill_required() {
    for (Argument& argument : binding_.arguments) {
      const Parameter& parameter = argument.parameter;
      if (argument.given || !parameter.required) continue;
      if (!parameter.nullable) return missing(parameter);
      argument.given = true;
      ++nones_filled_;
    }
    return true;
  }

  bool missing(const Parameter& parameter) {
    if (parameter.is_tensor() || parameter.out) {
      tensors_fit_ = false;
      const auto given =
          std::count_if(offers_.begin(), offers_.end(), [](auto& offer) { return !!offer.slot; });
      return fail(fmt::format("the case has {} tensor{}, which leaves none for '{}'", given,
                              given == 1 ? "" : "s", parameter.name));
    }
    std::vector<std::string> others;
    others.reserve(binding_.unmatched.size());
    for (const Offer& offer : binding_.unmatched) others.push_back(offer.name);
    return fail(fmt::format("the case gives no value for '{}'{}", parameter.name,
                            others.empty() ? "" : fmt::format(", and it has no '{}'", others[0])));
  }

  bool fail(std::string problem) {
    problem_ = std::move(problem);
    return false;
  }

  const Case& case_;
  const std::vector<Offer>& offers_;
  const Signature& signature_;
  const BindingRules& rules_;
  std::vector<bool> used_;
  Binding binding_;
  std::string problem_;
  bool tensors_fit_ = false;
  int names_matched_ = 0;
  int types_matched_ = 0;
  int nones_filled_ = 0;
};

}  // namespace

bool Binding::passes(std::size_t slot) const {
  return std::ranges::any_of(
      arguments, [&](const Argument& argument) { return std::ranges::count(argument.slots, slot) > 0; });
}

Binding bind_offers(const Case& c, const std::vector<Offer>& offers, const std::vector<Signature>& overloads,
                    const BindingRules& rules, const std::string& callee) {
  std::optional<Matcher> best;
  std::string problem;
  bool problem_is_close = false;
  for (const bool values_first : {true, false}) {
    for (const Signature& signature : overloads) {
      Matcher matcher(c, offers, signature, rules);
      if (matcher.match(values_first)) {
        if (!best || matcher.score() > best->score()) best.emplace(std::move(matcher));
      } else if (problem.empty() || (matcher.tensors_fit() && !problem_is_close)) {
        problem = fmt::format("{}{}: {}", callee, signature.text, matcher.problem());
        problem_is_close = matcher.tensors_fit();
      }
    }
    if (best) return best->take();
  }
  throw Error("the case does not fit {}", problem);
}

}  // namespace opvet::python
