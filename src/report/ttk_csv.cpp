#include "report/ttk_csv.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "report/csv.h"
#include "report/formats.h"
#include "report/python_text.h"

namespace opvet {
namespace {

using Cells = std::map<std::string, std::string>;

constexpr std::string_view kGoldenColumns =
    " golden_device_perf_us golden_kernel_count golden_kernel_details golden_source";
constexpr std::array kE2eVariants = {"eager", "graph_cst", "graph_dyn", "graph_aclgraph"};

std::vector<std::string> result_columns(const std::string& mode) {
  std::string names;
  if (mode == "kernel") {
    names =
        "op_name dyn_tiling_time_us bin_tiling_time_us dyn_kernel_name cst_kernel_name bin_kernel_name "
        "dyn_block_dim "
        "cst_block_dim bin_block_dim dyn_perf_us cst_perf_us bin_perf_us dyn_compile_s cst_compile_s "
        "bin_compile_s "
        "perf_status dyn_precision cst_precision bin_precision precision_status deterministic_status "
        "dyn_oob_result "
        "cst_oob_result bin_oob_result memory_oob_status dyn_tiling_key dyn_tiling_data bin_tiling_key "
        "bin_tiling_data "
        "dyn_workspaces cst_workspaces bin_workspaces data_input_size_b data_output_size_b soc xpu_metrics "
        "precision_metrics batch_consistency_id";
  } else if (mode == "geir") {
    names =
        "op_name precision precision_status cst_perf_us dyn_perf_us cst_precision dyn_precision xpu_metrics "
        "precision_metrics deterministic_status batch_consistency_id";
  } else if (mode == "aclnn") {
    names =
        "api_name precision precision_status precision_metrics batch_consistency_id deterministic_status soc "
        "api_perf_us op_perf_us perf_status xpu_metrics npu_memory";
  } else {
    names = "api_name precision_status";
    for (const char* variant : kE2eVariants) {
      names += fmt::format(
          " {0}_precision {0}_device_perf_us {0}_cpu_perf_us {0}_kernel_count {0}_kernel_details", variant);
    }
    names += " precision_metrics batch_consistency_id deterministic_status xpu_metrics npu_memory";
  }
  return split(fmt::format("testcase_name {}{}{}", names, kGoldenColumns,
                           mode == "geir" ? " fusion_pass_details batch_summary log" : ""),
               ' ');
}

bool has_finding(const Record& record, std::initializer_list<FindingKind> kinds) {
  return std::any_of(record.findings.begin(), record.findings.end(), [&](const Finding& finding) {
    return std::find(kinds.begin(), kinds.end(), finding.kind) != kinds.end();
  });
}

std::string status_word(const Record& record) {
  switch (record.status) {
    case Status::pass: return "PASS";
    case Status::skip: return "SKIP";
    case Status::error: {
      const std::string word = detail(record, "problem");
      return word.empty() ? "ERROR: " + record.reason.substr(0, record.reason.find('\n')) : word;
    }
    default:
      if (has_finding(record, {FindingKind::timeout})) return "TIMEOUT";
      return has_finding(record, {FindingKind::crash}) ? "PROFILE_CRASH" : "FAIL";
  }
}

std::string precision_cell(const Record& record) {
  if (record.details.contains("prepared")) return "MANUAL_DATA_PREPARED";
  if (record.status == Status::skip || (record.status == Status::pass && !record.values_checked))
    return "SUPPRESSED";
  if (record.metrics.empty()) return record.status == Status::error ? status_word(record) : "NO_OUTPUT";
  std::string cell;
  for (const OutputMetrics& output : record.metrics) cell += (cell.empty() ? "" : ",") + output.precision;
  return cell;
}

std::string metrics_dict(const Record& record) {
  std::vector<std::string> outputs;
  for (const OutputMetrics& output : record.metrics) {
    std::string entry = fmt::format("{}: {{'standard': {}, 'pass': {}", outputs.size(),
                                    python_string(output.standard), output.pass ? "True" : "False");
    if (!output.pass) entry += ", 'reason': " + python_string(explanation(record));
    for (const auto& [key, value] : output.numbers)
      entry += fmt::format(", {}: {}", python_string(key), value);
    outputs.push_back(entry + '}');
  }
  return fmt::format("{{{}}}", fmt::join(outputs, ", "));
}

std::string first_line(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return std::string(trim(line.starts_with("\ufeff") ? line.substr(3) : line));
}

class TtkCsvReport : public Report {
 public:
  explicit TtkCsvReport(TtkCsv options) : options_(std::move(options)) {
    choose_columns();
    if (!options_.append) return;
    const std::string header = first_line(options_.file);
    continues_ = !header.empty();
    if (continues_ && header != trim(csv_line(columns_))) {
      throw Error(
          "{} has other columns than these results; append to another file, or choose them with --title",
          options_.file.string());
    }
  }

