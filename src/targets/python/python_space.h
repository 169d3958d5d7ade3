#pragma once

#include "targets/python/subject.h"
#include "targets/target.h"

namespace opvet::python {

// What the callable's signature and its plugin leave open in a bound case.
Space space_of(const Subject& subject, const Case& c);

}  // namespace opvet::python
