#pragma once

// What the library's calls share. This folder has a file for each family of them; math.cpp is the simplest.

#include <cstdint>
#include <vector>

#include "chip/lanes/lanes.h"
#include "chip/library/reals.h"
#include "opvet/chip_library.h"

namespace opvet::sim {

constexpr Rows one_row(std::int64_t length) { return {1, length, length}; }

// A call's results for single rows are stored one by one, so they need not start a block.
enum class Aligned : std::uint8_t { to_block, to_element };

// One call, as one instruction of the vector pipe.
class LibraryCall {
 public:
  // `elements` of `width` bytes is how much it works on.
  LibraryCall(const Call& call, Scratch scratch, std::int64_t elements, std::int64_t width);
  LibraryCall(const Call& call, Scratch scratch, Rows rows, const Local& tensor);

  Core& core() const { return core_; }
  bool is_empty() const { return is_empty_; }

  // Gives the rows with no gap between them. A scalar stands for every element.
  Values read(const Operand& from, Rows rows, Aligned aligned = Aligned::to_block);
  Reals read_reals(const Operand& from, Rows rows, Aligned aligned = Aligned::to_block) {
    return reals_of(read(from, rows, aligned));
  }
  void write(const Local& to, Rows rows, const Values& values, Aligned aligned = Aligned::to_block);
  void write(const Local& to, Rows rows, const Reals& reals, Aligned aligned = Aligned::to_block) {
    write(to, rows, values_of(to.element, reals), aligned);
  }

  // These come after the reads and before the writes. The call is documented to need `least` bytes of
  // scratch, cannot work with less than `essential`, and is sure to overwrite the first `used`.
  void use_scratch(std::int64_t least, std::int64_t essential, std::int64_t used);
  // Ascend950 keeps most temporaries in registers.
  void use_scratch_on_910b(std::int64_t least, std::int64_t used);
  // Does nothing unless the caller has allowed it.
  void spoil_source(const Local& source, Rows rows);

  void warn_if_in_place(const Local& to, const Operand& from);
  // Reports rows that do not each start a block.
  void require_whole_blocks(const char* parameter, std::int64_t elements, Element element);

 private:
  template <typename Visit>
  void each_row(const Local& tensor, Rows rows, Aligned aligned, Access access, Visit visit);

  Core& core_;
  Scratch scratch_;
  bool is_empty_;
  std::vector<Range> sources_;
};

}  // namespace opvet::sim
