#pragma once

#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

// A header's functions, from what python/opvet/_header_facts.py found in it.
namespace opvet::capi {

// A parameter, a struct's field, or a function's result.
struct Declared {
  Declared(std::string own_name, const nlohmann::json& facts);

  std::string text() const;
  bool is_real() const { return base == "float" || base == "double"; }
  bool points_to_numbers() const { return pointers > 0 && opaque.empty(); }
  // Of a struct: the first field that points to numbers, or null.
  const Declared* data() const;
  // A struct of numbers of one type, which may as well be an array.
  bool is_row() const;

  std::string name;
  std::string base;
  std::string opaque;  // The type's name, where it is no number.
  int pointers;
  bool constant;
  int length;                    // Of a field that is an array.
  std::vector<Declared> fields;  // Of a struct that the caller fills in.
};

struct Routine {
  const std::string& symbol() const { return returns.name; }
  bool is_callable() const;
  // Makes, changes or frees a handle or descriptor, and has no array of numbers to judge.
  bool is_housekeeping() const;
  // Takes numbers by value, and no array.
  bool is_elementwise() const;
  // "lda" for ("ld", "A"); empty when there is no such parameter.
  std::string companion(const std::string& prefix, const std::string& operand) const;

  std::string name;
  Declared returns;
  bool variadic = false;
  std::vector<Declared> parameters;
};

std::vector<Routine> read_routines(const nlohmann::json& facts);

}  // namespace opvet::capi
