#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tensor/dtype.h"

namespace opvet {

// A way in which a made case can differ from its row. Each is a word of `--vary`.
enum class Aspect : std::uint8_t { sizes, empty, dtypes, ranks, broadcasts, attributes, optional, edges };

const std::string& word_of(Aspect aspect);

// How far the user lets the search go.
struct Scope {
  bool varies(Aspect aspect) const { return !left_out.contains(aspect); }
  // Read the lists of `--vary` and `--dtypes`. They throw Error.
  void read_vary(const std::string& list);
  void read_dtypes(const std::string& list);

  std::set<Aspect> left_out;
  std::set<std::string> held;  // Arguments and axes that stay as they are: "eps", "q[3]".
  std::vector<DType> dtypes;   // Empty: the likely ones.
};

}  // namespace opvet