  void add(const Record& record) override {
    const std::string variant = detail(record, "variant");
    const std::string row =
        record.id.substr(0, record.id.size() - (variant.empty() ? 0 : variant.size() + 2));
    std::vector<Record>& records = waiting_[row];
    records.push_back(record);
    if (records.size() < options_.variants) return;
    write_row(records);
    waiting_.erase(row);
  }

  void finish(const Totals& /*totals*/) override {
    for (auto& [row, records] : waiting_) write_row(records);
    file().close();
  }

 private:
  void choose_columns() {
    if (options_.validate_only) {
      columns_ = {"testcase_name", "api_name", "status", "fail_reason"};
      return;
    }
    columns_ = result_columns(options_.mode);
    for (const std::string& column : options_.input_columns) {
      if (column == "opvet_findings" || std::find(columns_.begin(), columns_.end(), column) != columns_.end())
        continue;
      columns_.push_back(column);
      kept_inputs_.push_back(column);
    }
    columns_.emplace_back("opvet_findings");
    for (const std::string& title : options_.titles) {
      if (std::find(columns_.begin(), columns_.end(), title) == columns_.end()) {
        throw Error("--title: there is no column '{}'{}", title, suggestion(title, columns_));
      }
    }
    if (!options_.titles.empty()) columns_ = options_.titles;
  }

  // Opened late, so that a run that is killed leaves no file that looks whole.
  ReportFile& file() {
    if (file_) return *file_;
    file_.emplace(options_.file, continues_ ? std::ios::app : std::ios::trunc);
    if (!continues_) file_->stream << csv_line(columns_);
    return *file_;
  }

  void write_row(std::vector<Record>& records) {
    std::sort(records.begin(), records.end(),
              [](const Record& left, const Record& right) { return left.id < right.id; });
    const auto rank = [](const Record& record) {
      return record.status == Status::pass ? 0 : record.status == Status::skip ? 1 : 2;
    };
    const Record& worst =
        *std::max_element(records.begin(), records.end(),
                          [&](const Record& left, const Record& right) { return rank(left) < rank(right); });
    Cells cells = {{"testcase_name", worst.case_name}, {"op_name", worst.op}, {"api_name", worst.op}};
    if (options_.validate_only) {
      cells["status"] = worst.status == Status::pass ? "VALID" : "INVALID";
      const std::string word = detail(worst, "problem");
      cells["fail_reason"] = word.empty() ? worst.reason : word + ": " + worst.reason;
    } else {
      add_results(records, worst, cells);
      Cells inputs = options_.input_cells(worst);
      for (const std::string& column : kept_inputs_) cells[column] = std::move(inputs[column]);
    }
    std::vector<std::string> line;
    line.reserve(columns_.size());
    for (const std::string& column : columns_) line.push_back(cells[column]);
    file().stream << csv_line(line);
  }

