#pragma once

#include <optional>

#include "run/trial.h"

// A case's tensors as files under TTK's names, with a manifest of ours (docs/prepared-data.md).
namespace opvet {

// `--no-prof`: writes what `--dump` lists, and runs nothing.
void prepare_data(Trial& trial, const Tensors& inputs, Record& record);

// `--dump` and `--dump-on-fail`, after a run. Does nothing without them.
void save_data(Trial& trial, const Tensors& inputs, const Execution& execution,
               const std::optional<Expected>& expected, Record& record);

// `--manual-data-dirs`: makes the trial take its inputs and expected values from its folder there.
// Throws Error for data that is missing, damaged or made from another row.
void use_prepared_data(Trial& trial, Record& record);

}  // namespace opvet
