#include "chip/unset_values.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace opvet::sim {
namespace {

constexpr std::int64_t kWidestValue = 8;
constexpr std::size_t kMostLoadsOnTheirWay = 64;

// The right side of an assignment may stand on the next line.
bool is_one_statement(Site store, Site load) {
  const SourceLine& left = source_line(store);
  const SourceLine& right = source_line(load);
  return left.path == right.path && left.callers == right.callers &&
         (right.number == left.number || right.number == left.number + 1);
}

}  // namespace

UnsetValues::Value UnsetValues::value_at(const std::uint8_t* bytes, std::int64_t size) {
  Value value = {0, size};
  std::memcpy(&value.bits, bytes, size);
  return value;
}

bool UnsetValues::is_unset(const std::uint8_t* byte) const {
  const std::size_t place = reinterpret_cast<std::uintptr_t>(byte) % kUnwritten.size();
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
  for (std::int64_t at = 0; at < size; ++at) {
    const bool is_marked = undefined != nullptr && undefined[at] != 0;
    if (is_unset(bytes + at)) {
      ++unset;
    } else if (is_marked) {
      return false;
    }
    is_undefined |= is_marked;
  }
  if (size > kWidestValue) return is_copying_to_stack;
  const auto copy = narrow_copies_.find(bytes);
  const bool is_copy = copy != narrow_copies_.end() && copy->second == value_at(bytes, size);
  // A small struct is passed as one number, with its padding.
  if (unset < size && !is_undefined && !is_copy) return false;
  loads_.push_back({value_at(bytes, size), {"the kernel", current_site()}});
  if (loads_.size() > kMostLoadsOnTheirWay) report_oldest();
  return true;
}

void UnsetValues::note_store(const std::uint8_t* bytes, std::int64_t size, const Frame* hook) {
  if (store_) finish_store();
  narrow_copies_.erase(narrow_copies_.lower_bound(bytes), narrow_copies_.lower_bound(bytes + size));
  if (loads_.empty() || size > kWidestValue) return;
  const auto* const place = reinterpret_cast<const Frame*>(bytes);
  store_ = {bytes, size, current_site(), hook < place && place < hook->caller};
}

void UnsetValues::finish_store() {
  const Store store = *std::exchange(store_, std::nullopt);
  const Value stored = value_at(store.bytes, store.size);
  // Of a bool, only the lowest bit is copied.
  const auto load = std::find_if(loads_.rbegin(), loads_.rend(), [&](const Load& one) {
    const bool is_same =
        one.value == stored || (stored.size == 1 && Value{one.value.bits & 1, one.value.size} == stored);
    return is_same && (store.is_in_own_frame || is_one_statement(store.site, one.call.site));
  });
  if (load == loads_.rend()) return;
  loads_.erase(std::prev(load.base()));
  if (store.size < std::ssize(kUnwritten)) narrow_copies_[store.bytes] = stored;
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
