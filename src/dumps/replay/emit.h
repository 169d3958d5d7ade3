#pragma once

#include <filesystem>
#include <memory>

#include "dumps/msprobe/sheet.h"
#include "dumps/session.h"

namespace opvet::dumps {

// Writes dumped forward calls as a table of cases, with their inputs in a folder beside it.
class CaseEmitter {
 public:
  explicit CaseEmitter(std::filesystem::path table);

  // Leaves out a call that a row cannot express. Throws Error.
  void add(const DumpFile& place, const Dump& dump, const DumpedCall& call, const Contract& contract,
           Host& python);
  // Says what was written.
  std::string finish();

 private:
  std::filesystem::path table_;
  std::unique_ptr<Sheet> sheet_;
  std::size_t written_ = 0;
  std::size_t left_out_ = 0;
};

}  // namespace opvet::dumps
