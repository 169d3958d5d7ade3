#pragma once

// Common operators, written out so that single elements of a call's output can be worked out from that
// call's own inputs. A formula is only believed where it also reproduces the bench's output, so one that
// overlooks an argument costs sensitivity, never a wrong verdict.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "dumps/read/dump.h"
#include "tensor/real_view.h"

namespace opvet::dumps {

// One side's view of a call, with the tensors that could be loaded.
class Operands {
 public:
  Operands(const DumpedCall* call, const Tensors* tensors) : call_(call), tensors_(tensors) {}

  // The argument at this position, or the keyword or parameter of this name. False when there is none.
  Values get(int position, std::string_view name) const;
  double number(int position, std::string_view name, double fallback) const;
  // A list of integers, or a single one.
  Shape integers(int position, std::string_view name, const Shape& fallback) const;
  std::string_view text(int position, std::string_view name) const;
  Values output(int position) const;
  bool is_module() const { return call_ != nullptr && call_->is_module(); }
  // For a `_foreach_` call: from here on, a list stands for this member of it.
  void take_member(int member) { member_ = "." + std::to_string(member); }

 private:
  const Leaf* leaf(int position, std::string_view name, std::string_view suffix = "") const;
  Values values_of(const Leaf* leaf) const;

  const DumpedCall* call_;
  const Tensors* tensors_;
  std::string member_;
};

// Which output is wanted, of which call.
struct FormulaRequest {
  std::string_view operation;  // As operation_name gives it.
  Operands forward;            // For a backward call, its forward one.
  Values gradient;             // The incoming one; false for a forward call.
  int output = 0;
  Shape shape;
  // Modules do not dump their settings, so the usual ones are tried in turn: 0, 1, ...
  int guess = 0;
};

struct Prediction {
  double value = 0;
  double sensitivity = 0;  // How far it moves per unit of relative error in inputs and intermediates.
  double magnitude = 0;    // The size of the terms that cancel in it.
};

struct Formula {
  std::function<Prediction(std::int64_t flat)> at;  // Empty when no formula fits. Quickest in rising order.
  std::int64_t terms = 1;                           // In its longest sum.
  std::int64_t cost = 1;                            // Multiply-adds per sampled element.
  int shared_roundings = 0;                         // Of factors that many elements have in common.
};

inline constexpr int kModuleGuesses = 3;

Formula elementwise_formula(const FormulaRequest& request);
Formula row_formula(const FormulaRequest& request);        // Softmax, norms, reductions, losses
Formula product_formula(const FormulaRequest& request);    // Matrix products, convolutions, attention
Formula selection_formula(const FormulaRequest& request);  // The one kind whose outputs are integers

// Reads a tensor as if broadcast to `shape`.
class Broadcast {
 public:
  Broadcast(const Shape& own, const Shape& shape);
  bool fits() const { return fits_; }
  std::int64_t operator()(std::int64_t flat) const;

 private:
  Shape shape_;
  Shape strides_;
  bool fits_ = true;
  bool same_;
};

}  // namespace opvet::dumps
