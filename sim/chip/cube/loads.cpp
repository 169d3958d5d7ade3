// LoadData in its forms: the ways into L0A and L0B.

#include <algorithm>
#include <vector>

#include "chip/cube/sparse.h"
#include "chip/cube/state.h"
#include "chip/mutation/planting.h"

namespace opvet::sim {
namespace {

constexpr std::int64_t kMostSteps = 255;

// Returns null where the call does nothing.
Core* begin_load(const Call& call, const Local& to, const Place& from) {
  if (!works_on(Space::l0a) || is_planted(call.name, Change::dropped)) return nullptr;
  Core& core = enter(call);
  if (from.is_global && to.space == Space::l1) {
    require_operand(core, to, Space::l1, kBlock);
  } else {
    require_operand(core, to, to.space == Space::l0b ? Space::l0b : Space::l0a, kFractalBytes);
  }
  if (!from.is_global) require_operand(core, from.local, Space::l1, kBlock);
  // Libraries let one load write over the padding of the one before it, so these are taken to keep their
  // order.
  core.pipes.barrier(Pipe::matrix_load);
  return &core;
}

// How many fractals, one above another, make a square. For 32-bit types two lie side by side.
std::int64_t fractals_down_a_square(Element element) {
  return is_packed(element.type) ? 4 : element.bytes == 1 ? 2 : 1;
}

std::int64_t places_along(std::int64_t padded_size, const Windows::Axis& axis) {
  const std::int64_t room = padded_size - (axis.filter - 1) * axis.dilation - 1;
  return room < 0 ? 0 : room / std::max<std::int64_t>(1, axis.stride) + 1;
}

// Fills the block at `column` of each row, which comes from one tap of the filter on one plane of channels.
void gather_tap(Core& core, const Local& from, const Windows& windows, std::int64_t column,
                const Matrix& to) {
  const CubeState& state = cube_state(core);
  const FeatureMap& map = state.feature_maps[windows.uses_right_map ? 1 : 0];
  const auto [left, right, top, bottom] = map.padding;
  const std::int64_t across = places_along(map.width + left + right, windows.across);
  const std::int64_t places = across * places_along(map.height + top + bottom, windows.down);
  const std::int64_t block = (windows.first_column + column) * from.element.bytes / kBlock;
  const std::int64_t taps = windows.across.filter * windows.down.filter;
  if (block / taps * kBlock >= windows.channels * from.element.bytes) return;

  std::vector<std::pair<std::int64_t, std::int64_t>> pixels;  // Each with its row.
  for (std::int64_t row = 0; row < std::min(to.rows, places - windows.first_row); ++row) {
    const std::int64_t place = windows.first_row + row;
    const std::int64_t y = place / across * windows.down.stride +
                           block % taps / windows.across.filter * windows.down.dilation - top;
    const std::int64_t x = place % across * windows.across.stride +
                           block % windows.across.filter * windows.across.dilation - left;
    if (y < 0 || y >= map.height || x < 0 || x >= map.width) {
      to.at(row, column).fill(&state.window_padding, from.element.bytes, kBlock);
    } else if (row < windows.rows) {
      pixels.emplace_back((block / taps * map.height + y) * map.width + x, row);
    }
  }
  if (pixels.empty()) return;
  const auto [first, last] = std::ranges::minmax(pixels);
  const Bytes plane = core.memory(Space::l1).access(from, first.first * kBlock,
                                                    (last.first - first.first + 1) * kBlock, Access::read);
  for (const auto& [pixel, row] : pixels)
    to.at(row, column).copy_from(plane + (pixel - first.first) * kBlock, kBlock);
}

}  // namespace

void load_fractals(const Call& call, const Local& to, const Place& from, const FractalBlock& block) {
  Core* const core = begin_load(call, to, from);
  if (core == nullptr || block.rows == 0 || block.columns == 0) return;
  core->reporter.require("mStep", block.rows, 0, kMostSteps);
  core->reporter.require("kStep", block.columns, 0, kMostSteps);
  const bool may_transpose = !from.is_global;
  if (block.transposes_each && (to.element.bytes != 2 || !may_transpose))
    core->reporter.stop(Kind::status, "{} can transpose only 16-bit types from L1");
  if (block.transposes_all && may_transpose &&
      (block.rows % fractals_down_a_square(to.element) != 0 ||
       (to.element.bytes == 4 && block.columns % 2 != 0))) {
    core->reporter.stop(Kind::status, "{} is given mStep {} and kStep {}, which are not whole squares of {}",
                        block.rows, block.columns, name(to.element.type));
  }
  core->pipes.issue(from.is_global ? Pipe::load : Pipe::matrix_load,
                    block.rows * block.columns * kFractalBytes);
  Matrix matrix = gather_matrix(*core, from, Layout::of_fractals(block.start, 1, block.source_column_stride),
                                block.rows * kFractalRows, block.columns * kBlock / to.element.bytes);
  if (block.transposes_each || (block.transposes_all && may_transpose)) matrix = transposed(matrix);
  scatter_matrix(*core, place_of(to),
                 block.transposes_each ? Layout::of_fractals(0, block.destination_column_stride, 0)
                                       : Layout::of_fractals(0, 1, block.destination_column_stride),
                 matrix);
}

void load_scales(const Call& call, const Local& factor, const Local& from, const ScaleBlock& block) {
  Core* const core = begin_load(call, factor, place_of(from));
  if (core == nullptr || block.bands == 0 || block.pairs == 0) return;
  core->reporter.require("xStep", block.bands, 0, kMostSteps);
  core->reporter.require("yStep", block.pairs, 0, kMostSteps);
  core->pipes.issue(Pipe::matrix_load, block.bands * block.pairs * kBlock);
  scatter_matrix(*core, scales_of(factor), Layout::of_rows(0, block.destination_stride * kBlock),
                 gather_matrix(*core, place_of(from),
                               Layout::of_rows(block.start * kBlock, block.source_stride * kBlock),
                               block.bands, block.pairs * kBlock));
}

void load_indices(const Call& call, const Local& factor, const Local& from, std::int64_t start,
                  std::int64_t count) {
  Core* const core = begin_load(call, factor, place_of(from));
  if (core == nullptr || count == 0) return;
  constexpr std::int64_t kBytes = kFractalRows * kIndexRowBytes;
  core->pipes.issue(Pipe::matrix_load, count * kBytes);
  scatter_matrix(*core, indices_of(factor), Layout::of_rows(0, 0),
                 gather_matrix(*core, place_of(from), Layout::of_rows(start * kBytes, 0), 1, count * kBytes));
}

void load_squares(const Call& call, const Local& to, const Local& from, const Squares& squares) {
  Core* const core = begin_load(call, to, place_of(from));
  if (core == nullptr || squares.count == 0) return;
  const std::int64_t rows = kFractalRows * fractals_down_a_square(to.element);
  const std::int64_t columns = is_packed(to.element.type) ? rows / 2 : rows;
  core->pipes.issue(Pipe::matrix_load, squares.count * rows * columns * to.element.bytes);
  for (std::int64_t at = 0; at < squares.count; ++at) {
    const Layout source = Layout::of_fractals(squares.start + at * squares.source_stride,
                                              squares.source_part_stride, squares.source_part_stride);
    const Layout destination = Layout::of_fractals(
        at * squares.destination_stride, squares.destination_part_stride, squares.destination_part_stride);
    scatter_matrix(*core, place_of(to), destination,
                   transposed(gather_matrix(*core, place_of(from), source, rows, columns)));
  }
}

void set_feature_map(bool is_right, const FeatureMap& map) {
  cube_state(*running_core).feature_maps[is_right ? 1 : 0] = map;
}
void set_window_padding(std::uint64_t value) { cube_state(*running_core).window_padding = value; }
void set_window_repeats(std::int64_t repeats, std::int64_t destination_stride) {
  cube_state(*running_core).window_repeats = repeats;
  cube_state(*running_core).window_stride = destination_stride;
}

void load_windows(const Call& call, const Local& to, const Local& from, const Windows& windows) {
  Core* const core = begin_load(call, to, place_of(from));
  if (core == nullptr) return;
  const CubeState& state = cube_state(*core);
  const FeatureMap& map = state.feature_maps[windows.uses_right_map ? 1 : 0];
  if (std::min({map.height, map.width, windows.channels, windows.rows, windows.columns, windows.across.filter,
                windows.down.filter, state.window_repeats}) == 0) {
    return;
  }
  const std::int64_t per_block = kBlock / to.element.bytes;
  if (state.window_repeats != 1) throw Unsupported{"LoadData of a feature map with repeats"};
  if (is_packed(to.element.type) || windows.channels % per_block != 0) {
    throw Unsupported{"LoadData of a feature map whose channels are 4-bit, or are not whole blocks"};
  }
  if (windows.first_column % per_block != 0)
    core->reporter.stop(Kind::status, "{} is given kStartPt {}, which is not a multiple of {}",
                        windows.first_column, per_block);
  if (windows.rows * windows.columns * to.element.bytes > core->memory(to.space).size()) {
    core->reporter.stop(Kind::out_of_bounds, "{} is given a matrix of {} by {}, which is larger than {}",
                        windows.rows, windows.columns, name(to.space));
  }

  const bool transposes = windows.transposes || to.space == Space::l0b;
  const std::int64_t square = std::max(kFractalRows, per_block);
  Matrix matrix(to.element, round_up(windows.rows, transposes ? square : kFractalRows),
                round_up(windows.columns, transposes ? square : per_block));
  matrix.at(0).make_undefined(matrix.values.size());
  core->pipes.issue(Pipe::matrix_load, matrix.values.size());
  for (std::int64_t column = 0; column < windows.columns; column += per_block)
    gather_tap(*core, from, windows, column, matrix);
  if (transposes) matrix = transposed(matrix);

  const bool is_zz = to.space == Space::l0a && !core->is_950();
  const std::int64_t stride = windows.uses_stride ? state.window_stride : matrix.rows / kFractalRows;
  scatter_matrix(
      *core, place_of(to),
      is_zz ? Layout::of_fractals(0, matrix.columns / per_block, 1) : Layout::of_fractals(0, 1, stride),
      matrix);
}

}  // namespace opvet::sim
