// The messages are msprobe's, word for word, since scripts that read its table look for them.
#include <algorithm>
#include <cmath>

#include "dumps/msprobe/rows.h"

namespace opvet::dumps {
namespace {

constexpr std::array<std::string_view, 9> kUnruled = {
    "empty",     "empty_like",   "numpy", "to", "__setitem__", "empty_with_format", "new_empty_strided",
    "new_empty", "empty_strided"};
constexpr std::array<std::string_view, 4> kOutputsOnly = {"_reduce_scatter_base", "_all_gather_base",
                                                          "all_to_all_single", "batch_isend_irecv"};

using TableRows = std::vector<TableRow*>;

bool overflowed(const SideCells& side) {
  return !std::isfinite(cell_number(side.statistics[kMax]).value_or(0)) ||
         !std::isfinite(cell_number(side.statistics[kMin]).value_or(0));
}

double lowest(const TableRows& rows, SimilarityIndex column) {
  double low = 1;
  for (const TableRow* row : rows) low = std::fmin(low, cell_number(row->metrics[column]).value_or(1));
  return low;
}

double norm_error(const TableRow& row) {
  const std::string_view cell = row.metrics[kFirstRelativeError + kNorm];
  return cell.ends_with('%') ? cell_number(cell.substr(0, cell.size() - 1)).value_or(0) / 100 : 0;
}

double highest_norm_error(const TableRows& rows) {
  double high = 0;
  for (const TableRow* row : rows) high = std::max(high, norm_error(*row));
  return high;
}

void mark_errors(Dump::Mode mode, const TableRows& inputs, const TableRows& outputs) {
  if (mode == Dump::Mode::tensor) {
    if (lowest(inputs, kThousandth) > 0.9 && lowest(outputs, kThousandth) < 0.1) {
      outputs[0]->error("The input/parameters of One Thousandth Err Ratio > 0.9 while the output < 0.6.");
    }
    return;
  }
  if (highest_norm_error(inputs) >= 0.1) return;
  for (TableRow* row : outputs) {
    if (norm_error(*row) > 0.5 || row->metrics[kFirstRelativeError + kNorm].ends_with("inf")) {
      row->error("The NormRelativeErr of output is greater than 0.5.");
    }
  }
}

void mark_warnings(Dump::Mode mode, const TableRows& inputs, const TableRows& outputs) {
  if (mode == Dump::Mode::tensor) {
    const double given = lowest(inputs, kCosine);
    if (given > 0.9 && given - lowest(outputs, kCosine) > 0.1) {
      outputs[0]->warn("The input/parameters of Cosine > 0.9, and input/parameters - output > 0.1");
    }
    return;
  }
  const double given = highest_norm_error(inputs);
  if (highest_norm_error(outputs) > (given == 0 ? 0.1 : 10 * given)) {
    outputs[0]->warn("The norm relative error of output is 10 times that of input.");
  }
}

void mark_mismatches(TableRow& row, bool input) {
  const SideCells& ours = row.target;
  const SideCells& theirs = row.bench;
  if (!row.matched()) return;
  if (ours.requires_grad != theirs.requires_grad)
    row.error("The Required_Grad of NPU and Bench are inconsistent");
  if (input && ours.dtype.starts_with("<class") && theirs.dtype.starts_with("<class") &&
      ours.statistics != theirs.statistics) {
    row.error("The scalar parameters of NPU and Bench are inconsistent.");
  }
  const bool fused =
      theirs.name.find("qkv") != std::string::npos || theirs.name.find("gate_up") != std::string::npos;
  if (ours.dtype != theirs.dtype && !fused) row.error("The dtype of NPU and Bench are inconsistent.");
  if (ours.shape != theirs.shape) row.error("The shape of NPU and Bench are inconsistent.");
}

void mark_checksum(TableRow& row) {
  if (row.target.checksum == row.bench.checksum) return;
  const auto lacking = [](const std::string& checksum) { return checksum.empty() || checksum == "N/A"; };
  if (lacking(row.target.checksum) || lacking(row.bench.checksum))
    return row.warn("The parameter of NPU does not match the bench.");
  row.error("The CRC-32 value of NPU differs from that of the bench.");
}

}  // namespace

void apply_msprobe_rules(const DumpedCall& call, Dump::Mode mode, std::vector<TableRow>& rows) {
  TableRows inputs;
  TableRows outputs;
  for (TableRow& row : rows)
    (row.target.name.find(".output.") == std::string::npos ? inputs : outputs).push_back(&row);
  const auto among = [&](const auto& names) {
    return !inputs.empty() &&
           std::find(names.begin(), names.end(), call.api.substr(0, call.api.find('.'))) != names.end();
  };
  if (among(kUnruled)) return;
  const bool outputs_only = among(kOutputsOnly);
  if (outputs_only) inputs.clear();
  for (const TableRows* group : {&inputs, &outputs}) {
    for (TableRow* row : *group) {
      if (mode == Dump::Mode::checksum) {
        mark_checksum(*row);
      } else if (overflowed(row->target) && !overflowed(row->bench)) {
        row->error("There is nan/inf/-inf in the maximum or minimum value of NPU.");
      }
    }
  }
  if (mode == Dump::Mode::checksum) return;
  const bool compares_sides = !outputs_only && !outputs.empty();
  if (compares_sides) mark_errors(mode, inputs, outputs);
  for (TableRow* row : inputs) mark_mismatches(*row, true);
  for (TableRow* row : outputs) mark_mismatches(*row, false);
  if (compares_sides) mark_warnings(mode, inputs, outputs);
}

}  // namespace opvet::dumps
