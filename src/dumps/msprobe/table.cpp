#include "dumps/msprobe/table.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "dumps/msprobe/rows.h"
#include "dumps/msprobe/sheet.h"
#include "report/formats.h"
#include "report/python_text.h"

namespace opvet::dumps {
namespace {

using Cells = std::vector<std::string>;

constexpr std::array<std::string_view, 4> kStatisticColumns = {"max", "min", "mean", "l2norm"};

void extend(Cells& cells, std::initializer_list<std::string> more) { cells.insert(cells.end(), more); }

template <class Range>
void extend(Cells& cells, const Range& more) {
  cells.insert(cells.end(), more.begin(), more.end());
}

class TableWriter {
 public:
  TableWriter(const TableSources& sources, bool fuzzy)
      : sources_(sources),
        comparison_(sources.comparison),
        mode_(comparison_.mode),
        pairs_(msprobe_pairs(comparison_, sources.mapping, fuzzy)) {}

  void write(const std::filesystem::path& file) const {
    const auto sheet = open_sheet(file, header());
    auto pair = pairs_.begin();
    for (std::size_t index = 0; index < comparison_.target.calls.size(); ++index) {
      const DumpedCall& call = comparison_.target.calls[index];
      std::vector<TableRow> rows(call.leaves.size());
      for (std::size_t leaf = 0; leaf < rows.size(); ++leaf) rows[leaf] = row_of({index, leaf}, *pair++);
      apply_msprobe_rules(call, mode_, rows);
      for (std::size_t leaf = 0; leaf < rows.size(); ++leaf) {
        Cells cells = msprobe_cells(rows[leaf], leaf == 0 ? call.stack : kNone);
        const Sheet::Colour colour = add_verdict(comparison_.pair_of_target[index], leaf, cells);
        sheet->add(cells, colour);
      }
    }
    sheet->close();
  }

 private:
  Cells header() const {
    Cells names = {"NPU Name",         "Bench Name",         "NPU Dtype",         "Bench Dtype",
                   "NPU Tensor Shape", "Bench Tensor Shape", "NPU Requires_grad", "Bench Requires_grad"};
    if (mode_ == Dump::Mode::tensor) {
      for (const std::string_view name : kSimilarityColumns) names.emplace_back(name);
      extend(names, sources_.meter.columns.custom_names());
    } else if (mode_ == Dump::Mode::statistics) {
      extend(names, {"Max diff", "Min diff", "Mean diff", "L2norm diff", "MaxRelativeErr", "MinRelativeErr",
                     "MeanRelativeErr", "NormRelativeErr"});
    } else {
      extend(names, {"NPU MD5", "BENCH MD5"});
    }
    for (const std::string_view side : {"NPU", "Bench"}) {
      if (mode_ == Dump::Mode::checksum) break;
      for (const std::string_view name : kStatisticColumns) names.push_back(fmt::format("{} {}", side, name));
    }
    extend(names, {"Requires_grad Consistent", "Result", "Err_message"});
    if (comparison_.target.has_stacks) names.emplace_back("NPU_Stack_Info");
    if (mode_ == Dump::Mode::tensor) names.emplace_back("Data_name");
    extend(names, {"opvet Bench Name", "opvet Message", "opvet Result"});
    return names;
  }

  TensorCells tensor_cells(LeafIndex ours, LeafIndex theirs) const {
    if (theirs.call == kNone) return {};
    const CallPair& pair = comparison_.calls[comparison_.pair_of_target[ours.call]];
    if (pair.bench == theirs.call && pair.rows[ours.leaf].bench == theirs.leaf)
      return pair.rows[ours.leaf].cells;
    try {
      Measures measures;
      return sources_.meter.cells(
          comparison_.target.load(comparison_.target.calls[ours.call].leaves[ours.leaf]),
          comparison_.bench.load(comparison_.bench.calls[theirs.call].leaves[theirs.leaf]), measures);
    } catch (const Error&) {
      return {};  // The row's own record names a file that cannot be read.
    }
  }

  TableRow row_of(LeafIndex ours, LeafIndex theirs) const {
    const DumpedCall& call = comparison_.target.calls[ours.call];
    TableRow row{side_cells(call, call.leaves[ours.leaf])};
    if (theirs.call != kNone) {
      const DumpedCall& other = comparison_.bench.calls[theirs.call];
      row.bench = side_cells(other, other.leaves[theirs.leaf]);
    }
    if (mode_ == Dump::Mode::tensor) {
      row.metrics = tensor_metrics(tensor_cells(ours, theirs), element_count(call.leaves[ours.leaf].shape),
                                   sources_.meter.columns.custom_names().size());
    } else if (mode_ == Dump::Mode::statistics) {
      row.metrics = statistics_metrics(row.target, row.bench);
    } else {
      row.metrics = {row.target.checksum, row.bench.checksum};
    }
    return row;
  }

