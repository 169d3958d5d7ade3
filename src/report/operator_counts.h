#pragma once

#include <map>
#include <set>
#include <string>

#include "record/record.h"

namespace opvet {

// Sums up a run over a tree of operators: each counts once, by the worst of its records.
class OperatorCounts {
 public:
  void add(const Record& record);
  // Whole lines; empty unless the records are of several operators' folders.
  std::string text() const;

 private:
  enum class Verdict : std::uint8_t { skipped, checked, unchecked, error, failed };

  std::map<std::string, Verdict> verdicts_;
  std::map<std::string, std::set<std::string>> needing_;  // The operators, by the name that they miss.
};

}  // namespace opvet
