#pragma once

// Values that the host code never set, such as a field of its tiling struct. Structs are passed in registers
// and copied where no hook sees it, so these values are known by what they hold. A kernel may copy one to its
// stack. Any other use is a finding. That includes passing it to a function, whose parameters no hook sees.

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>

#include "chip/reporter.h"

namespace opvet::sim {

// What new host memory holds: a large number in every type, so that it shows. No two bytes are the same.
inline constexpr std::array<std::uint8_t, 4> kUnwritten = {0xc9, 0xf6, 0xed, 0xf5};

// Aligned words that the host has passed on with some bytes unset, each with a bit for each of those bytes.
struct UnsetWords : std::unordered_map<std::uint32_t, std::uint8_t> {
  // A struct of 2-byte fields may start in the middle of a word. If one has been passed with a field unset,
  // such a field is known by its own bytes.
  bool has_loose_halves = false;
};

inline bool is_unwritten_half(const std::uint8_t* bytes) {
  return (bytes[0] == kUnwritten[0] && bytes[1] == kUnwritten[1]) ||
         (bytes[0] == kUnwritten[2] && bytes[1] == kUnwritten[3]);
}

class UnsetValues {
 public:
  UnsetValues(Reporter& reporter, const UnsetWords* words) : reporter_(reporter), words_(words) {}

  bool are_about() const { return words_ != nullptr; }
  // Takes a load of these bytes upon itself if they are unset, and all that is `undefined` in them is so.
  bool follows_load(const std::uint8_t* bytes, std::int64_t size, const std::uint8_t* undefined = nullptr);
  // The kernel is about to store to a place where a value may be kept. `hook` is the frame that it has
  // called.
  void note_store(const std::uint8_t* bytes, std::int64_t size, const Frame* hook, Range stack);
  // That store is a copy of a whole struct.
  void note_copy(const void* to, const void* from, std::int64_t size);
  // At the end of the core.
  void report_uses();

  bool is_copying_to_stack = false;  // A whole struct at once.

 private:
  struct Value {
    std::uint64_t bits;
    std::int64_t size;
    bool operator==(const Value&) const = default;
  };
  struct Load {
    const std::uint8_t* bytes;
    Value value;
    Call call;
  };
  struct Store {
    const std::uint8_t* bytes;
    std::int64_t size;
    Site site;
    bool is_on_stack;
    bool is_in_own_frame;
    Range ended_frames;  // Of the functions that this one has called.
  };
  using Strays = std::map<const std::uint8_t*, std::uint8_t>;

  static bool is_copy(const Load& load, const Store& store);
  static Value value_at(const std::uint8_t* bytes, std::int64_t size);
  bool is_unset(const std::uint8_t* byte) const;
  void finish_store();
  void report_oldest();

  Reporter& reporter_;
  const UnsetWords* words_;
  std::deque<Load> loads_;  // That no store has copied yet.
  std::optional<Store> store_;
  Strays strays_;  // Unset bytes that are parted from the rest of their word, with what they hold.
};

}  // namespace opvet::sim
