#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "dumps/read/dump.h"

namespace opvet::dumps {

// msprobe's mapping files. An empty name asks for the built-in renaming alone.
struct MappingFiles {
  std::optional<std::string> data;
  std::optional<std::string> cell;
  std::optional<std::string> api;
  std::optional<std::string> layer;
};

// What the bench calls the target's modules, operators and rows.
class Mapping {
 public:
  Mapping() = default;
  // Throws Error.
  explicit Mapping(const MappingFiles& files);

  bool given() const { return given_; }
  bool maps_rows() const { return !rows_.empty(); }

  // For each call of the target, the bench's "<kind>.<api>".
  std::vector<std::string> rename_calls(const Dump& target) const;
  // The bench's Leaf::path for a leaf of this call.
  std::string rename_leaf(const DumpedCall& call, const Leaf& leaf) const;
  // The bench's row that a data mapping names for this row, or null.
  const std::string* mapped_row(const std::string& row) const;

 private:
  using Renames = std::vector<std::pair<std::string, std::string>>;
  struct Api {
    std::string name;
    std::map<std::string, std::string> paths;
  };

  std::string rename_cell(std::string api) const;
  // `holder` is the class of the module that it ran in.
  std::string rename_operator(const DumpedCall& call, std::string_view holder) const;
  std::string rename_layers(const DumpedCall& call,
                            const std::map<std::string_view, std::string_view>& classes) const;

  bool given_ = false;
  std::unordered_map<std::string, std::string> rows_;
  Renames cells_;
  std::map<std::string, Api> apis_;
  std::map<std::string, Renames, std::less<>> layers_;  // By the class of the module that holds them.
};

}  // namespace opvet::dumps
