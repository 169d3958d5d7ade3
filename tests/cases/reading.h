#pragma once

#include <map>
#include <string>
#include <vector>

#include "cases/case_file.h"
#include "cases/tables/table.h"
#include "support/scratch.h"

namespace opvet {

using Cells = std::map<std::string, std::string>;

inline std::vector<Case> read_cases(const std::string& text, const std::string& name = "cases.csv",
                                    const ReadOptions& options = {}) {
  const Scratch scratch;
  const auto file = open_case_file(scratch.write(name, text), options);
  std::vector<Case> cases;
  cases.reserve(file->size());
  for (std::size_t index = 0; index < file->size(); ++index) cases.push_back(file->load(index));
  return cases;
}

// The case of a one-row table. `cells` replace those of `usual`.
inline Case read_row(Cells cells, const Cells& usual) {
  cells.insert(usual.begin(), usual.end());
  SourceRow row;
  for (const auto& [column, text] : cells) row.set(column, text);
  return read_cases(rows_text({&row, 1}, {})).at(0);
}

inline Case kernel_row(const Cells& cells) {
  return read_row(cells, {{"op_name", "add"},
                          {"input_shapes", "((2,3),(3,))"},
                          {"input_dtypes", "('float32',)"},
                          {"output_shapes", "((2,3),)"},
                          {"output_dtypes", "('float32',)"}});
}

inline Case call_row(const Cells& cells) {
  return read_row(
      cells,
      {{"api_name", "torch.add"}, {"tensor_view_shapes", "((3,2),(2,))"}, {"tensor_dtypes", "('fp16',)"}});
}

// "float32[2, 3] (int8[1] int8[]) None"
inline std::string slots_text(const Case& c) {
  std::string text = c.problem;
  for (const Slot& slot : c.slots) {
    std::string members = slot.form == Slot::Form::absent ? " None" : "";
    for (const TensorSpec& tensor : std::span(c.tensors).subspan(slot.first, slot.count))
      members += fmt::format(" {}{}", name(tensor.dtype), shape_text(tensor.shape));
    members.erase(0, 1);
    text += text.empty() ? "" : " ";
    text += slot.role == Role::output ? "out:" : slot.role == Role::in_out ? "inout:" : "";
    text += slot.form == Slot::Form::list ? "(" + members + ")" : members;
  }
  return text;
}

// "range -1..1 +0", "normal 0..0 1..1 first inf"
inline std::string data_text(const DataSpec& data) {
  std::string text = data.kind == DataSpec::Kind::normal
                         ? fmt::format("normal {}..{} {}..{}", data.mean.first, data.mean.second,
                                       data.deviation.first, data.deviation.second)
                         : fmt::format("{} {}..{}", data.kind == DataSpec::Kind::range ? "range" : "uniform",
                                       static_cast<double>(data.low), static_cast<double>(data.high));
  for (const long double extra : data.extras) text += fmt::format(" +{}", static_cast<double>(extra));
  if (data.least_magnitude != 0) text += fmt::format(" least {}", data.least_magnitude);
  if (data.first_element) text += fmt::format(" first {}", *data.first_element);
  return text;
}

}  // namespace opvet
