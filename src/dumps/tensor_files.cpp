// `opvet compare` on two tensor files, or two folders of them.
#include <map>

#include "base/error.h"
#include "base/progress.h"
#include "dumps/compare.h"
#include "tensor/tensor_file.h"

namespace opvet::dumps {
namespace {

namespace fs = std::filesystem;

using Held = std::map<std::string, NamedTensor>;

// The files of one name on both sides. A side that lacks it is empty.
struct FilePair {
  fs::path actual;
  fs::path expected;
};

// Files pair by their path without the extension, unless two on one side share that.
std::map<std::string, FilePair> pair_files(const fs::path& actual, const fs::path& expected) {
  if (!fs::is_directory(actual)) return {{actual.filename(), {actual, expected}}};
  std::map<fs::path, FilePair> by_path;
  for (const auto& [folder, side] :
       {std::pair(actual, &FilePair::actual), std::pair(expected, &FilePair::expected)}) {
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
      if (is_tensor_file(file) || file.extension() == ".bin")
        by_path[file.lexically_relative(folder)].*side = file;
    }
  }
  std::map<fs::path, std::string> lone_expected;
  for (const auto& [path, files] : by_path) {
    if (files.actual.empty()) lone_expected[fs::path(path).replace_extension()] = path;
  }
  std::map<std::string, FilePair> pairs(by_path.begin(), by_path.end());
  for (const auto& [path, files] : by_path) {
    const auto other = lone_expected.find(fs::path(path).replace_extension());
    if (!files.expected.empty() || other == lone_expected.end()) continue;
    pairs[path].expected = pairs[other->second].expected;
    pairs.erase(other->second);
    lone_expected.erase(other);
  }
  if (pairs.empty())
    throw Error("{} and {} hold neither dump.json nor tensor files", actual.string(), expected.string());
  return pairs;
}

Held read_typed(const fs::path& file) {
  Held held;
  if (!is_tensor_file(file)) return held;
  std::vector<NamedTensor> tensors = read_tensor_file_in_part(file);
  if (tensors.empty()) throw Error("{} holds no tensor", file.string());
  if (tensors.size() == 1 && !tensors[0].problem.empty())
    throw Error("{}: {}", file.string(), tensors[0].problem);
  for (const NamedTensor& named : tensors) held[named.name] = named;
  return held;
}

// What the flags do not say of a raw file is taken from the other side.
Held read_raw(const fs::path& file, std::optional<DType> dtype, std::optional<Shape> shape,
              const Held& other) {
  if (other.size() == 1) {
    dtype = dtype.value_or(other.begin()->second.tensor.dtype);
    shape = shape.value_or(other.begin()->second.tensor.shape);
  }
  if (!dtype) throw Error("{} is read as raw bytes, so it needs --dtype", file.string());
  if (!shape) shape = Shape{static_cast<std::int64_t>(fs::file_size(file)) * 8 / info(*dtype).packed_bits};
  return {{"", {"", read_tensor_as(file, *dtype, *shape)}}};
}

std::pair<Held, Held> read_pair(const FilePair& files, const CompareSettings& settings) {
  if (files.actual.empty())
    throw Error("{} has no counterpart in {}", files.expected.string(), settings.actual.string());
  if (files.expected.empty())
    throw Error("{} has no counterpart in {}", files.actual.string(), settings.expected.string());
  Held actual = read_typed(files.actual);
  Held expected = read_typed(files.expected);
  const auto& dtypes = settings.raw_dtypes;
  if (expected.empty()) {
    expected = read_raw(files.expected, dtypes.empty() ? std::nullopt : std::optional(dtypes.back()),
                        settings.raw_shape, actual);
  }
  if (actual.empty()) {
    actual = read_raw(files.actual, dtypes.empty() ? std::nullopt : std::optional(dtypes[0]),
                      settings.raw_shape, expected);
  }
  // The name of a lone tensor does not matter.
  if (actual.size() == 1 && expected.size() == 1)
    return {{{"", actual.begin()->second}}, {{"", expected.begin()->second}}};
  return {actual, expected};
}

Record named_record(const std::string& name, const std::string& problem = "") {
  return {.id = name,
          .case_name = name,
          .status = problem.empty() ? Status::pass : Status::error,
          .reason = problem};
}

Record judge_tensors(const std::string& name, const NamedTensor& ours, const NamedTensor& theirs,
                     const CompareSettings& settings, const Columns& columns, Session& session) {
  if (!ours.problem.empty() || !theirs.problem.empty())
    return named_record(name, ours.problem.empty() ? theirs.problem : ours.problem);
  const Tensor& actual = ours.tensor;
  const Tensor& expected = theirs.tensor;
  const Evidence evidence{.outputs = {{.actual = actual, .expected = expected}},
                          .contract = settings.contract,
                          .reference_promoted = size_of(expected.dtype) > size_of(actual.dtype)};
  Verdict verdict = judge(evidence, settings.judge);
  Record record = named_record(name);
  columns.apply(
      evidence, settings.judge, [&]() -> Host& { return session.python(); }, verdict, record.details);
  add_verdict(std::move(verdict), record);
  return record;
}

void compare_files(const std::string& name, const FilePair& files, const CompareSettings& settings,
                   const Columns& columns, Session& session) {
  const auto [actual, expected] = read_pair(files, settings);
  const auto full_name = [&](const std::string& member) {
    return member.empty() ? name : name + "::" + member;
  };
  for (const auto& [member, tensor] : actual) {
    const auto other = expected.find(member);
    if (!session.selects(full_name(member), "")) continue;
    session.add(other == expected.end()
                    ? named_record(full_name(member), files.expected.string() + " has no such tensor")
                    : judge_tensors(full_name(member), tensor, other->second, settings, columns, session));
  }
  for (const auto& [member, tensor] : expected) {
    if (!actual.contains(member))
      session.add(named_record(full_name(member), files.actual.string() + " has no such tensor"));
  }
}

}  // namespace

void compare_tensor_files(const CompareSettings& settings, const Columns& columns, Session& session) {
  const bool folders = fs::is_directory(settings.actual);
  if (folders != fs::is_directory(settings.expected)) {
    throw Error("of {} and {}, one is a folder and one a file", settings.actual.string(),
                settings.expected.string());
  }
  const auto pairs = pair_files(settings.actual, settings.expected);
  ProgressBar bar(pairs.size());
  std::size_t done = 0;
  for (const auto& [name, files] : pairs) {
    try {
      compare_files(name, files, settings, columns, session);
    } catch (const Error& error) {
      if (!folders) throw;
      session.add(named_record(name, error.what()));
    }
    bar.show(++done);
  }
}

}  // namespace opvet::dumps
