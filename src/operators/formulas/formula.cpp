#include "operators/formulas/formula.h"

#include <fmt/format.h>

namespace opvet::dumps {

const Leaf* Operands::leaf(int position, std::string_view name, std::string_view suffix) const {
  if (call_ == nullptr) return nullptr;
  const std::string index = std::to_string(position);
  for (const Leaf& leaf : call_->leaves) {
    std::string_view path = std::string_view(leaf.path).substr(leaf.path.find('.') + 1);
    if (leaf.is_output() || !path.ends_with(suffix)) continue;
    path.remove_suffix(suffix.size());
    if (path == (leaf.place == Leaf::Place::argument ? index : name)) return &leaf;
  }
  return nullptr;
}

Values Operands::values_of(const Leaf* leaf) const {
  if (leaf == nullptr) return {};
  if (leaf->kind == Leaf::Kind::number) return Values(leaf->statistics[0].value);
  const Tensor& tensor = (*tensors_)[leaf - call_->leaves.data()];
  return tensor.present() && !is_complex(tensor.dtype) ? Values(tensor) : Values();
}

Values Operands::get(int position, std::string_view name) const {
  const Leaf* member = member_.empty() ? nullptr : leaf(position, name, member_);
  return values_of(member != nullptr ? member : leaf(position, name));
}

Values Operands::output(int position) const {
  return call_ == nullptr ? Values() : values_of(call_->find(fmt::format("output.{}", position)));
}

double Operands::number(int position, std::string_view name, double fallback) const {
  const Values values = get(position, name);
  return values.size() == 1 ? values[0] : fallback;
}

Shape Operands::integers(int position, std::string_view name, const Shape& fallback) const {
  Shape numbers;
  const auto take = [&](const Leaf* item) {
    const bool usable =
        item != nullptr && item->kind == Leaf::Kind::number && std::abs(item->statistics[0].value) < 1e9;
    if (usable) numbers.push_back(static_cast<std::int64_t>(item->statistics[0].value));
    return usable;
  };
  if (take(leaf(position, name))) return numbers;
  while (take(leaf(position, name, fmt::format(".{}", numbers.size())))) {
  }
  return numbers.empty() ? fallback : numbers;
}

std::string_view Operands::text(int position, std::string_view name) const {
  const Leaf* found = leaf(position, name);
  return found != nullptr && found->kind == Leaf::Kind::other ? std::string_view(found->text)
                                                              : std::string_view();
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

}  // namespace opvet::dumps
