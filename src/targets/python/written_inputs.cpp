#include "targets/python/written_inputs.h"

#include <fmt/format.h>

namespace opvet::python {
namespace {

bool is_written_by_target(Subject& subject, const Tensors& inputs, std::size_t tensor,
                          const TryCall& try_call) {
  if (subject.written_by_target.contains(tensor)) return true;
  try {
    if (first_difference(try_call(inputs)[tensor], inputs[tensor]) < 0) return false;
  } catch (const HostDied&) {  // NOLINT(bugprone-empty-catch): the case's own run will report it.
  }
  subject.written_by_target.insert(tensor);
  return true;
}

}  // namespace

WrittenInputs find_written_inputs(Subject& subject, const Case& c, const Tensors& inputs,
                                  HostedReference& reference, const TryCall& try_call) {
  WrittenInputs written;
  const std::size_t first_held = c.tensors.size() - subject.module_state.size();
  for (const auto& [tensor, is_answer] : reference.changed_inputs(inputs)) {
    const std::size_t slot = c.tensors[tensor].slot;
    const std::string& parameter = c.slots[slot].name;
    if (tensor >= first_held) {
      if (!subject.module_state[tensor - first_held].in_target.empty()) written.slots.insert(slot);
    } else if (!subject.example) {
      continue;
    } else if (is_written_by_target(subject, inputs, tensor, try_call)) {
      written.slots.insert(slot);
    } else if (is_answer) {
      written.slots.insert(slot);
      written.warnings.push_back(
          fmt::format("the reference leaves its result in `{}`, so the call must too; if that is not meant, "
                      "have the reference work on a copy",
                      parameter));
    } else {
      written.warnings.push_back(
          fmt::format("the reference changes `{}` and the call does not, so only what they return is "
                      "compared; if both should change it, the call is wrong",
                      parameter));
    }
  }
  return written;
}

std::string writing_key(const Case& c) {
  std::string key;
  for (const Slot& slot : c.slots) key += fmt::format("{} ", slot.count);
  for (std::size_t i = 0; i < c.attributes.keys().size(); ++i) {
    const Value& value = c.attributes.items()[i];
    if (value.kind() == Value::Kind::boolean) key += c.attributes.keys()[i].as_text() + value.repr();
  }
  return key;
}

}  // namespace opvet::python
