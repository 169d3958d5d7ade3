// The ways into L1, and from there to the small tables.

#include "chip/cube/copies.h"

#include "chip/cube/state.h"
#include "chip/lanes/conversion.h"
#include "chip/mutation/planting.h"

namespace opvet::sim {
namespace {

constexpr std::int64_t kMostMatrices = 4095;
constexpr std::int64_t kMostMatrixRows = 16384;
constexpr std::int64_t kMostFills = 32767;

// The core whose L1 a vector core writes. A client of Matmul has one to itself.
Core* holder_of_l1(const Core& core) {
  if (core.is_matmul_client) return nullptr;
  if (!core.is_950() || core.cube_partner == nullptr)
    throw Unsupported{"a copy from UB to L1 without Matmul, outside a mixed kernel of Ascend950"};
  return core.cube_partner;
}

void copy_to_l1(Core& core, const Local& to, const Local& from, const Bursts& bursts) {
  require_operand(core, from, Space::ub, kBlock);
  require_operand(core, to, Space::l1, kBlock);
  const std::int64_t length = bursts.length * kBlock;
  core.pipes.issue(Pipe::store, bursts.count * length);
  const Matrix rows =
      gather_matrix(core, place_of(from), Layout::of_rows(0, length + bursts.source_gap * kBlock),
                    bursts.count, length / from.element.bytes);
  scatter_matrix(core, place_of(to), Layout::of_rows(0, length + bursts.destination_gap * kBlock), rows,
                 holder_of_l1(core));
}

void copy_to_table(Core& core, const Local& to, const Local& from, const Bursts& bursts) {
  const bool is_bias = to.space == Space::bias;
  const std::int64_t alignment = is_bias ? 64 : 128;
  const std::int64_t unit = core.is_950() ? alignment / 2 : alignment;
  require_operand(core, from, Space::l1, kBlock);
  require_operand(core, to, to.space, alignment);
  const std::int64_t length = bursts.by_count ? bursts.length * kBlock / unit * unit : bursts.length * unit;
  core.pipes.issue(is_bias ? Pipe::matrix_load : Pipe::fixpipe, bursts.count * length);
  Matrix rows = gather_matrix(core, place_of(from), Layout::of_rows(0, length + bursts.source_gap * kBlock),
                              bursts.count, length / from.element.bytes);
  if (from.element.bytes != to.element.bytes) {
    Matrix widened(to.element, rows.rows, rows.columns);
    convert(rows.values, widened.values, Rounding::none);
    rows = std::move(widened);
  }
  scatter_matrix(core, place_of(to), Layout::of_rows(0, rows.row_bytes() + bursts.destination_gap * unit),
                 rows);
  // A later copy of results reads the table in the order of its pipe.
  if (!is_bias) core.pipes.barrier(Pipe::fixpipe);
}

}  // namespace

void copy_between_memories(const Call& call, const Local& to, const Local& from, const Bursts& bursts) {
  if (!works_on(from.space) || is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  core.reporter.require("blockCount", bursts.count, 0, kMostMatrices);
  if (bursts.count == 0 || bursts.length == 0) return;
  if (from.space == Space::ub && to.space == Space::l1) return copy_to_l1(core, to, from, bursts);
  if (to.space == Space::bias || to.space == Space::fixpipe) return copy_to_table(core, to, from, bursts);
  if (to.space == Space::ub) throw Unsupported{fmt::format("DataCopy from {} to UB", name(from.space))};
  core.reporter.stop(Kind::status, "{} has no way from {} to {}", name(from.space), name(to.space));
}

void load_matrices(const Call& call, const Local& to, const Place& from, const Fractals& layout,
                   bool by_columns) {
  if (!works_on(from.is_global ? Space::l1 : Space::ub) || is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  core.reporter.require("ndNum", layout.matrices, 0, kMostMatrices);
  core.reporter.require("nValue", layout.rows, 0, kMostMatrixRows);
  require_operand(core, to, Space::l1, kBlock);
  const std::int64_t width = to.element.bytes;
  const std::int64_t padded = round_up(layout.columns, kBlock / width);
  if (layout.rows * padded * width > core.memory(Space::l1).size()) {
    core.reporter.stop(Kind::out_of_bounds, "{} is given a matrix of {} by {}, which is larger than L1",
                       layout.rows, layout.columns);
  }
  core.pipes.issue(from.is_global ? Pipe::load : Pipe::store, layout.matrices * layout.rows * padded * width);
  for (std::int64_t at = 0; at < layout.matrices; ++at) {
    const Layout source = Layout::of_rows(at * layout.nd_matrix_stride * width, layout.nd_row_stride * width);
    Matrix matrix = by_columns ? transposed(gather_matrix(core, from, source, layout.columns, layout.rows))
                               : gather_matrix(core, from, source, layout.rows, layout.columns);
    if (padded != layout.columns) matrix = part_of(matrix, 0, 0, layout.rows, padded);
    const std::int64_t row_stride = layout.nz_row_stride * kBlock;
    scatter_matrix(core, place_of(to),
                   {at * layout.nz_matrix_stride * width, kBlock, layout.nz_piece_stride * kBlock, row_stride,
                    kFractalRows * row_stride},
                   matrix, from.is_global ? nullptr : holder_of_l1(core));
  }
}

std::uint64_t matrix_load_register() { return cube_state(*running_core).matrix_load_register; }
void set_matrix_load_register(std::uint64_t word) { cube_state(*running_core).matrix_load_register = word; }

void fill_blocks(const Call& call, const Local& to, std::int64_t repeats, std::int64_t blocks,
                 std::int64_t gap, std::uint64_t value) {
  if (!works_on(Space::l0a) || is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  core.reporter.require("repeatTimes", repeats, 0, kMostFills);
  core.reporter.require("blockNum", blocks, 0, kMostFills);
  const bool is_l0 = to.space == Space::l0a || to.space == Space::l0b;
  const std::int64_t unit = is_l0 ? kFractalBytes : kBlock;
  require_operand(core, to, is_l0 ? to.space : Space::l1, unit);
  if (repeats == 0 || blocks == 0) return;
  core.pipes.issue(is_l0 ? Pipe::matrix_load : Pipe::load, repeats * blocks * unit);
  for (std::int64_t repeat = 0; repeat < repeats; ++repeat) {
    core.memory(to.space)
        .access(to, repeat * (blocks + gap) * unit, blocks * unit, Access::write)
        .fill(&value, to.element.bytes, blocks * unit);
  }
}

}  // namespace opvet::sim
