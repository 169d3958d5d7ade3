#include "chip/unset_values.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace opvet::sim {
namespace {

constexpr std::int64_t kWidestValue = 8;
constexpr std::size_t kMostLoadsOnTheirWay = 64;

std::size_t place_in_word(const std::uint8_t* byte) {
  return reinterpret_cast<std::uintptr_t>(byte) % kUnwritten.size();
}

}  // namespace

UnsetValues::Value UnsetValues::value_at(const std::uint8_t* bytes, std::int64_t size) {
  Value value = {0, size};
  std::memcpy(&value.bits, bytes, size);
  return value;
}

bool UnsetValues::is_unset(const std::uint8_t* byte) const {
  const std::size_t place = place_in_word(byte);
  if (*byte != kUnwritten[place]) return false;
  std::uint32_t word = 0;
  std::memcpy(&word, byte - place, sizeof word);
  const auto known = words_->find(word);
  return known != words_->end() && (known->second >> place & 1) != 0;
}

bool UnsetValues::follows_load(const std::uint8_t* bytes, std::int64_t size, const std::uint8_t* undefined) {
  if (!are_about()) return false;
  if (store_) finish_store();
  std::int64_t unset = 0;
  bool is_undefined = false;
  auto stray = strays_.lower_bound(bytes);
  for (std::int64_t at = 0; at < size; ++at) {
    if (stray != strays_.end() && stray->first < bytes + at) ++stray;
    const bool is_stray = stray != strays_.end() && stray->first == bytes + at && stray->second == bytes[at];
    const bool is_marked = undefined != nullptr && undefined[at] != 0;
    if (is_stray || is_unset(bytes + at)) {
      ++unset;
    } else if (is_marked) {
      return false;
    }
    is_undefined |= is_marked;
  }
  if (size > kWidestValue) return is_copying_to_stack;
  if (size == 2 && words_->has_loose_halves && undefined == nullptr && is_unwritten_half(bytes)) unset = size;
  // A small struct is passed as one number, with its padding.
  if (unset < size && !is_undefined) return false;
  loads_.push_back({bytes, value_at(bytes, size), {"the kernel", current_site()}});
  if (loads_.size() > kMostLoadsOnTheirWay) report_oldest();
  return true;
}

void UnsetValues::note_store(const std::uint8_t* bytes, std::int64_t size, const Frame* hook, Range stack) {
  if (store_) finish_store();
  const bool is_on_stack = stack.holds(bytes);
  if (is_on_stack && size < std::ssize(kUnwritten)) {
    const std::uint8_t* const word = bytes - place_in_word(bytes);
    for (const std::uint8_t& byte : std::span(word, kUnwritten.size())) {
      if (is_unset(&byte)) strays_[&byte] = byte;
    }
  }
  strays_.erase(strays_.lower_bound(bytes), strays_.lower_bound(bytes + size));
  if (loads_.empty() || size > kWidestValue) return;
  store_ = {bytes,
            size,
            current_site(),
            is_on_stack,
            hook->is_in_caller(bytes),
            {stack.begin, reinterpret_cast<std::int64_t>(hook)}};
}

void UnsetValues::note_copy(const void* to, const void* from, std::int64_t size) {
  const auto* const source = static_cast<const std::uint8_t*>(from);
  const std::vector<Strays::value_type> copied(strays_.lower_bound(source),
                                               strays_.lower_bound(source + size));
  for (const auto& [byte, value] : copied)
    strays_[static_cast<const std::uint8_t*>(to) + (byte - source)] = value;
}

// No hook sees a plain variable. But a value that has been in one is stored by a later statement than its
// load.
bool UnsetValues::is_copy(const Load& load, const Store& store) {
  const SourceLine& left = source_line(store.site);
  const SourceLine& right = source_line(load.call.site);
  if (store.is_on_stack && left.is_in_our_call) return false;
  // A small struct comes in registers, as a parameter or as a result.
  if (store.is_in_own_frame && (left.column == 0 || store.ended_frames.holds(load.bytes))) return true;
  if (left.path != right.path || left.callers != right.callers) return false;
  // The right side of an assignment may stand on the next line, and a list of values on many.
  return std::tie(left.number, left.column) <= std::tie(right.number, right.column) &&
         (store.is_in_own_frame || right.number <= left.number + 1);
}

void UnsetValues::finish_store() {
  const Store store = *std::exchange(store_, std::nullopt);
  const Value stored = value_at(store.bytes, store.size);
  // Of a bool, only the lowest bit is copied.
  const auto load = std::find_if(loads_.rbegin(), loads_.rend(), [&](const Load& one) {
    const bool is_same =
        one.value == stored || (stored.size == 1 && Value{one.value.bits & 1, one.value.size} == stored);
    return is_same && is_copy(one, store);
  });
  if (load == loads_.rend()) return;
  loads_.erase(std::prev(load.base()));
  if (store.size >= std::ssize(kUnwritten)) return;
  for (const std::uint8_t& byte : std::span(store.bytes, store.size)) strays_[&byte] = byte;
}

void UnsetValues::report_oldest() {
  reporter_.report_at(loads_.front().call, Kind::uninitialized,
                      "{} uses a value of {} bytes that the host never set", loads_.front().value.size);
  loads_.pop_front();
}

void UnsetValues::report_uses() {
  if (store_) finish_store();
  while (!loads_.empty()) report_oldest();
}

}  // namespace opvet::sim
