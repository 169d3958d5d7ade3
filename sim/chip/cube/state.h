#pragma once

// What a cube core has beside its pipes. A vector core may have one too, for its TPipe and for Matmul.

#include <deque>
#include <map>
#include <vector>

#include "chip/core.h"
#include "chip/cube/matrix.h"

namespace opvet::sim {

struct CubeState {
  struct Memory {
    Memory(Core& core, Space space, std::int64_t size)
        : bytes({Type::uint8, 1}, size), buffers(core.reporter, core.pipes, space, bytes.bytes(), size) {}
    Values bytes;
    LocalMemory buffers;
  };
  // What the last call with unitFlag 3 has left on some of L0C.
  struct UnitFlag {
    bool is_full;
    Call set_by;
    std::shared_ptr<const Clock> clock;
    bool operator==(const UnitFlag&) const = default;
  };
  struct Tile {
    std::int64_t row;
    std::int64_t column;
    Matrix sums;
  };
  // A vector core has come to a call that it makes together with the other one of its block.
  struct Arrival {
    Clock clock;
    MatmulRequest request;
  };
  struct MatmulObject {
    std::deque<Tile> tiles;
    bool is_checked = false;
  };

  std::map<Space, Memory> memories;
  IntervalMap<UnitFlag> unit_flags;
  std::array<FeatureMap, 2> feature_maps;
  std::uint64_t window_padding = 0;
  std::int64_t window_repeats = 1;
  std::int64_t window_stride = 0;
  bool is_hf32 = false;
  bool hf32_ties_go_away = false;
  ResultRegisters result_registers;
  std::uint64_t matrix_load_register = 0;
  std::deque<MatmulObject> matmuls;
  std::deque<Arrival> arrivals;  // That the other core has not yet met.
  // When the work of every Matmul so far has left L1, has reached L0C, and has left it.
  Clock tiles_loaded, tiles_summed, tiles_stored;
  bool queues_sums = false;  // With no unit flag, L0C is a queue's.
};

CubeState& cube_state(Core& core);

// The scales of a factor in L0A or L0B lie in a memory of their own, at an address that follows from the
// factor's.
inline constexpr std::int64_t kBytesForAScaleByte = 16;
inline Place scales_of(const Local& factor) {
  return place_of({{Type::float8_e8m0, 1},
                   kAnyBuffer,
                   factor.address / kBytesForAScaleByte,
                   0,
                   factor.space == Space::l0b ? Space::l0b_scales : Space::l0a_scales});
}

// Mmad waits until these bytes of L0C are empty, and Fixpipe until they are full. With 3 they turn the flags.
void pass_unit_flags(Core& core, Range bytes, bool fills, std::int64_t unit_flag);

// Stops the core unless the tensor is in `space`, and reports a start that is not aligned.
void require_operand(Core& core, const Local& tensor, Space space, std::int64_t alignment);

}  // namespace opvet::sim
