#include "chip/library/reals.h"

namespace opvet::sim {

Reals reals_of(const Values& values) {
  Reals reals(values.count());
  with_number_type(values.element().type, [&](auto zero) {
    std::vector<decltype(zero)> numbers(values.count());
    values.get(0, values.count(), numbers.data());
    for (std::int64_t at = 0; at < values.count(); ++at) reals[at].value = static_cast<double>(numbers[at]);
  });
  if (values.any_undefined()) {
    for (std::int64_t at = 0; at < values.count(); ++at) reals[at].undefined = values.is_undefined(at);
  }
  return reals;
}

Values values_of(Element element, const Reals& reals) {
  Values values(element, std::ssize(reals));
  with_number_type(element.type, [&](auto zero) {
    std::vector<decltype(zero)> numbers(reals.size());
    for (std::size_t at = 0; at < reals.size(); ++at)
      numbers[at] = static_cast<decltype(zero)>(reals[at].value);
    values.put(0, values.count(), numbers.data());
  });
  values.mark_all_defined();
  for (std::int64_t at = 0; at < values.count(); ++at) {
    if (reals[at].undefined) values.mark_undefined(at);
  }
  return values;
}

}  // namespace opvet::sim
