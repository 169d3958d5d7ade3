#include "targets/ascendc/guess/vocabulary_of.h"

#include "base/files.h"
#include "targets/ascendc/guess/likely_values.h"
#include "targets/ascendc/source/literals.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

Literals literals_of(const Operator& op) {
  Literals code;
  for (const char* side : {"op_host", "op_kernel"}) {
    for (const std::filesystem::path& file :
         files_in(op.source.folder / side, {".cpp", ".h", ".asc"}, true)) {
      if (!is_for_another_chip(file, op.chip) && file.parent_path().filename() != "op_api")
        code.read(read_file(file));
    }
  }
  // Tiling may lie in another folder, and the golden knows the same modes.
  Literals golden;
  for (const std::filesystem::path& file : files_in(op.source.folder / "tests/assets", {".py"}))
    golden.read(read_file(file));
  code.words.merge(golden.words);
  return code;
}

}  // namespace

Vocabulary vocabulary_of(const Operator& op) {
  const Definition& definition = op.definition;
  Literals literals = literals_of(op);
  Vocabulary vocabulary{.dtype_sets = definition.columns};
  for (const Attribute& attribute : definition.attributes) {
    vocabulary.attributes.push_back({attribute.name,
                                     likely_attribute(attribute, {1}, DType::float32, Defaults::kept),
                                     attribute.kind == "int" && names_a_dtype(attribute.name)});
    literals.words.erase(attribute.name);
  }
  std::size_t slot = 0;
  for (const std::vector<Parameter>* side : {&definition.inputs, &definition.outputs}) {
    for (const Parameter& parameter : *side) {
      if (parameter.optional) vocabulary.optional_slots.insert(slot);
      if (parameter.value_needed) vocabulary.constant_slots.insert(slot);
      literals.words.erase(parameter.name);
      ++slot;
    }
  }
  vocabulary.words.assign(literals.words.begin(), literals.words.end());
  vocabulary.reals.assign(literals.reals.begin(), literals.reals.end());
  return vocabulary;
}

}  // namespace opvet::ascendc
