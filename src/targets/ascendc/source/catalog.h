#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cases/case.h"
#include "chip/launch.h"
#include "targets/settings.h"

namespace opvet::ascendc {

// The part that `--soc` names, with the cores and the buffer size that the command line asks for.
sim::Chip configured_chip(const sim::ChipModel& model, const TargetSettings& settings);

using sim::ChipModel, sim::find_chip;

// An operator's sources, as far as they can be known without compiling them.
struct OperatorSource {
  std::filesystem::path folder;  // It holds op_host/ and op_kernel/.
  std::string type;              // As in OP_ADD.
  std::string name;              // As tables spell it.
  std::vector<std::string> socs;

  // The simulator has none of the chips that it names.
  bool is_for_other_chips() const;
};

// "TileWithAxis" gives "tile_with_axis".
std::string snake_case(std::string_view type);

// Finds operators under `--op`, and around the table that a case comes from.
class Catalog {
 public:
  explicit Catalog(const TargetSettings& settings) : settings_(settings) {}

  // Those under `--op`. Throws Error when one of those folders has none.
  std::vector<const OperatorSource*> all() const;
  // Throws Error when there is none, or no telling which.
  const OperatorSource& find(const std::string& name, const Case& c);
  // `--soc`, else what the case or its table's folder names, else the newest that the operator declares.
  // Throws Skip when the operator does not declare it, unless `--soc` stands in for chips that the simulator
  // lacks.
  const ChipModel& chip_for(const OperatorSource& source, const Case& c) const;

 private:
  static const std::vector<OperatorSource>& under(const std::filesystem::path& root);
  bool may_change_chip(const OperatorSource& source) const;

  const TargetSettings& settings_;
};

}  // namespace opvet::ascendc
