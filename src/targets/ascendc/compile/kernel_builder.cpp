#include "targets/ascendc/compile/kernel_builder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFieldReader = R"(
using OpvetEmit = void (*)(void*, const char*, long double);
template <class T>
void opvet_emit(void* fields, OpvetEmit emit, const char* name, const T& field) {{
  if constexpr (std::is_array_v<T>) {{
    for (const auto& element : field) opvet_emit(fields, emit, name, element);
  }} else {{
    emit(fields, name, static_cast<long double>(field));
  }}
}}
extern "C" __attribute__((visibility("default"), no_sanitize_address))
size_t opvet_read_fields(const void* data, size_t size, void* fields, OpvetEmit emit) {{
  {0} tiling;
  if (size < sizeof(tiling)) return sizeof(tiling);
  __builtin_memcpy(&tiling, data, sizeof(tiling));
{1}  return sizeof(tiling);
}}
)";

std::string kernel_type(DType dtype) {
  static const std::map<DType, std::string> kNames = {{DType::float32, "float"},
                                                      {DType::float16, "half"},
                                                      {DType::float64, "double"},
                                                      {DType::boolean, "bool"},
                                                      {DType::complex32, "complex32"},
                                                      {DType::complex64, "complex64"},
                                                      {DType::complex128, "complex128"},
                                                      {DType::int4, "int4b_t"},
                                                      {DType::uint1, "uint8_t"},
                                                      {DType::float8_e5m2, "fp8_e5m2_t"},
                                                      {DType::float8_e4m3fn, "fp8_e4m3fn_t"},
                                                      {DType::float8_e8m0, "fp8_e8m0_t"},
                                                      {DType::float4_e2m1, "fp4x2_e2m1_t"},
                                                      {DType::float4_e1m2, "fp4x2_e1m2_t"}};
  const auto found = kNames.find(dtype);
  return found != kNames.end() ? found->second : fmt::format("{}_t", name(dtype));
}

std::string upper(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

fs::path find_entry_file(const OperatorSource& source, const Project& project, const Definition& definition,
                         const ChipModel& chip) {
  std::vector<std::string> names;
  if (!project.kernel_file.empty()) names.push_back(project.kernel_file);
  if (!definition.kernel_file.empty()) names.push_back(definition.kernel_file + ".cpp");
  for (const std::string& stem : {snake_case(source.type), source.name, source.folder.filename().string()}) {
    if (chip.soc == sim::Soc::ascend950) names.push_back(stem + "_apt.cpp");
    names.push_back(stem + ".cpp");
  }
  const fs::path folder = source.folder / "op_kernel";
  for (const std::string& file : names) {
    for (const fs::path& place : {folder / file, folder / chip.source_folder / file}) {
      if (fs::is_regular_file(place)) return place;
    }
  }
  // The file may have any name. Its entry is then best told by its own.
  Paths files = files_in(folder, {".cpp", ".cc", ".asc"}, true);
  std::erase_if(files, [&](const fs::path& file) {
    return is_for_another_chip(file, chip) || read_file(file).find("__global__") == std::string::npos;
  });
  if (files.empty()) throw Error("no file in {} has a __global__ function", folder.string());
  std::ranges::stable_partition(files, [&](const fs::path& file) {
    const std::string text = read_file(file);
    return !calls_of(tokenize(text), source.name).empty();
  });
  return files.front();
}

}  // namespace

KernelBuilder::KernelBuilder(Compiler& compiler, const OperatorSource& source, const Project& project,
                             const Definition& definition, const ChipModel& chip)
    : compiler_(compiler),
      source_(source),
      definition_(definition),
      chip_(chip),
      file_(find_entry_file(source, project, definition, chip)),
      includes_(compiler.includes(project.repository, Side::kernel, file_, chip)),
      rewrites_(includes_) {}

std::string KernelBuilder::macros(const Node& node, std::uint64_t key) const {
  const Column* column = find_column(definition_, node);
  std::string text;
  if (rewrites_.depends_on_key) text = fmt::format("#define TILING_KEY_VAR {}ULL\n{}", key, kConstantKeyTest);
  const std::size_t inputs = definition_.inputs.size();
  for (std::size_t index = 0; index < inputs + definition_.outputs.size(); ++index) {
    const Parameter& parameter =
        index < inputs ? definition_.inputs[index] : definition_.outputs[index - inputs];
    const std::vector<NodeTensor>& members =
        index < inputs ? node.inputs[index] : node.outputs[index - inputs];
    if (members.empty() && column == nullptr) continue;
    const std::string own = upper(parameter.name);
    const DType dtype = members.empty() ? (*column)[index] : members[0].spec.dtype;
    // Where an output is named like an input, the input's macros stand.
    text += fmt::format(
        "#ifndef DTYPE_{0}\n#define DTYPE_{0} {1}\n#define ORIG_DTYPE_{0} {2}\n#define FORMAT_{0} {3}\n", own,
        kernel_type(dtype), info(dtype).acl_id,
        format_code(members.empty() ? parameter.format : members[0].spec.format));
    // A prebuilt kernel has the macros of an absent tensor, and one that is built for its case has not. A
    // source that asks is written for the second.
    if (members.empty() && rewrites_.tested_for_absence.contains("ORIG_DTYPE_" + own))
      text += fmt::format("#undef ORIG_DTYPE_{}\n", own);
    text += "#endif\n";
  }
  return text;
}

