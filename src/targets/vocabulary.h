#pragma once

#include <set>
#include <string>
#include <vector>

#include "cases/literal/value.h"
#include "tensor/dtype.h"

namespace opvet {

// What an operator's definition and source say that its cases might hold. Unlike a Space, it promises no
// valid case.
struct Vocabulary {
  struct Attribute {
    std::string name;
    Value usual;  // Its default, or else a value of its kind.
    bool is_dtype = false;
  };

  std::vector<Attribute> attributes;
  std::vector<std::vector<DType>> dtype_sets;  // One dtype for each slot.
  std::set<std::size_t> optional_slots;
  std::set<std::size_t> constant_slots;  // Tiling reads their values, which attributes have to give.
  std::vector<std::string> words;        // The short strings in its host code and its golden.
  std::vector<double> reals;             // The numbers with a point or an exponent in its code.
};

}  // namespace opvet
