#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace opvet {

enum class Status : std::uint8_t { pass, fail, error, skip, xfail };

enum class FindingKind : std::uint8_t {
  value,
  nonfinite,
  bias,
  shape,
  dtype,
  unwritten,
  out_of_bounds,
  input_changed,
  uninitialized,
  misaligned,
  race,
  nondeterministic,
  batch_variant,
  status,
  crash,
  timeout,
  slow,
};

std::string_view name(Status status);
std::string_view name(FindingKind kind);
std::optional<Status> find_status(std::string_view text);
std::optional<FindingKind> find_finding_kind(std::string_view text);

struct Finding {
  FindingKind kind = FindingKind::value;
  std::string message;
  std::optional<std::size_t> output;
  std::string site;  // Where in the operator's own code: "add.h:42", or else the step of its host code.

  // These serve one run, and are not stored.
  std::string declaration;       // The contract's word that the message suggests.
  std::string untouched;         // The kernel's argument that got no defined byte, such as "output y".
  bool overruns_buffer = false;  // It is a write past a buffer on the chip, which spoils its neighbours.
  bool lacks_event = false;      // It is a race on the chip between a read and another pipe's write.
};

// A finding about one output, whose message names it.
Finding of_output(std::size_t output, Finding finding);

// Where a failing output's errors lie, for the report page.
struct ErrorPicture {
  struct Element {
    std::vector<std::int64_t> index;
    double actual = 0;
    double expected = 0;
    double allowed = 0;
  };
  // The output seen as (all leading axes) x (last axis), shrunk to at most 32 x 64 cells.
  // Each cell is the share of its elements that are wrong, from 0 to 255; any wrong one gives at least 1.
  int rows = 0;
  int columns = 0;
  std::vector<std::uint8_t> cells;
  // Bucket 0 counts errors up to half an ULP, bucket i those up to 2^(i-1) ULPs; the last takes the rest.
  std::vector<std::int64_t> ulp_histogram;
  std::vector<Element> worst;
};

struct OutputMetrics {
  std::string dtype;
  std::vector<std::int64_t> shape;
  std::string standard;
  bool pass = true;
  std::string precision;  // TTK's precision cell, such as "100.0%".
  std::vector<std::pair<std::string, double>> numbers;
  std::optional<ErrorPicture> picture;
};

struct Timing {
  double median_us = 0;
  double spread_us = 0;  // The standard deviation that the quartiles imply.
  std::int64_t samples = 0;
  double gigabytes_per_second = 0;
  std::optional<double> third_party_us;
  std::optional<double> baseline_us;
};

// The smallest case that still shows a failure.
struct Shrunk {
  std::string case_name;
  std::string summary;  // Its dtypes, shapes and attributes.
  std::string table;    // The file that holds its row.
  std::vector<std::vector<std::int64_t>> shapes;
};

// Keys of Record::details.
inline constexpr const char* kOperatorFolderDetail = "op_dir";
inline constexpr const char* kMissingDetail =
    "missing";  // The names that a `skip` needs, separated by spaces.
inline constexpr const char* kGuessedDetail = "guessed";            // The case, where no row gave it.
inline constexpr const char* kInferenceDetail = "shape_inference";  // Set where it disagrees with the case.

// What became of one case, or one dumped tensor. Every report is drawn from these.
struct Record {
  std::string id;
  std::string case_name;
  std::string op;
  std::string dtype;  // Of the first tensor.
  Status status = Status::pass;
  bool values_checked = false;
  std::vector<Finding> findings;
  std::vector<std::string> warnings;
  std::string reason;
  std::string rerun;  // The command that runs it again; stored as "replay".
  std::vector<OutputMetrics> metrics;
  std::optional<Timing> timing;
  std::optional<Shrunk> shrunk;
  bool origin = false;
  // Facts that only some runs have: library, tiling_key, stack, module, ...
  std::map<std::string, std::string> details;
};

// A detail of the record; empty when it has none of that name.
std::string detail(const Record& record, const std::string& key);

}  // namespace opvet
