#include "dumps/read/dump.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "tensor/tensor_file.h"

namespace opvet::dumps {
namespace {

constexpr std::array<std::pair<std::string_view, Direction>, 4> kDirections = {{
    {"forward", Direction::forward},
    {"backward", Direction::backward},
    {"parameters_grad", Direction::parameters_grad},
    {"debug", Direction::debug},
}};

constexpr std::array<std::string_view, 5> kFrameworkFolders = {"/torch/", "/torch_npu/", "/mindspore/",
                                                               "/msprobe/", "/opvet/_capture"};

std::string_view last_segment(std::string_view name) { return name.substr(name.rfind('.') + 1); }

void drop_last_segment(std::string_view& name) {
  const std::size_t dot = name.rfind('.');
  name = name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

bool take_number(std::string_view& name, std::int64_t& number) {
  const auto parsed = parse_number<std::int64_t>(last_segment(name));
  if (!parsed) return false;
  number = *parsed;
  drop_last_segment(name);
  return true;
}

// From "File train.py, line 56, in forward, \n x = act(x)".
std::string short_frame(std::string_view frame) {
  const std::size_t line = frame.find(", line ");
  const std::size_t function = frame.find(", in ", line);
  const std::size_t source = frame.find(", \n", function);
  if (!frame.starts_with("File ") || source == std::string_view::npos) return std::string(frame);
  return fmt::format("{}:{} in {}: {}", frame.substr(5, line - 5),
                     frame.substr(line + 7, function - line - 7),
                     frame.substr(function + 5, source - function - 5), trim(frame.substr(source + 3)));
}

}  // namespace

std::string leaf_text(const Leaf& leaf) {
  if (leaf.is_tensor()) return fmt::format("{} {}", leaf.type, shape_text(leaf.shape));
  return leaf.kind == Leaf::Kind::null ? "None" : leaf.text;
}

std::string range_text(const Leaf& leaf) {
  return fmt::format("[{:.4g}, {:.4g}]", leaf.statistics[kMin].value, leaf.statistics[kMax].value);
}

bool parse_call_name(DumpedCall& call) {
  std::string_view rest = call.name;
  const bool numbered_last = take_number(rest, call.number);
  const auto* direction = std::find_if(kDirections.begin(), kDirections.end(),
                                       [&](const auto& known) { return known.first == last_segment(rest); });
  if (direction == kDirections.end()) return false;
  call.direction = direction->second;
  drop_last_segment(rest);
  if (!numbered_last && call.direction != Direction::parameters_grad) take_number(rest, call.number);
  const std::size_t dot = call.direction == Direction::debug ? std::string_view::npos : rest.find('.');
  call.kind = dot == std::string_view::npos ? "" : rest.substr(0, dot);
  call.api = rest.substr(dot + 1);
  return true;
}

std::string DumpedCall::row_name(const Leaf& leaf) const {
  if (leaf.has_file()) return leaf.text.substr(0, leaf.text.rfind('.'));
  return leaf.path.empty() ? name : fmt::format("{}.{}", name, leaf.path);
}

const Leaf* DumpedCall::find(std::string_view path) const {
  const auto found =
      std::find_if(leaves.begin(), leaves.end(), [&](const Leaf& leaf) { return leaf.path == path; });
  return found == leaves.end() ? nullptr : &*found;
}

Tensor Dump::load(const Leaf& leaf) const {
  if (!leaf.has_file()) throw Error("{} names no file for it", file.string());
  if (leaf.text.find('/') != std::string::npos) throw Error("'{}' is not a plain file name", leaf.text);
  const std::string_view json = file.native();
  const std::filesystem::path data =
      fmt::format("{}dump_tensor_data/{}", json.substr(0, json.rfind('/') + 1), leaf.text);
  if (!is_tensor_file(data) && leaf.dtype) return read_tensor_as(data, *leaf.dtype, leaf.shape);
  std::vector<NamedTensor> tensors = read_tensor_file(data);
  if (tensors.size() != 1) throw Error("{}: it holds {} tensors, not one", data.string(), tensors.size());
  Tensor& tensor = tensors[0].tensor;
  // NumPy has no bfloat16 or float8, so those are widened when saved.
  const bool widened = tensor.dtype == DType::float32 && leaf.dtype && is_floating(*leaf.dtype) &&
                       size_of(*leaf.dtype) < 4 && leaf.text.ends_with(".npy");
  if (tensor.shape != leaf.shape || (leaf.dtype && tensor.dtype != *leaf.dtype && !widened)) {
    throw Error("{}: it holds {} {}, but {} says {} {}", data.string(), name(tensor.dtype),
                shape_text(tensor.shape), file.filename().string(), leaf.type, shape_text(leaf.shape));
  }
  return std::move(tensor);
}

std::string_view Dump::module_of(const DumpedCall& call) const {
  if (call.is_module()) return call.module_path();
  return call.forward != kNone ? calls[call.forward].holder : call.holder;
}

std::vector<std::string> Dump::user_frames(const DumpedCall& call) const {
  const std::size_t stack = call.forward != kNone ? calls[call.forward].stack : call.stack;
  std::vector<std::string> frames;
  if (stack == kNone) return frames;
  for (const std::string& frame : stacks[stack]) {
    const std::string_view place = std::string_view(frame).substr(0, frame.find(", line "));
    if (std::none_of(kFrameworkFolders.begin(), kFrameworkFolders.end(),
                     [&](std::string_view folder) { return place.find(folder) != std::string_view::npos; })) {
      frames.push_back(short_frame(frame));
    }
  }
  return frames;
}

}  // namespace opvet::dumps
