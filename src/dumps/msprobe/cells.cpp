#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "dumps/msprobe/rows.h"
#include "report/python_text.h"

namespace opvet::dumps {
namespace {

std::string float_cell(double value) {
  if (std::isnan(value)) return "Nan";
  return std::isinf(value) ? (value > 0 ? " inf" : " -inf") : python_float(value);
}

std::string statistic_cell(const Statistic& statistic) {
  switch (statistic.kind) {
    case Statistic::Kind::absent: return "None";
    case Statistic::Kind::boolean: return statistic.value != 0 ? "True" : "False";
    case Statistic::Kind::integer: return fmt::format("{:.0f}", statistic.value);
    default: return float_cell(statistic.value);
  }
}

double to_decimals(double value, int decimals) {
  if (!(std::abs(value) < 1e15)) return value;
  std::array<char, 32> text;
  const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, decimals).ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

std::string python_class(const Leaf& leaf) {
  constexpr std::array<std::string_view, 4> kClasses = {"str", "float", "int", "bool"};
  const bool valueless = leaf.type == "torch.memory_format" || (leaf.text.empty() && leaf.type != "str");
  return fmt::format("<class '{}'>",
                     valueless ? "NoneType" : kClasses[static_cast<int>(leaf.statistics[0].kind)]);
}

void describe_setting(const Leaf& leaf, SideCells& cells) {
  const bool names_ranks =
      leaf.type == "torch.ProcessGroup" || leaf.path.ends_with("src") || leaf.path.ends_with("dst");
  const bool sized = leaf.type == "torch.Size" || leaf.type == "slice";
  cells.dtype = names_ranks || sized || leaf.type == "ellipsis" ? leaf.type : python_class(leaf);
  cells.shape = !sized ? "[]" : leaf.type == "slice" ? "(3,)" : leaf.text;
  const std::string value = leaf.type == "torch.memory_format" ? "" : leaf.text;
  if (leaf.statistics[0].kind == Statistic::Kind::real) {
    cells.statistics.fill(float_cell(leaf.statistics[0].value));
  } else if (!sized && !cells.dtype.ends_with("NoneType'>")) {
    cells.statistics.fill(value);
  }
  cells.checksum =
      names_ranks
          ? value
          : fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(value.data()), value.size()));
}

std::pair<std::string, std::string> statistic_metrics(const std::string& target, const std::string& bench) {
  const auto names_device = [](const std::string& text) {
    return text.find("cpu") != std::string::npos || text.find("npu") != std::string::npos ||
           text.find("cuda") != std::string::npos;
  };
  if (target == bench) return {"0", "0"};
  if (bench == "N/A" || (names_device(target) && names_device(bench))) return {"N/A", "N/A"};
  const std::optional<double> ours = cell_number(target);
  const std::optional<double> theirs = cell_number(bench);
  if (!ours || !theirs) return {"Diff", "Diff"};
  const double difference = *ours - *theirs;
  const std::string cell(trim(float_cell(difference)));
  if (!std::isfinite(difference)) return {cell, cell};
  return {cell, *theirs == 0 ? "inf" : python_float(std::abs(difference / *theirs * 100)) + "%"};
}

}  // namespace

std::optional<double> cell_number(std::string_view cell) { return parse_number<double>(trim(cell)); }

SideCells side_cells(const DumpedCall& call, const Leaf& leaf) {
  SideCells cells{.name = call.row_name(leaf), .file = leaf.has_file() ? leaf.text : "-1"};
  cells.statistics.fill("None");
  if (leaf.requires_grad) cells.requires_grad = *leaf.requires_grad ? "True" : "False";
  if (leaf.is_tensor()) {
    cells.dtype = leaf.type;
    cells.shape = fmt::format("[{}]", fmt::join(leaf.shape, ", "));
    cells.checksum = leaf.checksum;
    std::transform(leaf.statistics.begin(), leaf.statistics.end(), cells.statistics.begin(), statistic_cell);
  } else if (leaf.kind != Leaf::Kind::null) {
    describe_setting(leaf, cells);
  }
  return cells;
}

std::vector<std::string> tensor_metrics(const TensorCells& cells, std::int64_t elements,
                                        std::size_t custom_columns) {
  constexpr std::array<const char*, 4> kStates = {"unsupported", "shape unmatched", "N/A", "unsupported"};
  std::vector<std::string> metrics(kSimilarityColumns.size() + custom_columns,
                                   kStates[static_cast<int>(cells.state)]);
  if (cells.state != TensorCells::State::measured) return metrics;
  for (std::size_t column = 0; column < kSimilarityColumns.size(); ++column) {
    if (elements == 1 && column != kMaxAbsErr && column != kMaxRelativeErr) continue;
    const double value = cells.similarity[column];
    metrics[column] = float_cell(
        column == kEucDist ? value : to_decimals(value, column == kCosine && value > 0.9999 ? 6 : 12));
  }
  for (std::size_t column = 0; column < cells.custom.size(); ++column) {
    metrics[kSimilarityColumns.size() + column] = cells.custom[column].text;
  }
  return metrics;
}

std::vector<std::string> statistics_metrics(const SideCells& target, const SideCells& bench) {
  std::vector<std::string> metrics(2 * kFirstRelativeError);
  for (std::size_t which = 0; which < kFirstRelativeError; ++which) {
    std::tie(metrics[which], metrics[kFirstRelativeError + which]) =
        statistic_metrics(target.statistics[which], bench.statistics[which]);
  }
  return metrics;
}

}  // namespace opvet::dumps
