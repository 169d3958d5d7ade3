#include <fmt/ranges.h>

#include "reading.h"

namespace opvet {
namespace {

using testing::HasSubstr;
using testing::Not;

// Everything that bears on a run.
std::string full_text(const Case& c) {
  std::string text = fmt::format(
      "{} {} {} | {} | {} {} {} | {} {} {} {} {} | {} {} {} {} {}", static_cast<int>(c.kind), c.name, c.op,
      slots_text(c), c.attributes.repr(), Value::sequence(Value::Kind::list, c.arguments).repr(),
      c.options.stored().repr(), c.reference, c.golden_files, contract_text(c.contract), c.expect,
      c.data_seed.value_or(0), c.outputs_stated, c.enabled, c.priority, c.soc_series, c.device_ids);
  for (const auto* slots : {&c.slots, &c.scalar_slots}) {
    for (const Slot& slot : *slots) text += fmt::format("\n{} {}", slot.name, slot.count);
  }
  for (const auto* tensors : {&c.tensors, &c.scalars}) {
    for (const TensorSpec& spec : *tensors) {
      const Layout layout = spec.layout.value_or(Layout{});
      text += fmt::format("\n{} {} {} {} {} {} {} {} {} {} {} {} {} {}", name(spec.dtype),
                          data_text(spec.data), spec.data.high, spec.data.stated, layout.strides,
                          layout.offset, layout.storage_elements, spec.format, spec.original_format,
                          spec.original_shape.value_or(Shape()), spec.dynamic_shape.value_or(Shape()),
                          spec.shape_from_data, spec.reuses.value_or(99), spec.manual_file);
    }
  }
  for (const Tolerance& tolerance : c.tolerances)
    text += fmt::format("\n{} {} {}", tolerance.standard, tolerance.level, tolerance.parameters);
  return text;
}

// Returns the table.
std::string expect_round_trip(const std::vector<Case>& cases) {
  std::string table = case_table_text(cases);
  const std::vector<Case> again = read_cases(table);
  EXPECT_EQ(again.size(), cases.size());
  for (std::size_t index = 0; index < cases.size(); ++index) {
    EXPECT_EQ(cases[index].problem, "");
    EXPECT_EQ(full_text(again.at(index)), full_text(cases[index])) << table;
  }
  return table;
}

TEST(Writer, TtkRowsNeedOnlyTtkColumns) {
  const Case kernel = kernel_row({{"input_shapes", "(((2,),()),None,(1,1,2,2,16))"},
                                  {"input_ori_shapes", "(None,None,(1,3,2,2))"},
                                  {"input_formats", "('ND','ND','NC1HWC0')"},
                                  {"input_ori_formats", "('ND','ND','NCHW')"},
                                  {"input_data_ranges", "((-0,2**64-1,nan),)"},
                                  {"dyn_input_shapes", "((-2,),)"},
                                  {"manual_input_binaries", "('a','b',None,'c')"},
                                  {"output_inplace_indexes", "3"},
                                  {"output_shape_unknown_indexes", "0"},
                                  {"precision_tolerances", "(0.1,0)"},
                                  {"attributes", "{'mode': 'a,\"b', 'x': [-0.0]}"},
                                  {"op_dir", "ops/add"},
                                  {"host_only", "tiling"},
                                  {"soc_series", "Ascend950"}});
  EXPECT_THAT(expect_round_trip({kernel}), Not(HasSubstr("details")));
  const Case view = call_row({{"testcase_name", "view"},
                              {"tensor_view_strides", "((5,2),None)"},
                              {"tensor_storage_shapes", "((3,5),None)"},
                              {"inplace_input_indexes", "0"},
                              {"golden_api", "numpy.add"},
                              {"contract", "exact"},
                              {"data_seed", "18446744073709551615"}});
  const Case aclnn = call_row({{"api_name", "aclnnAdd"},
                               {"output_tensor_indexes", "(0,1)"},
                               {"output_inplace_indexes", "0"},
                               {"scalar_dtypes", "(None,('s8','s8'))"},
                               {"scalar_data_ranges", "(1,3)"}});
  EXPECT_THAT(expect_round_trip({view, aclnn}), Not(HasSubstr("details")));
}

TEST(Writer, DetailsKeepWhatTheColumnsCannot) {
  Case c = call_row({});
  c.op = "";
  c.slots[0].name = "x";
  c.tensors[0].layout = layout_for(c.tensors[0].shape, {-2, 1}, 3);
  c.tensors[0].manual_file = "x.npy";
  c.tensors[1].data = {
      .kind = DataSpec::Kind::normal, .mean = {-1, 0.5}, .least_magnitude = 0.1, .first_element = NAN};
  c.add_slot("none", Slot::Form::list, Role::input, {});
  c.tolerances = {{"single_bm", {{"threshold", 0.5}}, "high_precision"}, {}};
  c.options.format = CaseFormat::whitebox;
  EXPECT_THAT(expect_round_trip({c}), HasSubstr("'version': 1"));
}

TEST(Writer, AtkCases) {
  expect_round_trip(read_cases(R"([{"id": 1, "name": "torch.add", "aclnn_name": "Adds", "inputs": [
      {"name": "x", "type": "tensor", "dtype": "fp16", "shape": [2], "range_values": [0, 0.5]},
      {"name": "k", "type": "attr", "dtype": "int", "range_values": 3},
      {"name": "a", "type": "scalar", "dtype": "fp32", "range_values": [1, 2]}]}])",
                               "a.json"));
}

TEST(Writer, ApiCases) {
  expect_round_trip(
      read_cases("function,n,alpha,trans,rtol,probe\nf,1|2,(1-2j),T,0.5,layout\ng,-inf,nan,,\nh,,1;inf\n"));
}

TEST(Writer, ANameIsNoFormula) {
  EXPECT_THAT(expect_round_trip({call_row({{"testcase_name", "=1+1"}})}), HasSubstr("\n\" =1+1\","));
}

TEST(Details, AreCheckedLikeAnyCell) {
  for (const auto& [details, cause] : std::map<std::string, std::string>{
           {"{'version': 2}", "needs a later opvet"},
           {"{'version': 1, 'colour': 1}", "unknown key 'colour'"},
           {"{'version': 1, 'names': ['x']}", "the row needs 2"},
           {"{'version': 1, 'kind': 'kernel'}", "does not fit"},
           {"{'version': 1, 'arguments': [{'slot': 2}]}", "a slot that the row does not have"},
           {"{'version': 1, 'layouts': [None, {'strides': (-1,), 'offset': 0, 'storage': 9}]}",
            "does not hold"}}) {
    EXPECT_THAT(call_row({{"details", details}}).problem, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace opvet
