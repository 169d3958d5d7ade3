#pragma once

#include "targets/ascendc/operator.h"
#include "targets/vocabulary.h"

namespace opvet::ascendc {

Vocabulary vocabulary_of(const Operator& op);

}  // namespace opvet::ascendc
