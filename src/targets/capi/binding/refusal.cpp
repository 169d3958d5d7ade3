#include "targets/capi/binding/refusal.h"

#include "base/text.h"
#include "cases/literal/literal.h"

namespace opvet::capi {

std::optional<Refusal> read_refusal(const std::string& cell, std::int64_t success,
                                    const std::function<std::int64_t(const std::string&)>& status_named) {
  const std::string word = to_lower(cell);
  if (word.empty() || word == "ok" || word == "pass" || word.starts_with("success")) return std::nullopt;
  if (word == "error" || word == "fail") return Refusal{};
  const bool numeric = word.find_first_of("+-0123456789") == 0;
  const std::int64_t status = numeric ? parse_literal(cell).as_int64() : status_named(cell);
  return status == success ? std::nullopt : std::optional(Refusal{status});
}

}  // namespace opvet::capi