  std::string stack_cell(std::size_t stack) const {
    if (stack == kNone) return "N/A";
    Cells frames = comparison_.target.stacks[stack];
    for (std::string& frame : frames) frame = python_string(frame);
    return fmt::format("[{}]", fmt::join(frames, ", "));
  }

  Cells msprobe_cells(const TableRow& row, std::size_t stack) const {
    const SideCells& ours = row.target;
    const SideCells& theirs = row.bench;
    Cells cells = {ours.name,  theirs.name,  ours.dtype,         theirs.dtype,
                   ours.shape, theirs.shape, ours.requires_grad, theirs.requires_grad};
    extend(cells, row.metrics);
    if (mode_ != Dump::Mode::checksum) {
      extend(cells, ours.statistics);
      extend(cells, theirs.statistics);
    }
    extend(cells, {ours.requires_grad == theirs.requires_grad ? "True" : "False", row.result,
                   row.messages.empty() ? "[]" : fmt::format("[\"{}\"]", fmt::join(row.messages, "\", \""))});
    if (comparison_.target.has_stacks) cells.push_back(stack_cell(stack));
    if (mode_ == Dump::Mode::tensor)
      cells.push_back(fmt::format("[{}, {}]", python_string(ours.file), python_string(theirs.file)));
    return cells;
  }

  Sheet::Colour add_verdict(std::size_t index, std::size_t leaf, Cells& cells) const {
    const CallPair& pair = comparison_.calls[index];
    const Row& row = pair.rows[leaf];
    const Record record =
        sources_.records.record(index, leaf)
            .value_or(Record{.status = pair.paired() || pair.alone ? Status::pass : Status::skip});
    const bool failed = record.status == Status::fail;
    const bool inherited = failed && record.details.contains("inherited");
    const std::string said = explanation(record);
    extend(cells, {row.bench == kNone
                       ? "N/A"
                       : comparison_.bench.calls[pair.bench].row_name(comparison_.bench_leaf(pair, row)),
                   said.empty() && !record.warnings.empty() ? record.warnings[0] : said,
                   std::string(inherited                 ? "inherited"
                               : failed && record.origin ? "origin"
                                                         : name(record.status))});
    if (inherited) return Sheet::Colour::yellow;
    return failed || record.status == Status::error ? Sheet::Colour::red : Sheet::Colour::none;
  }

  const TableSources& sources_;
  const Comparison& comparison_;
  Dump::Mode mode_;
  std::vector<LeafIndex> pairs_;
};

std::string first_difference_json(const Comparison& comparison, const CallPair& pair) {
  const DumpedCall& call = comparison.call(pair);
  nlohmann::ordered_json rows = {{"input", nlohmann::ordered_json::object()},
                                 {"output", nlohmann::ordered_json::object()}};
  for (const Leaf& leaf : call.leaves) {
    auto& row = rows[leaf.is_output() ? "output" : "input"][call.row_name(leaf)];
    for (std::size_t which = 0; which < kStatisticColumns.size(); ++which) {
      const Statistic& statistic = leaf.statistics[which];
      row[fmt::format("NPU {}", kStatisticColumns[which])] = statistic.present() ? statistic.value : NAN;
    }
  }
  nlohmann::ordered_json entry = {{"op_name", call.name}, {"data_info", rows}, {"stack_info", nullptr}};
  if (call.stack != kNone) entry["stack_info"] = comparison.target.stacks[call.stack];
  nlohmann::ordered_json root;
  root[fmt::format("rank_{}", std::max(comparison.place.rank, 0))].push_back(entry);
  return root.dump(2) + '\n';
}

}  // namespace

std::vector<std::filesystem::path> write_msprobe_files(const TableSources& sources,
                                                       const TableSettings& settings,
                                                       const std::string& label) {
  const Comparison& comparison = sources.comparison;
  const auto now = std::chrono::system_clock::now();
  std::filesystem::create_directories(settings.folder);
  std::vector files = {settings.folder /
                       fmt::format("{}compare_result_{}{:%Y%m%d%H%M%S}.{}",
                                   comparison.target.file.filename() == "debug.json" ? "debug_" : "", label,
                                   fmt::localtime(std::chrono::system_clock::to_time_t(now)),
                                   settings.xlsx ? "xlsx" : "csv")};
  TableWriter(sources, settings.fuzzy).write(files[0]);
  for (std::size_t pair = 0; settings.first_difference && pair < comparison.calls.size(); ++pair) {
    if (!sources.records.is_origin(pair)) continue;
    files.push_back(settings.folder / fmt::format("diff_analyze_{}.json",
                                                  std::chrono::nanoseconds(now.time_since_epoch()).count()));
    write_file(files.back(), first_difference_json(comparison, comparison.calls[pair]));
  }
  return files;
}

}  // namespace opvet::dumps