  void add_results(const std::vector<Record>& records, const Record& worst, Cells& cells) const {
    const bool unchecked =
        std::ranges::any_of(records, [](const Record& one) { return !one.values_checked; });
    cells["precision_status"] = worst.status == Status::pass && unchecked && !options_.allow_unchecked
                                    ? "UNCHECKED"
                                    : status_word(worst);
    cells["precision"] = precision_cell(worst);
    cells["opvet_findings"] = explanation(worst);
    cells["soc"] = options_.soc;
    cells["batch_consistency_id"] = detail(worst, "batch_consistency_id");
    if (const std::string bytes = detail(worst, "workspace_bytes"); !bytes.empty())
      cells["npu_memory"] = fmt::format("{:.6g}", std::strtod(bytes.c_str(), nullptr) / 1e6);
    cells["perf_status"] = worst.timing ? "PASS" : "UNKNOWN";
    const bool ran = worst.status == Status::pass || worst.status == Status::fail;
    cells["memory_oob_status"] = has_finding(worst, {FindingKind::out_of_bounds}) ? "FAIL"
                                 : ran                                            ? "PASS"
                                                                                  : "UNKNOWN";
    if (has_finding(worst, {FindingKind::nondeterministic, FindingKind::batch_variant})) {
      cells["deterministic_status"] = "FAIL";
    } else if (worst.details.contains("deterministic_level") && worst.status == Status::pass) {
      cells["deterministic_status"] = "PASS";
    }
    for (const auto& [build, word] : {std::pair("dyn", "DYN"), {"cst", "CST"}, {"bin", "BIN"}}) {
      const bool asked =
          options_.mode == "kernel" &&
          std::find(options_.builds.begin(), options_.builds.end(), build) != options_.builds.end();
      cells[fmt::format("{}_precision", build)] = fmt::format("{}_{}", word, asked ? "UNSUPPORTED" : "OFF");
    }
    for (const char* variant : kE2eVariants) {
      for (const char* clock : {"device", "cpu"})
        cells[fmt::format("{}_{}_perf_us", variant, clock)] = "----";
    }

    std::vector<std::string> metrics;
    for (const Record& record : records) {
      const std::string prefix = column_prefix(record);
      cells[prefix + "_precision"] = precision_cell(record);
      metrics.push_back(fmt::format("'{}': {}", prefix, metrics_dict(record)));
      for (const char* key : {"block_dim", "tiling_key", "tiling_data", "workspaces"})
        cells[prefix + '_' + key] = detail(record, key);
      cells[prefix + "_oob_result"] = cells["memory_oob_status"];
      if (!record.timing) continue;
      const std::string device = detail(record, "device");
      const std::string clock = options_.mode != "e2e"              ? ""
                                : device.empty() || device == "cpu" ? "_cpu"
                                                                    : "_device";
      cells["op_perf_us"] = cells[prefix + clock + "_perf_us"] =
          fmt::format("{:.3f}", record.timing->median_us);
      if (const auto rival = record.timing->third_party_us) {
        cells["xpu_metrics"] = fmt::format("{{'torch': {{'status': 'PASS', 'device_us': {:.3f}}}}}", *rival);
      }
    }
    cells["precision_metrics"] =
        options_.mode == "aclnn" ? metrics_dict(worst) : fmt::format("{{{}}}", fmt::join(metrics, ", "));
  }

  std::string column_prefix(const Record& record) const {
    const std::string variant = detail(record, "variant");
    if (options_.mode == "e2e") return variant.empty() ? "eager" : variant;
    if (options_.mode == "geir") return variant == "graph_dyn" ? "dyn" : "cst";
    // The simulator has one kind of build, which stands for the first that was asked for.
    return options_.builds.at(0);
  }

  TtkCsv options_;
  std::vector<std::string> columns_;
  std::vector<std::string> kept_inputs_;
  std::map<std::string, std::vector<Record>> waiting_;
  bool continues_ = false;
  std::optional<ReportFile> file_;
};

}  // namespace

void withdraw_ttk_results(const TtkCsv& options) {
  // What `--title` chose, or a column that only results have.
  const std::string header = first_line(options.file);
  std::string mark = header.find("fail_reason") != std::string::npos ? "fail_reason" : "precision_status";
  if (!options.titles.empty() && header == trim(csv_line(options.titles))) mark = header;
  require_own_file(options.file, mark, options.append ? "-a" : "-o");
  if (!options.append && std::filesystem::is_regular_file(options.file))
    std::filesystem::resize_file(options.file, 0);
}

std::unique_ptr<Report> make_ttk_csv_report(TtkCsv options) {
  return std::make_unique<TtkCsvReport>(std::move(options));
}

std::filesystem::path default_ttk_result_path(const std::filesystem::path& table, const std::string& sheet) {
  std::string name = table.stem().string() + (sheet.empty() ? "" : "_");
  for (const char letter : sheet) {
    const bool awkward = std::string_view(" %\\/:*?\"<>|").find(letter) != std::string_view::npos;
    name += awkward ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return table.parent_path() / (name + "_result.csv");
}

}  // namespace opvet
