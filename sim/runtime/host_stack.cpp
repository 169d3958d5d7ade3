#include "runtime/host_stack.h"

#include <pthread.h>

#include <algorithm>
#include <ranges>
#include <span>

#include "runtime/host_memory.h"
#include "runtime/runtime.h"
#include "runtime/shadow.h"

namespace opvet::sim {
namespace {

constexpr std::uint8_t kPresetInteger = 0xaa;
constexpr std::uint8_t kPresetFloat = 0xff;

bool is_preset_value(std::uint8_t byte) { return byte == kPresetInteger || byte == kPresetFloat; }
std::uint8_t preset_mark(std::uint8_t byte) { return byte == kPresetFloat ? kPreset + 1 : kPreset; }

void mark_leftovers(Range object) {
  const auto is_preset = [](std::int64_t at) { return (host_shadow.at(at) & kPreset) != 0; };
  const auto is_changed_unseen = [&](std::int64_t at) {
    return is_preset(at) &&
           (!is_preset_value(*byte_at(at)) || preset_mark(*byte_at(at)) != host_shadow.at(at));
  };
  for (std::int64_t word = host_shadow.first_with(kPreset, object) / 4 * 4; word < object.end; word += 4) {
    const Range part = object.within({word, word + 4});
    const auto bytes = std::views::iota(part.begin, part.end);
    // Then a library has written a number there, of which other bytes may match the pattern by chance.
    if (std::ranges::any_of(bytes, is_changed_unseen)) continue;
    for (const std::int64_t at : bytes) {
      if (is_preset(at)) mark_unwritten(byte_at(at), 1);
    }
  }
}

}  // namespace

bool is_on_host_stack(const void* address) {
  thread_local const Range stack = [] {
    pthread_attr_t attributes;
    void* start = nullptr;
    std::size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return Range();
    pthread_attr_getstack(&attributes, &start, &bytes);
    pthread_attr_destroy(&attributes);
    return addresses_of(start, bytes);
  }();
  return stack.holds(address);
}

bool note_host_preset(const BulkWrite& write) {
  const std::span<const std::uint8_t> values = write.values;
  if (!std::ranges::all_of(values, is_preset_value) || !is_on_host_stack(byte_at(write.to.begin)))
    return false;
  const bool repeats = values.size() == 1;
  if (!repeats && is_on_host_stack(values.data())) return false;
  if (repeats && write.is_in_own_frame) {
    host_shadow.fill(write.to, preset_mark(values[0]));
    return true;
  }
  // A variable that is returned lies in the caller's frame. So does what a constructor sets to -1.
  const bool has_integers = std::ranges::count(values, kPresetInteger) > 0;
  for (std::int64_t at = write.to.begin; at < write.to.end; ++at) {
    const std::uint8_t mark = preset_mark(values[repeats ? 0 : at - write.to.begin]);
    const std::uint8_t before = host_shadow.at(at);
    const bool is_preset = write.is_in_own_frame || before == mark || (has_integers && before < kMarked);
    host_shadow.fill({at, at + 1}, is_preset ? mark : 0);
  }
  return true;
}

}  // namespace opvet::sim

// See host_variables.h.
extern "C" bool opvet_new_variable(void* start, std::size_t bytes, bool is_constructed) {
  using namespace opvet::sim;
  if (!is_on_host_stack(start)) return false;
  is_constructed ? mark_leftovers(addresses_of(start, bytes)) : mark_unwritten(start, bytes);
  return true;
}
