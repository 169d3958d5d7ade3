#pragma once

#include <functional>
#include <string>

#include "judge/standard.h"

namespace opvet {

// A 16-bit kernel is as good as it need be when its errors do not lean, and are no larger than those of the
// user's reference run in that dtype. Returns words that say so; none when it is not so.
// `allowance_under` gives what `auto` allows under a contract.
std::string as_precise_as_its_reference(const Subject& subject,
                                        const std::function<Allowance(const Contract&)>& allowance_under);

}  // namespace opvet
