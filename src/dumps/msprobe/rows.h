#pragma once

// The rows of msprobe's table: its own pairing, cells and `Result` rules, quirks included.

#include <array>
#include <string>
#include <vector>

#include "dumps/comparison.h"

namespace opvet::dumps {

struct LeafIndex {
  std::size_t call = kNone;
  std::size_t leaf = kNone;
};

// For each leaf of the target in order, the bench's leaf that msprobe pairs it with.
std::vector<LeafIndex> msprobe_pairs(const Comparison& comparison, const Mapping& mapping, bool fuzzy);

// One run's cells in a row. As made, they are those of a row without a pair.
struct SideCells {
  std::string name = "N/A";
  std::string dtype = "N/A";
  std::string shape = "N/A";
  std::string requires_grad = "N/A";
  std::string checksum = "N/A";
  std::string file = "N/A";
  std::array<std::string, 4> statistics = {"N/A", "N/A", "N/A", "N/A"};
};

struct TableRow {
  SideCells target;
  SideCells bench;
  std::vector<std::string> metrics;
  std::vector<std::string> messages;  // "error: ..." or "warning: ...".
  std::string result = "pass";

  bool matched() const { return bench.name != "N/A"; }
  void error(std::string_view text) {
    result = "error";
    messages.push_back("error: " + std::string(text));
  }
  void warn(std::string_view text) {
    if (messages.empty()) result = "warning";
    messages.push_back("warning: " + std::string(text));
  }
};

// Where the statistics' relative errors start among their metrics.
inline constexpr std::size_t kFirstRelativeError = 4;

SideCells side_cells(const DumpedCall& call, const Leaf& leaf);
std::vector<std::string> tensor_metrics(const TensorCells& cells, std::int64_t elements,
                                        std::size_t custom_columns);
std::vector<std::string> statistics_metrics(const SideCells& target, const SideCells& bench);
// The number that a cell holds, NaN and infinity included.
std::optional<double> cell_number(std::string_view cell);

// Fills the messages of one call's rows.
void apply_msprobe_rules(const DumpedCall& call, Dump::Mode mode, std::vector<TableRow>& rows);

}  // namespace opvet::dumps
