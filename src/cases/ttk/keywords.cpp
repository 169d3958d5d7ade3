#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cases/literal/literal.h"
#include "cases/ttk/tensors.h"

namespace opvet::ttk {
namespace {

// `chosen` is None for all the inputs, or a sequence of their indexes.
Shape broadcast(const std::vector<Shape>& inputs, const Value& chosen) {
  std::vector<const Shape*> shapes;
  for (const Value& index : entries(chosen, Leaf::plain)) {
    if (static_cast<std::size_t>(index.as_int64()) >= inputs.size())
      throw Error("there is no input {}", index.brief());
    shapes.push_back(&inputs[index.as_int64()]);
  }
  for (std::size_t index = 0; chosen.is_none() && index < inputs.size(); ++index)
    shapes.push_back(&inputs[index]);
  if (shapes.empty()) throw Error("a shape keyword needs an input");
  Shape result;
  for (const Shape* shape : shapes) {
    if (shape->size() > result.size()) result.insert(result.begin(), shape->size() - result.size(), 1);
    for (std::size_t axis = 0; axis < shape->size(); ++axis) {
      std::int64_t& dim = result[result.size() - shape->size() + axis];
      if ((*shape)[axis] != 1) dim = dim == 1 ? (*shape)[axis] : std::max(dim, (*shape)[axis]);
    }
  }
  return result;
}

Shape reduced(Shape shape, const Value& axes) {
  if (axes.is_none()) return {-2};
  const auto rank = static_cast<std::int64_t>(shape.size());
  for (const Value& entry : entries(axes, Leaf::plain)) {
    const std::int64_t axis = entry.as_int64();
    if (axis >= -rank && axis < rank) shape[(axis + rank) % rank] = 1;
  }
  return shape;
}

}  // namespace

Value keyword_shapes(std::string_view text, const std::vector<Shape>& inputs, const Value& attributes) {
  const std::size_t bracket = std::min(text.find('('), text.size());
  const std::string keyword = to_lower(trim(text.substr(0, bracket)));
  if (keyword != "elewise" && keyword != "reduce") {
    if (keyword.empty() || keyword.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos)
      return {};
    const std::vector<std::string> keywords = {"ELEWISE", "REDUCE"};
    const std::string hint = suggestion(excerpt(trim(text.substr(0, bracket))), keywords);
    if (!hint.empty()) throw Error("unknown shape keyword{}", hint);
    return {};
  }
  std::vector<Value> arguments;
  if (bracket < text.size()) {
    if (!text.ends_with(')')) throw Error("a bracket is not closed");
    arguments =
        parse_literal(fmt::format("[{}]", text.substr(bracket + 1, text.size() - bracket - 2))).take_items();
  }
  if (keyword == "elewise") arguments.insert(arguments.begin(), Value());
  if (arguments.size() > 3) throw Error("too many arguments");
  arguments.resize(3);

  const std::int64_t count = arguments[1].is_none() ? 1 : arguments[1].as_int64();
  if (count < 1 || count > static_cast<std::int64_t>(kMaxCaseTensors))
    throw Error("cannot make {} outputs", count);
  std::vector<Value> relations = entries(arguments[2], Leaf::plain);
  if (relations.empty()) relations.resize(count);
  if (relations.size() != static_cast<std::size_t>(count)) {
    throw Error("it names the inputs of {} outputs, not of {}", relations.size(), count);
  }
  const Value* axes = attributes.find("axes") != nullptr ? attributes.find("axes") : attributes.find("axis");
  std::vector<Value> shapes;
  for (const Value& relation : relations) {
    Shape shape = broadcast(inputs, relation);
    if (keyword == "reduce") shape = reduced(std::move(shape), axes != nullptr ? *axes : arguments[0]);
    shapes.push_back(shape_value(shape));
  }
  return Value::sequence(Value::Kind::tuple, std::move(shapes));
}

}  // namespace opvet::ttk
