// ATK cases: a list of arguments in call order, with no outputs.
#include <algorithm>
#include <array>
#include <utility>

#include "base/hash.h"
#include "base/text.h"
#include "cases/json/atk_range.h"
#include "cases/json/json_case.h"
#include "cases/ttk/tensors.h"

namespace opvet::atk {
namespace {

using Kind = Value::Kind;

// Each changes what the case asks for, so it cannot be passed over.
constexpr std::array<std::string_view, 5> kUnsupported = {"backward", "outputs", "method_inputs",
                                                          "tensor_input", "expected_error_msg"};

std::string text_in(const Value& object, std::string_view key) {
  return object.get(key).is_none() ? "" : in_field(key, [&] { return object.at(key).as_text(); });
}

std::string operator_name(const Value& object) {
  const std::string written = text_in(object, "aclnn_name");
  if (written.empty()) return text_in(object, "name");
  return written.starts_with("aclnn") ? written : "aclnn" + written;
}

// `[v]` and `v` are the same.
const Value& range_in(const Value& entry) {
  const Value& range = entry.at("range_values");
  return range.is_sequence() && range.items().size() == 1 ? range.items()[0] : range;
}

bool is_word(const Value& value, std::string_view word) {
  return value.kind() == Kind::text && value.as_text() == word;
}

DType dtype_in(const Value& entry) {
  const std::string written = text_in(entry, "dtype");
  if (written == "int") return DType::int64;
  return in_field("dtype", [&] { return parse_dtype(excerpt(written)); });
}

TensorSpec read_scalar(const Value& entry) {
  TensorSpec scalar{.dtype = dtype_in(entry)};
  const Value& range = range_in(entry);
  if (!is_word(range, "null"))
    scalar.data = in_field("range_values", [&] { return data_in(range, scalar.dtype); });
  return scalar;
}

TensorSpec read_tensor(const Value& entry) {
  TensorSpec tensor = read_scalar(entry);
  const Value& shape = entry.at("shape");
  tensor.shape = in_field("shape", [&] { return ttk::to_shape(shape, ttk::Dims::known); });
  if (is_word(range_in(entry), "null") && element_count(tensor.shape) > 0) tensor.shape = {0};
  for (const std::string_view key : {"formate", "format"}) {
    for (const Value& format : ttk::entries(entry.get(key), ttk::Leaf::plain))
      tensor.original_format = tensor.format = in_field(key, [&] { return ttk::to_format(format); });
  }
  return tensor;
}

Value read_attribute(const Value& entry, double lot) {
  const std::string type = text_in(entry, "dtype");
  const Value& range = range_in(entry);
  if (range.is_none() || is_word(range, "default") || is_word(range, "null")) return {};
  if (type == "string" || type == "str" || type == "torch_dtype" || type == "non_param") {
    const auto choices = ttk::entries(range, ttk::Leaf::plain);
    if (choices.empty()) throw Error("range_values is empty");
    const Value& chosen = choices[static_cast<std::size_t>(lot * static_cast<double>(choices.size()))];
    if (type != "torch_dtype") return chosen;
    return Value::text(fmt::format("torch.{}", name(parse_dtype(excerpt(chosen.as_text())))));
  }
  const std::string_view plain =
      std::string_view(type).substr(0, type.size() - (type.ends_with("_t") ? 2 : 0));
  const DType dtype = type == "attr_bool" ? DType::boolean
                      : type == "int"     ? DType::int64
                                          : in_field("dtype", [&] { return parse_dtype(excerpt(plain)); });
  return in_field("range_values", [&] { return drawn_value(range, dtype, lot); });
}

class ArgumentReader {
 public:
  explicit ArgumentReader(Case& c) : case_(c) {}

  void read(const Value& written) {
    const bool listed = written.is_sequence();
    const std::span<const Value> members = listed ? std::span(written.items()) : std::span(&written, 1);
    if (members.empty()) throw Error("an empty list has no type");
    ttk::check_tensor_count(case_.tensors.size() + case_.scalars.size() + case_.arguments.size() +
                            members.size());
    const std::string type = members[0].at("type").as_text();
    const std::string name = text_in(members[0], "name");
    const bool absent = is_word(range_in(members[0]), "default");
    const Slot::Form form = absent ? Slot::Form::absent : listed ? Slot::Form::list : Slot::Form::single;
    Value argument = Value::dict();
    argument.set("name", Value::text(name));
    if (type == "tensor" || type == "tensors" || type == "tensor_tuple") {
      argument.set("slot", Value::integer(case_.slots.size()));
      std::vector<TensorSpec> tensors(absent ? 0 : members.size());
      std::ranges::transform(members.first(tensors.size()), tensors.begin(), read_tensor);
      case_.add_slot(name, form, Role::input, std::move(tensors));
    } else if (type == "scalar" || type == "scalars") {
      argument.set("scalar", Value::integer(case_.scalar_slots.size()));
      add_scalars(name, form, members.first(absent ? 0 : members.size()));
    } else if (type != "attr" && type != "attrs" && type != "attr_tuple") {
      throw Error("unknown type '{}'", excerpt(type));
    } else if (text_in(members[0], "dtype") == "non_param") {
      non_parameters_.set(name, read_attribute(members[0], next_lot()));
      return;
    } else {
      std::vector<Value> values;
      for (const Value& member : members) values.push_back(read_attribute(member, next_lot()));
      argument.set("value", form != Slot::Form::list
                                ? values[0]
                                : Value::sequence(type == "attr_tuple" ? Kind::tuple : Kind::list, values));
    }
    case_.arguments.push_back(std::move(argument));
  }

