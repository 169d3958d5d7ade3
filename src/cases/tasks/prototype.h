#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tensor/dtype.h"

namespace opvet::tasks {

inline constexpr const char* kPrototypeFile = "proto.yaml";

// What a cann-bench task's proto.yaml says of its operator.
struct Prototype {
  // An output of indices into `input`, along the axis that the attribute `axis` gives.
  struct Indices {
    std::string input;
    std::string axis;
  };
  struct Output {
    std::string name;
    bool compared = true;
    std::optional<Indices> indices;
  };

  std::string function;  // Of the golden and of a solution.
  std::vector<std::string> inputs;
  std::vector<Output> outputs;
  std::set<std::string> text_attributes;
  std::map<DType, double> thresholds;
};

// Throws Error.
Prototype read_prototype(const std::filesystem::path& folder, const std::string& encoding = {});

}  // namespace opvet::tasks
