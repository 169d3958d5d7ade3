#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/dtype.h"

namespace opvet::capi {

struct Enumeration {
  struct Member {
    std::string name;
    std::int64_t number = 0;
    // The first is what expressions see, such as 'UPPER' or 'float16'. The rest are other spellings.
    std::vector<std::string> words;
  };

  // By name, word, dtype alias, the end of a name or a word's initial, in any letter case.
  const Member* find(std::string_view text) const;
  const Member* find(std::int64_t number) const;
  // Throws Error with the nearest spelling.
  const Member& at(std::string_view text) const;
  // Gives each member without a word its name, less what all names start with.
  void add_default_words();

  std::string name;
  std::vector<Member> members;
};

struct Record;

struct CType {
  std::optional<DType> base;  // None for void and for structs.
  std::shared_ptr<const Enumeration> enumeration;
  int pointers = 0;
  std::string name;  // As written, without qualifiers and stars.

  std::shared_ptr<const Record> record;

  bool is_void() const { return !base && !record && pointers == 0; }
};

// A struct of numbers, pointers and arrays of those.
struct Record {
  struct Field {
    std::string name;
    CType type;
    std::size_t offset = 0;
    std::optional<std::size_t> length;  // Of an array.

    std::size_t element_size() const { return type.pointers > 0 ? sizeof(void*) : size_of(*type.base); }
  };

  std::vector<Field> fields;
  std::size_t size = 0;
};

struct Prototype {
  struct Parameter {
    std::string name;
    CType type;
  };
  const Parameter* find(std::string_view name) const;

  std::string symbol;  // Empty when the text gave none.
  CType returns;
  std::vector<Parameter> parameters;
};

// C's own types, our dtype names, and whatever a description adds.
class TypeTable {
 public:
  TypeTable();

  void define(const std::string& name, const CType& type) { types_[name] = type; }
  const CType* find(const std::string& name) const;
  // All three throw Error.
  CType parse_type(std::string_view text) const;
  Prototype parse_prototype(std::string_view text) const;
  // "int n; float* data; int64_t dims[12]"
  Record parse_record(std::string_view text) const;

 private:
  std::map<std::string, CType> types_;
};

}  // namespace opvet::capi
