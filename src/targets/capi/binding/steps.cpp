#include "targets/capi/binding/steps.h"

#include <algorithm>

#include "targets/capi/description/document.h"

namespace opvet::capi {
namespace {

class StepMaker {
 public:
  StepMaker(Scope& scope, std::span<const Operand> operands, const Tensors& staged,
            const std::set<std::string>& nulls, std::span<Scope> groups)
      : scope_(scope), operands_(operands), staged_(staged), nulls_(nulls), groups_(groups) {}

  void add(const Statement& statement) {
    if (!std::ranges::all_of(statement.conditions,
                             [&](const Expression& test) { return is_true(scope_.evaluate(test)); }))
      return;
    const std::vector<Expression>& parts = statement.call.parts;
    const std::string& callee = statement.call.text;
    if (callee == "synchronize") {
      steps.push_back({.kind = Step::Kind::synchronize});
    } else if (callee == "refill") {
      steps.push_back({.kind = Step::Kind::refill});
    } else if (callee == "workspace") {
      steps.push_back(
          {.kind = Step::Kind::workspace, .arguments = {count(parts[0])}, .result = statement.target});
    } else if (callee == "allocate") {
      const Operand* operand = find_operand(parts[0].text);
      if (operand == nullptr || !operand->is_sized_by_run())
        throw Error("allocate() takes an `out sparse` operand");
      for (const auto& [member, type] :
           {std::pair(".column_array", operand->pattern.index), std::pair(".values", operand->dtype)}) {
        steps.push_back({.kind = Step::Kind::allocate,
                         .arguments = {count(parts[1])},
                         .type = type,
                         .result = operand->name() + member});
      }
    } else {
      add_call(statement);
    }
  }

  std::vector<Step> steps;

 private:
  void add_call(const Statement& statement) {
    const bool tested = statement.call.text == kTestedCall;
    const Prototype& prototype =
        tested ? scope_.function.prototype : scope_.description.prototypes.at(statement.call.text);
    const CType& returns = prototype.returns;
    Step step{.symbol = prototype.symbol,
              .type = returns.pointers > 0 ? kPointer : returns.base,
              .result = statement.target,
              .deferred = statement.deferred,
              .under_test = tested,
              .repeated = tested};
    const Operand* result =
        tested && prototype.find(kResult) == nullptr ? find_operand(std::string(kResult)) : nullptr;
    if (result != nullptr && returns.base == result->dtype) {
      step.result_element = Argument::element(result->tensor, result->dtype);
    } else if (returns.base && returns.pointers == 0 && returns.name == scope_.description.status.name &&
               step.result.empty()) {
      step.check = Step::Check::returned_status;
    }
    for (std::size_t index = 0; index < prototype.parameters.size(); ++index) {
      const Prototype::Parameter& parameter = prototype.parameters[index];
      const Expression& written = statement.call.parts[index];
      if (written.kind == Expression::Kind::address && written.text == "status")
        step.check = Step::Check::status_variable;
      const bool null = tested && nulls_.contains(parameter.name);
      step.arguments.push_back(null ? Argument::null() : at_place(parameter.name, [&] {
        return argument(written, parameter.type);
      }));
    }
    add_rounds(step);
    steps.push_back(std::move(step));
  }

  // A function that takes an operand by value is called for each index of its operands' first axis.
  void add_rounds(Step& step) const {
    const auto by_value = std::ranges::find(step.arguments, Argument::Kind::element, &Argument::kind);
    if (by_value == step.arguments.end() || operand_of(*by_value).form == Operand::Form::number) return;
    const Operand& leader = operand_of(*by_value);
    step.rounds = leader.rows;
    const auto follow = [&](Argument& argument) {
      if (argument.kind != Argument::Kind::buffer && argument.kind != Argument::Kind::element) return;
      const Operand& operand = operand_of(argument);
      if (operand.shape.empty() || operand.shape[0] != step.rounds) {
        throw Error("there is a call for each element of {}, so the first size of {} must be {} too",
                    leader.name(), operand.name(), step.rounds);
      }
      argument.offset = 0;
      argument.advance = staged_.at(argument.index).strides[0] * size_of(operand.dtype);
    };
    std::ranges::for_each(step.arguments, follow);
    if (step.result_element) follow(*step.result_element);
  }

  const Operand& operand_of(const Argument& argument) const {
    return *(std::ranges::upper_bound(operands_, argument.index, {}, &Operand::tensor) - 1);
  }

  Argument element(const Operand& operand, const CType& type) const {
    if (operand.form > Operand::Form::vector || operand.batch || operand.rule->role != Role::input ||
        operand.dtype != type.base)
      throw Error("only an input vector() or number() of the parameter's own type can go by value");
    if (operand.place != Place::host && scope_.description.runtime != Runtime::host)
      throw Error("an operand that goes by value needs on='HOST'");
    return Argument::element(operand.tensor, operand.dtype);
  }

  const Operand* find_operand(const std::string& name) const {
    const auto found = std::ranges::find(operands_, name, &Operand::name);
    return found == operands_.end() ? nullptr : &*found;
  }

