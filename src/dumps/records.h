#pragma once

#include <map>
#include <optional>

#include "dumps/origin/explain.h"

namespace opvet::dumps {

// Turns one rank's rows, and what the origin rule made of them, into records.
class RecordMaker {
 public:
  RecordMaker(const Comparison& comparison, const RankFaults& judgement, const Columns& columns);

  // Nothing for a scalar that is the same in both runs.
  std::optional<Record> record(std::size_t pair, std::size_t row) const;
  bool is_origin(std::size_t pair) const { return pair == origin_; }

 private:
  void describe_values(std::size_t pair, const Row& row, Record& record) const;
  void judge_row(std::size_t pair, std::size_t row, Record& record) const;
  void settle_unchecked(std::size_t pair, const Row& row, Record& record) const;
  void apply_requirements(const Row& row, Record& record) const;

  const Comparison& comparison_;
  const RankFaults& judgement_;
  const Columns& columns_;
  std::size_t origin_ = kNone;
  std::map<std::pair<std::size_t, std::size_t>, Explanation> explanations_;  // By call and row.
  // For a call whose fault shows only in a later one: that call and its row.
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> seen_at_;
};

}  // namespace opvet::dumps
