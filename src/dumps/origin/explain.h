#pragma once

#include <optional>
#include <string>

#include "dumps/origin/origin.h"
#include "record/record.h"

namespace opvet::dumps {

struct Explanation {
  Finding finding;
  std::optional<ErrorPicture> picture;
};

// One blamed row in words. With `locate`, its tensors are read again to say where the errors lie.
Explanation explain(const Comparison& comparison, const Fault& fault, const Blame& blame, bool locate);

// "0.31%"
std::string percent(double share);

}  // namespace opvet::dumps