  // "NCHW" is for every tensor, and "NCHW_ND" has a format for each; the last serves any that are left.
  void finish() {
    if (non_parameters_.keys().empty()) return;
    case_.options.non_params = non_parameters_;
    const Value& written = non_parameters_.get("format");
    if (written.kind() != Kind::text) return;
    const std::string joined = ttk::to_format(written);
    const auto formats = joined.starts_with("FRACTAL") ? std::vector{joined} : split(joined, '_');
    for (TensorSpec& tensor : case_.tensors) {
      if (!formats.empty())
        tensor.original_format = tensor.format = formats[std::min(tensor.slot, formats.size() - 1)];
    }
  }

 private:
  void add_scalars(const std::string& name, Slot::Form form, std::span<const Value> members) {
    case_.scalar_slots.push_back({name, form, Role::input, case_.scalars.size(), members.size()});
    for (const Value& member : members)
      case_.scalars.emplace_back(read_scalar(member)).slot = case_.scalar_slots.size() - 1;
  }

  // An attribute decides shapes and validity, so it depends on the case alone and not on the run's seed.
  double next_lot() { return static_cast<double>(hash64(case_.name, ++lots_) >> 11) * 0x1p-53; }

  Case& case_;
  Value non_parameters_ = Value::dict();
  std::uint64_t lots_ = 0;
};

// A name, or {name: {options}}.
Tolerance read_standard(const Value& accuracy) {
  if (accuracy.kind() != Kind::dict) return {.standard = accuracy.as_text()};
  if (accuracy.keys().size() != 1) throw Error("expected one standard, found {}", accuracy.brief());
  Tolerance tolerance{.standard = accuracy.keys()[0].as_text()};
  if (accuracy.items()[0].is_none()) return tolerance;
  for (const auto& [option, value] : accuracy.items()[0].as_fields()) {
    if (option == "type") {
      tolerance.level = value->as_text();
    } else if (!value->is_none()) {
      const Value& stated = *value;
      tolerance.parameters[option] =
          in_field(option, [&] { return static_cast<double>(number_in(stated).as_number()); });
    }
  }
  return tolerance;
}

}  // namespace

bool is_case(const Value& object) { return object.get("inputs").is_sequence(); }

std::string case_name(const Value& object) {
  const Value& id = object.at("id");
  return fmt::format("{}_{}", operator_name(object), id.kind() == Kind::text ? id.as_text() : id.brief());
}

void read_case(const Value& object, Case& c) {
  case_name(object);
  c.op = operator_name(object);
  if (c.op.empty()) throw Error("name the operator in aclnn_name");
  c.kind = text_in(object, "aclnn_name").empty() ? CaseKind::framework : CaseKind::aclnn;
  if (c.kind == CaseKind::aclnn) c.reference = text_in(object, "name");
  c.options.format = CaseFormat::atk;
  c.options.api_type = text_in(object, "api_type");
  c.options.aclnn_api_type = text_in(object, "aclnn_api_type");
  for (const std::string_view key : kUnsupported) {
    if (!object.get(key).is_none() && object.get(key) != Value::boolean(false) &&
        !is_word(object.get(key), ""))
      throw Error("{}: opvet does not read this field, and it changes the case; set it to null", key);
  }
  if (const Value& seed = object.get("default_seed"); !seed.is_none())
    c.data_seed = in_field("default_seed", [&] { return ttk::without_fraction(number_in(seed)).as_int64(); });
  if (const Value& accuracy = object.get("standard").get("acc"); !accuracy.is_none())
    c.tolerances = {in_field("standard.acc", [&] { return read_standard(accuracy); })};
  ArgumentReader arguments(c);
  const std::vector<Value>& inputs = object.at("inputs").items();
  for (std::size_t index = 0; index < inputs.size(); ++index)
    in_field(fmt::format("inputs[{}]", index), [&] { arguments.read(inputs[index]); });
  arguments.finish();
}

}  // namespace opvet::atk
