#include "targets/capi/description/description.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opvet::capi {

const Parameter* Function::parameter(std::string_view wanted) const {
  const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

const OperandRule* Function::operand(std::string_view wanted) const {
  const auto found = std::ranges::find(operands, wanted, &OperandRule::name);
  return found == operands.end() ? nullptr : &*found;
}

bool Function::is_per_group(std::string_view parameter_name) const {
  const Prototype::Parameter* declared = prototype.find(parameter_name);
  return groups && declared != nullptr && declared->type.pointers > 0 && parameter(parameter_name) != nullptr;
}

bool Function::formula_uses(const std::string& wanted) const {
  std::string text = residual ? residual.text : reference.text;
  std::ranges::replace_if(text, [](char c) { return !in_identifier(c) && c != '.'; }, ' ');
  return std::ranges::any_of(split(text, ' '), [&](const std::string& word) {
    const std::size_t dot = std::min(word.find('.'), word.size());
    const std::size_t next = std::min(word.find('.', dot + 1), word.size());
    const bool is_array = std::ranges::count(kSparseArrays, word.substr(dot, next - dot)) > 0;
    return word.substr(0, is_array ? next : dot) == wanted;
  });
}

std::vector<const Function*> Description::matches(const std::string& wanted) const {
  if (const auto named = std::ranges::find(functions, wanted, &Function::name); named != functions.end())
    return {&*named};
  for (const Function& candidate : functions) {
    if (candidate.prototype.symbol == wanted) return {&candidate};
  }
  // `sgemm` means cblas_sgemm, and `sdot` does not mean cblas_dsdot: the shortest name that ends so wins.
  // But a whole word comes first, so `sspmv` is aclblasSspmv and not aclblasSpmv.
  const std::string ending = loose_name(wanted);
  const auto rank = [&](const std::string& name) {
    std::size_t start = name.size() - ending.size();
    while (start > 0 && loose_name(name.substr(start)) != ending) --start;
    const bool starts_word =
        start == 0 || name[start - 1] == '_' || (name[start] >= 'A' && name[start] <= 'Z');
    return std::pair(!starts_word, name.size());
  };
  std::vector<const Function*> best;
  for (const Function& candidate : functions) {
    if (ending.empty() || !loose_name(candidate.name).ends_with(ending)) continue;
    if (!best.empty() && rank(candidate.name) < rank(best[0]->name)) best.clear();
    if (best.empty() || rank(candidate.name) == rank(best[0]->name)) best.push_back(&candidate);
  }
  return best;
}

const Function& Description::function(const std::string& wanted) const {
  if (const auto draft = unfinished.find(wanted); draft != unfinished.end())
    throw Error("{}: {} still has a {} to fill in", draft->second, wanted, kToDo);
  const std::vector<const Function*> found = matches(wanted);
  if (found.size() == 1) return *found[0];
  if (!found.empty()) throw Error("'{}' could be {} or {}", wanted, found[0]->name, found[1]->name);
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const Function& candidate : functions) names.push_back(candidate.name);
  throw Error("{} describes no function '{}'{}", file.filename().string(), wanted, suggestion(wanted, names));
}

const Enumeration* Description::enumeration_of(const std::string& member) const {
  const auto found = members.find(member);
  return found == members.end() ? nullptr : found->second.get();
}

}  // namespace opvet::capi