  Argument count(const Expression& written) { return argument(written, {.base = DType::int64}); }

  Argument argument(const Expression& written, const CType& type) {
    if (written.kind == Expression::Kind::conditional)
      return argument(written.parts[is_true(scope_.evaluate(written.parts[1])) ? 0 : 2], type);
    const std::string& name = written.text;
    if (written.kind == Expression::Kind::address && scope_.function.variables.contains(name)) {
      if (type.record && type.pointers == 1) return Argument::address_of_struct(name, type.record->size);
      return Argument::address_of(name, type.pointers == 1 ? type.base.value_or(kPointer) : kPointer);
    }
    if (written.kind == Expression::Kind::tuple && type.pointers > 1) return pointers(written, type);
    if (written.kind == Expression::Kind::tuple && type.record) return structs(written, type);
    if (type.record && (type.pointers == 0 || !(name == "null" || scope_.function.variables.contains(name) ||
                                                find_operand(name) != nullptr)))
      throw Error("a {} is written as a tuple of its fields", type.name);
    if (written.kind != Expression::Kind::name && written.kind != Expression::Kind::address)
      return value(scope_.evaluate(written), type, "");
    if (name == "null") return Argument::null();
    if (scope_.function.variables.contains(name))
      return Argument::variable(name, type.pointers > 0 ? kPointer : *type.base);
    if (scope_.function.groups && scope_.function.operand(name) != nullptr) return pointers_of_groups(name);
    if (scope_.function.is_per_group(name)) return values_of_groups(name, type);
    const std::size_t dot = std::min(name.find('.'), name.size());
    const Operand* operand = find_operand(name.substr(0, dot));
    // A tensor's `.shape` and `.strides` are arrays of numbers.
    const bool is_value = operand == nullptr || (operand->form == Operand::Form::tensor && dot < name.size());
    if (!is_value && type.pointers > 0) return pointer(*operand, name.substr(dot));
    if (operand != nullptr && dot == name.size()) return element(*operand, type);
    return value(scope_.passed(name), type, name);
  }

  Argument pointers_of_groups(const std::string& name) const {
    std::vector<Argument> items;
    Place place = Place::host;
    for (const Operand& operand : operands_) {
      if (operand.name() != name) continue;
      const Argument own = dense_pointer(operand);
      const std::vector<Argument> added = operand.pointer_array ? own.members : std::vector{own};
      items.insert(items.end(), added.begin(), added.end());
      place = operand.pointers_place;
    }
    return Argument::pointer_array(std::move(items), place);
  }

  Argument values_of_groups(const std::string& name, const CType& type) {
    std::vector<Value> items;
    for (Scope& group : groups_) items.push_back(group.passed(name));
    return value(Value::sequence(Value::Kind::tuple, std::move(items)), type, name);
  }

  Argument pointers(const Expression& written, CType type) {
    --type.pointers;
    std::vector<Argument> members;
    members.reserve(written.parts.size());
    for (const Expression& part : written.parts) members.push_back(argument(part, type));
    return Argument::pointer_array(std::move(members));
  }

  // One struct or, where the tuple is nested deeper than its fields are, an array of them.
  Argument structs(const Expression& written, const CType& type) {
    const Record& record = *type.record;
    int depth = 0;
    for (const Expression* first = &written; first->kind == Expression::Kind::tuple;
         first = first->parts.data())
      ++depth;
    const bool is_array = type.pointers > 0 && depth > (record.fields[0].length ? 2 : 1);
    const std::span<const Expression> items = is_array ? std::span(written.parts) : std::span(&written, 1);
    std::vector<Argument> members;
    for (std::size_t item = 0; item < items.size(); ++item) {
      if (items[item].kind != Expression::Kind::tuple || items[item].parts.size() != record.fields.size())
        throw Error("a {} has {} fields", type.name, record.fields.size());
      for (std::size_t index = 0; index < record.fields.size(); ++index)
        add_field(record.fields[index], items[item].parts[index], item * record.size, members);
    }
    Argument whole = Argument::record(std::move(members), items.size() * record.size);
    whole.by_value = type.pointers == 0;
    return whole;
  }

  // An array that is given too few elements ends in zeros, as in C.
  void add_field(const Record::Field& field, const Expression& written, std::size_t start,
                 std::vector<Argument>& members) {
    std::vector<Expression> elements = {written};
    if (field.length) {
      elements = written.parts;
      if (written.kind != Expression::Kind::tuple) {
        elements.clear();
        const Value all = scope_.evaluate(written);
        for (const Value& item : all.items()) elements.push_back({.value = item});
      }
      if (elements.size() > *field.length)
        throw Error("'{}' has room for {} elements", field.name, *field.length);
      elements.resize(*field.length, field.type.pointers > 0
                                         ? Expression{.kind = Expression::Kind::name, .text = "null"}
                                         : Expression{.value = Value::integer(0)});
    }
    for (std::size_t index = 0; index < elements.size(); ++index) {
      members.push_back(at_place(field.name, [&] { return argument(elements[index], field.type); }));
      members.back().position = start + field.offset + index * field.element_size();
    }
  }

