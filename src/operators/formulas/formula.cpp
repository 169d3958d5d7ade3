#include "operators/formulas/formula.h"

#include <string>

namespace opvet::formulas {
namespace {

const Operands::Argument* find_argument(const Operands& call, int position, std::string_view name,
                                        std::optional<std::size_t> member = std::nullopt) {
  const std::string index = std::to_string(position);
  const std::string suffix = member ? "." + std::to_string(*member) : "";
  for (const Operands::Argument& argument : call.arguments) {
    if (!argument.key.ends_with(suffix)) continue;
    const std::string_view key = argument.key.substr(0, argument.key.size() - suffix.size());
    if (key == index || key == name) return &argument;
  }
  return nullptr;
}

}  // namespace

RealView Operands::get(int position, std::string_view name) const {
  const Argument* found = member ? find_argument(*this, position, name, *member) : nullptr;
  if (found == nullptr) found = find_argument(*this, position, name);
  return found != nullptr ? found->values : RealView();
}

double Operands::number(int position, std::string_view name, double fallback) const {
  const RealView values = get(position, name);
  return values.size() == 1 ? values[0] : fallback;
}

Shape Operands::integers(int position, std::string_view name, const Shape& fallback) const {
  Shape numbers;
  const auto take = [&](const Argument* item) {
    const bool usable =
        item != nullptr && item->values && item->values.is_number() && std::abs(item->values[0]) < 1e9;
    if (usable) numbers.push_back(static_cast<std::int64_t>(item->values[0]));
    return usable;
  };
  if (take(find_argument(*this, position, name))) return numbers;
  while (take(find_argument(*this, position, name, numbers.size()))) {
  }
  return numbers.empty() ? fallback : numbers;
}

std::string_view Operands::text(int position, std::string_view name) const {
  const Argument* found = find_argument(*this, position, name);
  return found != nullptr ? found->text : std::string_view();
}

Formula formula_for(const FormulaRequest& request) {
  for (const auto family : {elementwise_formula, row_formula, product_formula, backward_formula,
                            backward_layer_formula, optimiser_formula}) {
    if (Formula formula = family(request); formula.at) return formula;
  }
  return {};
}

Broadcast::Broadcast(const Shape& own, const Shape& shape) : same_(own == shape) {
  fits_ = own.size() <= shape.size();
  if (same_ || !fits_) return;
  shape_.assign(shape.end() - std::ssize(own), shape.end());
  strides_ = row_major_strides(own);
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    if (own[axis] == 1) strides_[axis] = 0;
    fits_ = fits_ && (own[axis] == 1 || own[axis] == shape_[axis]);
  }
}

std::int64_t Broadcast::operator()(std::int64_t flat) const {
  if (same_) return flat;
  std::int64_t own = 0;
  for (std::size_t axis = shape_.size(); axis-- > 0; flat /= shape_[axis])
    own += flat % shape_[axis] * strides_[axis];
  return own;
}

}  // namespace opvet::formulas
