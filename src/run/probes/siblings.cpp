#include "run/probes/siblings.h"

namespace opvet {
namespace {

template <class Attempt>
bool is_accepted(const Attempt& attempt) {
  try {
    attempt();
    return true;
  } catch (const DeviceUnavailable&) {
    throw;
  } catch (const Error&) {
    return false;
  } catch (const Skip&) {
    return false;
  }
}

}  // namespace

bool try_expect(Trial& trial, const Tensors& inputs, std::optional<Expected>& expected) {
  return is_accepted([&] { expected = trial.expect(inputs); }) && expected && !expected->outputs.empty();
}

std::optional<Sibling> Sibling::of(Worker& worker, Case c) {
  c.golden_files.clear();
  c.third_party_files.clear();
  Sibling sibling;
  const auto prepare = [&] {
    sibling.trial = std::make_unique<Trial>(worker, std::move(c));
    sibling.inputs = sibling.trial->make_inputs();
    sibling.expected = sibling.trial->expect(sibling.inputs);
  };
  if (!is_accepted(prepare)) return std::nullopt;
  return sibling;
}

}  // namespace opvet
