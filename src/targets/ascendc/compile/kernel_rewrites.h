#pragma once

#include <map>
#include <set>
#include <string>

#include "targets/ascendc/source/includes.h"

namespace opvet::ascendc {

// The vendor's compiler builds a kernel for one tiling key at a time. This text makes clang do the same,
// where a source tests the key in a plain `if`. It goes before the kernel's source, and after TILING_KEY_VAR.
inline constexpr const char* kConstantKeyTest = "#define OPVET_KEY_IS(key) (TILING_KEY_VAR == (key))\n";

// What must be read differently in a kernel's files. Their lines keep their numbers.
class KernelRewrites {
 public:
  explicit KernelRewrites(const Includes& includes, bool drops_device_bodies = false);

  // They make clang read the rewritten files under the names of the originals.
  std::vector<std::string> flags() const;
  // Rewrites what the compiler's messages show it cannot take. False if there is nothing of the kind.
  bool mend(const Includes& includes, std::string_view messages);

  bool depends_on_key = false;
  // The macros of which the source asks whether they are not defined.
  std::set<std::string> tested_for_absence;

 private:
  std::map<std::filesystem::path, std::string> rewritten_;
  bool has_workspace_ = false;
};

}  // namespace opvet::ascendc