  Argument pointer(const Operand& operand, const std::string& member) const {
    if (nulls_.contains(operand.name()) && (member.empty() || member == ".values")) return Argument::null();
    if (scope_.negative && is_true(scope_.option(operand.call(), "blames").value_or(Value()))) {
      if (operand.place != Place::host) throw Error("blames= is for a number on the host");
      // A refusal may write it, so it is kept apart from what must not change.
      return Argument::address_of(operand.name() + ".blamed", operand.dtype);
    }
    if (operand.form != Operand::Form::sparse && member.empty()) return dense_pointer(operand);
    const auto* found = std::ranges::find(kSparseArrays, member);
    if (operand.form != Operand::Form::sparse || found == kSparseArrays.end()) {
      throw Error(
          "a pointer comes from a dense operand, or from a sparse one's .values, .row_array or "
          ".column_array");
    }
    if (!operand.is_sized_by_run()) return Argument::buffer(operand.tensor + (found - kSparseArrays.begin()));
    return member == ".row_array" ? Argument::buffer(operand.tensor)
                                  : Argument::variable(operand.name() + member);
  }

  Argument dense_pointer(const Operand& operand) const {
    const Shape& strides = staged_.at(operand.tensor).strides;
    const std::int64_t size = size_of(operand.dtype);
    // With a negative increment the pointer is still the lowest address.
    const bool backwards = operand.form == Operand::Form::vector && operand.rows > 0 && strides.back() < 0;
    const std::int64_t start = backwards ? (operand.rows - 1) * strides.back() * size : 0;
    if (!operand.pointer_array) return Argument::buffer(operand.tensor, start);
    std::vector<Argument> items;
    items.reserve(*operand.batch);
    for (std::int64_t item = 0; item < *operand.batch; ++item)
      items.push_back(Argument::buffer(operand.tensor, start + item * strides[0] * size));
    return Argument::pointer_array(std::move(items), operand.pointers_place);
  }

  // A value that goes to a pointer is passed as a pointer to a copy.
  Argument value(const Value& given, const CType& type, const std::string& name) {
    const Parameter* parameter = scope_.function.parameter(name);
    const Enumeration* enumeration = type.enumeration       ? type.enumeration.get()
                                     : parameter != nullptr ? parameter->enumeration.get()
                                                            : scope_.description.enumeration_of(name);
    if (type.pointers == 0) return number(given, *type.base, enumeration);
    if (given.kind() == Value::Kind::text && enumeration == nullptr)
      return Argument::data(given.as_text().c_str(), given.as_text().size() + 1);
    const bool scalar = parameter != nullptr && parameter->kind == Parameter::Kind::scalar;
    const DType dtype =
        scalar ? scope_.dtype_of(name, parameter->rule.expression) : type.base.value_or(DType::int32);
    std::vector<std::uint8_t> bytes;
    for (const Value& item : given.is_sequence() ? given.items() : std::vector<Value>{given}) {
      const Argument element = number(item, dtype, enumeration);
      bytes.insert(bytes.end(), element.bytes.begin(), element.bytes.end());
    }
    return Argument::data(bytes.data(), bytes.size(),
                          scalar ? scope_.place_of(parameter->rule.expression, Place::host) : Place::host);
  }

  static Argument number(const Value& given, DType dtype, const Enumeration* enumeration) {
    if (given.kind() == Value::Kind::text) {
      if (enumeration != nullptr) return Argument::number(dtype, enumeration->at(given.as_text()).number);
      if (given.as_text().size() == 1) return Argument::number(dtype, given.as_text()[0]);
    }
    const long double real = given.as_number();
    if (is_integral(dtype) && (real < info(dtype).lowest || real > info(dtype).highest)) {
      throw Error("{} does not fit in {}", given.repr(), opvet::name(dtype));
    }
    return Argument::number(dtype, real, given.imaginary());
  }

  Scope& scope_;
  std::span<const Operand> operands_;
  const Tensors& staged_;
  const std::set<std::string>& nulls_;
  std::span<Scope> groups_;
};

}  // namespace

std::vector<Step> make_steps(Scope scope, std::span<const Operand> operands, const Tensors& staged,
                             const std::set<std::string>& nulls, std::vector<Scope> groups) {
  for (const Operand& operand : operands) {
    const Shape& strides = staged.at(operand.tensor).strides;
    if (strides == operand.strides) continue;
    if (operand.form == Operand::Form::tensor) publish_strides(operand, strides, scope);
    for (const auto& [keyword, value] : spacings(operand, strides)) {
      if (const Parameter* parameter = spacing_parameter(operand, keyword, scope.function))
        scope.set(parameter->name, Value::integer(value));
    }
  }
  StepMaker maker(scope, operands, staged, nulls, groups);
  for (const Statement& statement : scope.function.steps)
    at_place(statement.place, [&] { maker.add(statement); });
  return std::move(maker.steps);
}

}  // namespace opvet::capi
