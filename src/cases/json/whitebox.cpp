// White-box cases, in the nested form and the flat one.
#include <algorithm>
#include <cmath>
#include <utility>

#include "cases/json/json_case.h"
#include "cases/json/whitebox_data.h"
#include "cases/literal/arithmetic.h"
#include "cases/ttk/tensors.h"

namespace opvet::whitebox {
namespace {

// "inputs" or "outputs"; null stands for none.
std::vector<std::pair<std::string, const Value*>> side_of(const Value& object, std::string_view side) {
  const Value* nested = object.find("tensors");
  const Value& slots = side == "inputs" ? (nested != nullptr ? *nested : object).at(side)
                                        : (nested != nullptr ? *nested : object).get(side);
  if (slots.is_none()) return {};
  return in_field(side, [&] { return slots.as_fields(); });
}

// The flat form wraps a list in an object, whose fields serve as its members' defaults.
const Value* list_in(const Value& spec) { return spec.is_sequence() ? &spec : spec.find("tensors"); }

bool is_absent(const Value& spec) {
  if (spec.is_none()) return true;
  if (const Value* present = spec.find("present"); present != nullptr && !is_true(*present)) return true;
  return spec.get("param_type") == Value::text("OPTIONAL") && spec.get("shape").is_none() &&
         list_in(spec) == nullptr;
}

std::span<const Value> members_of(const Value& spec) {
  if (is_absent(spec)) return {};
  const Value* list = list_in(spec);
  return list != nullptr ? std::span(list->as_sequence()) : std::span(&spec, 1);
}

const Value& field_of(const Value& member, const Value& spec, std::string_view key) {
  return member.get(key).is_none() ? spec.get(key) : member.get(key);
}

Domain domain_of(const Value& member) {
  return in_field("_value_domain", [&] { return parse_domain(member.get("_value_domain")); });
}

std::string_view written_range(const Value& member, const Value& spec) {
  for (const std::string_view key : {"_data_range", "data_range"}) {
    if (const Value& range = field_of(member, spec, key); !range.is_none())
      return in_field(key, [&] { return std::string_view(range.as_text()); });
  }
  return kRanges[0];
}

TensorSpec read_member(const Value& member, const Value& spec) {
  const Value& shape = member.at("shape");
  const Value& dtype = field_of(member, spec, "dtype");
  TensorSpec tensor{.dtype = in_field("dtype", [&] { return parse_dtype(excerpt(dtype.as_text())); }),
                    .shape = in_field("shape", [&] { return ttk::to_shape(shape, ttk::Dims::known); })};
  if (const Value& format = field_of(member, spec, "format"); !format.is_none())
    tensor.original_format = tensor.format = in_field("format", [&] { return ttk::to_format(format); });
  return tensor;
}

// `range` replaces the one that the file gives, unless it is empty.
void read_slot(const std::string& slot_name, const Value& spec, Role role, std::string_view range, Case& c) {
  const std::span<const Value> members = members_of(spec);
  if (const Value* count = spec.find("tensor_count");
      count != nullptr && !is_absent(spec) && static_cast<std::size_t>(count->as_int64()) != members.size()) {
    throw Error("tensor_count is {}, but it lists {}", count->brief(), members.size());
  }
  ttk::check_tensor_count(c.tensors.size() + members.size());
  std::vector<TensorSpec> tensors;
  for (const Value& member : members) {
    TensorSpec& tensor = tensors.emplace_back(read_member(member, spec));
    if (role == Role::input)
      tensor.data =
          data_for(range.empty() ? written_range(member, spec) : range, domain_of(member), tensor.dtype);
  }
  const Slot::Form form = is_absent(spec)            ? Slot::Form::absent
                          : list_in(spec) != nullptr ? Slot::Form::list
                                                     : Slot::Form::single;
  c.add_slot(slot_name, form, role, std::move(tensors));
}

// Variant i gives each input entry i of its list, wrapping round.
std::vector<Variant> policy_variants(const Value& policy) {
  std::vector<Variant> made(1);
  for (std::size_t index = 0; index < kRanges.size(); ++index) {
    Variant variant{fmt::format("_range{:02}", index), "normal"};
    bool is_new = false;
    for (const auto& [input, entry] : policy.at("inputs").as_fields()) {
      const std::vector<Value>& ranges = entry->at("supported").as_sequence();
      if (ranges.empty() || !is_true(entry->at("participates"))) continue;
      variant.by_input[input] = ranges[index % ranges.size()].as_text();
      is_new = is_new || index < ranges.size();
    }
    if (is_new) made.push_back(std::move(variant));
  }
  return made;
}

}  // namespace

bool is_case(const Value& object) {
  return object.find("tensors") != nullptr || object.get("inputs").kind() == Value::Kind::dict;
}

std::string case_name(const Value& object) {
  const Value& id = object.at("id");
  std::string text = id.kind() == Value::Kind::text ? id.as_text() : id.brief();
  if (text.empty()) throw Error("the id is empty");
  return text;
}

std::vector<Variant> variants(const Value& object, const Value& policy) {
  if (!policy.is_none() && object.find("tensors") == nullptr)
    return in_field(kPolicyFile, [&] { return policy_variants(policy); });
  if (case_name(object).ends_with("_empty") || object.get("source") == Value::text("empty")) return {{}};
  std::vector<Variant> of_one;
  std::vector<std::string_view> common(kRanges.begin(), kRanges.end());
  for (const auto& [input, spec] : side_of(object, "inputs")) {
    const std::span<const Value> members = members_of(*spec);
    for (const std::string_view range : std::span(kRanges).subspan(1)) {
      const auto allows = [range](const Value& member) { return domain_of(member).allows(range); };
      if (!std::all_of(members.begin(), members.end(), allows)) {
        std::erase(common, range);
      } else if (!members.empty()) {
        of_one.push_back({fmt::format("_{}_{}", input, range), "normal", {{input, std::string(range)}}});
      }
    }
  }
  if (of_one.empty()) common.resize(1);
  std::vector<Variant> made;
  made.reserve(common.size() + of_one.size());
  for (const std::string_view range : common)
    made.push_back({fmt::format("_all_{}", range), std::string(range)});
  made.insert(made.end(), of_one.begin(), of_one.end());
  return made;
}

void read_case(const Value& object, const Variant& variant, Case& c) {
  case_name(object);
  c.name += variant.suffix;
  c.options.format = CaseFormat::whitebox;
  for (const Role role : {Role::input, Role::output}) {
    const std::string_view side = role == Role::input ? "inputs" : "outputs";
    for (const auto& slot : side_of(object, side)) {
      const auto own = variant.by_input.find(slot.first);
      const std::string& range = own != variant.by_input.end() ? own->second : variant.range;
      in_field(fmt::format("{}.{}", side, slot.first),
               [&] { read_slot(slot.first, *slot.second, role, range, c); });
    }
  }
  c.outputs_stated = std::ranges::count(c.slots, Role::output, &Slot::role) > 0;
  if (object.get("params").is_none()) return;
  for (const auto& [key, value] : in_field("params", [&] { return object.at("params").as_fields(); })) {
    if (!key.starts_with('_')) c.attributes.set(key, *value);
  }
}

}  // namespace opvet::whitebox