const KernelOutline& KernelBuilder::outline(const Node& node, std::uint64_t key) {
  const std::string defined = macros(node, key);
  if (const auto known = outlines_.find(defined); known != outlines_.end()) return known->second;
  const std::string text = compiler_.preprocess_kernel(
      KernelOutline::preamble() + defined + include_line(file_), chip_, includes_);
  KernelOutline& made = outlines_.try_emplace(defined, without_line_markers(text)).first->second;
  if (compiler_.counts) made.function_lines = lines_in_functions(text);
  return made;
}

const KernelOutline::Entry& KernelBuilder::entry_function(const KernelOutline& declared) const {
  if (declared.entries.empty()) throw Error("the kernel of {} has no __global__ function", source_.type);
  for (const std::string& wanted : {definition_.kernel_function, source_.type, source_.name}) {
    for (const KernelOutline::Entry& entry : declared.entries) {
      if (loose_name(entry.name) == loose_name(wanted) &&
          (entry.name != source_.type || wanted == source_.name))
        return entry;
    }
  }
  // The functions that an entry calls may be marked too, and come before it.
  return declared.entries.back();
}

std::string KernelBuilder::entry(const Node& node, std::uint64_t key) {
  const KernelOutline& declared = outline(node, key);
  const auto& [function, is_template] = entry_function(declared);
  if (!is_template || declared.parameters.empty()) return function;

  const std::optional<std::vector<std::uint64_t>> values = declared.template_values(key);
  if (!values) {
    throw Fault(
        {FindingKind::status,
         key == op::kInvalidKey
             ? "the tiling key has no kernel: it was made from values that ASCENDC_TPL_ARGS_DECL does not "
               "list"
             : fmt::format("the tiling key {} has no kernel: no ASCENDC_TPL_ARGS_SEL selects it", key)});
  }
  std::vector<std::string> arguments;
  for (std::size_t index = 0; index < values->size(); ++index) {
    const bool is_type = declared.parameters[index].kind == op::TemplateParameter::Kind::data_type;
    const std::optional<DType> dtype =
        is_type ? dtype_from_acl_id(static_cast<int>((*values)[index])) : std::nullopt;
    arguments.push_back(dtype ? kernel_type(*dtype) : std::to_string((*values)[index]));
  }
  return fmt::format("{}<{}>", function, fmt::join(arguments, ", "));
}

const TilingStruct* KernelBuilder::generated_struct(std::uint64_t key) const {
  for (const std::string& owner : {fmt::format("{}_{}", source_.type, key), source_.type}) {
    const auto found = definition_.tiling_structs.find(owner);
    if (found != definition_.tiling_structs.end()) return &found->second;
  }
  return nullptr;
}

std::string KernelBuilder::unit(const Node& node, std::uint64_t key) {
  std::string text = macros(node, key);
  const KernelOutline& declared = outline(node, key);
  const std::set<std::string>& written = declared.structs;
  for (const auto& [owner, generated] : definition_.tiling_structs) {
    if (!written.contains(generated.name)) text += generated.declaration;
  }
  if (const std::string chosen = declared.struct_for(key); !chosen.empty()) {
    text += fmt::format(
        "#undef REGISTER_TILING_DEFAULT\n#define REGISTER_TILING_DEFAULT(...)\n#define OPVET_TILING_STRUCT "
        "{}\n",
        chosen);
  } else if (const TilingStruct* generated = generated_struct(key)) {
    text += fmt::format("using OPVET_TILING_STRUCT = struct {};\n", generated->name);
  }
  return text + include_line(file_);
}

fs::path KernelBuilder::library(const std::string& text, CoreKind kind) {
  if (const auto known = libraries_.find({text, kind}); known != libraries_.end()) return known->second;
  while (true) {
    try {
      fs::path built = compiler_.kernel_library(text, chip_, includes_, rewrites_.flags(), kind);
      return libraries_[{text, kind}] = std::move(built);
    } catch (const Error& failure) {
      if (!rewrites_.mend(includes_, failure.what())) throw;
    }
  }
}

BuiltKernel KernelBuilder::kernel(const Node& node, std::uint64_t key) {
  const std::string text = fmt::format("{}OPVET_KERNEL({})\n", unit(node, key), entry(node, key));
  const std::string identity = text + std::to_string(key);
  if (const auto known = kernels_.find(identity); known != kernels_.end()) return known->second;
  std::optional<KernelType> type = outline(node, key).type_for(key);
  if (!type)
    type =
        may_use_cube_cores_ && does_cube_work(library(text, CoreKind::cube)) ? kUsualMixedType : KernelType();
  const BuiltKernel built = {type->vectors != 0 ? library(text) : "",
                             type->has_cube ? library(text, CoreKind::cube) : "", type->vectors};
  return kernels_[identity] = built;
}

fs::path KernelBuilder::field_reader(const Node& node, std::uint64_t key,
                                     const std::vector<std::string>& fields) {
  std::string type = outline(node, key).tiling_struct;
  if (const TilingStruct* generated = generated_struct(key)) type = generated->name;
  if (!outline(node, key).struct_for(key).empty()) type = "OPVET_TILING_STRUCT";
  if (type.empty()) throw Error("the kernel of {} names no tiling struct", source_.type);
  std::string reads;
  for (const std::string& field : fields) {
    const auto allowed = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
    };
    if (field.empty() || !std::all_of(field.begin(), field.end(), allowed))
      throw Error("'{}' is not a field's name", field);
    reads += fmt::format("  opvet_emit(fields, emit, \"{0}\", tiling.{0});\n", field);
  }
  return library(unit(node, key) + fmt::format(kFieldReader, type, reads));
}

}  // namespace opvet::ascendc
