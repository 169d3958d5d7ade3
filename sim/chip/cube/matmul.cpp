// Matmul by what it computes: it reads its factors where the kernel says that they are, and writes the
// product. On a vector core it stands in for the cube core that would serve the call.

#include <algorithm>
#include <optional>

#include "chip/cube/arithmetic.h"
#include "chip/cube/matmul_tiles.h"
#include "chip/cube/matmul_tiling.h"
#include "chip/cube/sparse.h"
#include "chip/cube/state.h"
#include "chip/mutation/planting.h"

namespace opvet::sim {
namespace {

using Format = MatmulRequest::Format;
using Tile = CubeState::Tile;

constexpr std::int64_t kMostElementsOfAProduct = std::int64_t{1} << 28;

CubeState::MatmulObject& object_of(Core& core, const MatmulRequest& request) {
  std::deque<CubeState::MatmulObject>& objects = cube_state(core).matmuls;
  if (static_cast<std::size_t>(request.object) >= objects.size())
    core.reporter.stop(Kind::status, "{} is called on a Matmul that has had no Init or REGIST_MATMUL_OBJ");
  return objects[request.object];
}

void check_request(Core& core, const MatmulRequest& request) {
  CubeState::MatmulObject& object = object_of(core, request);
  if (element_of(request.a.place).type == Type::other || element_of(request.b.place).type == Type::other)
    core.reporter.stop(Kind::status, "{} comes before SetTensorA or SetTensorB");
  if (!std::exchange(object.is_checked, true)) check_tiling(core, request);
  check_operands(core, request);
  require_room_for_tiles(core, request);
  core.reporter.require("singleM", request.m, 0, INT32_MAX);
  core.reporter.require("singleN", request.n, 0, INT32_MAX);
  core.reporter.require("singleK", request.k, 0, INT32_MAX);
  if (std::max({request.m * request.k, request.k * request.n, request.m * request.n}) >
      kMostElementsOfAProduct)
    throw Unsupported{
        fmt::format("a product of {} by {} by {} on one core", request.m, request.k, request.n)};
}

// A request follows whatever the vector core has done before it, and the requests before it.
void begin_reading(Core& core, const Place& place, std::int64_t bytes) {
  if (core.is_cube()) {
    return core.pipes.issue(place.is_global ? Pipe::load : Pipe::matrix_load, bytes);
  }
  core.pipes.wait(kMatmulServer, core.pipes.signal_of_all());
  core.pipes.barrier(kMatmulServer);
  core.pipes.issue(kMatmulServer, bytes);
}

struct Part {
  std::int64_t first;
  std::int64_t count;
  std::int64_t whole;
};

// Of a matrix as it is stored.
Matrix read_part(Core& core, const MatmulRequest::Factor& factor, Part rows, Part columns) {
  const Element element = element_of(factor.place);
  const auto bytes = [&](std::int64_t count) { return bytes_of_numbers(element, count); };
  const std::int64_t strip = round_up(rows.whole, kFractalRows) * kBlock;
  const bool is_in_ub = !factor.place.is_global && factor.place.local.space == Space::ub;
  const std::int64_t row = round_up(bytes(columns.whole), is_in_ub ? kBlock : 1);
  const Layout layout =
      factor.format == Format::fractals
          ? Layout::of_strips(rows.first * kBlock + bytes(columns.first) / kBlock * strip, kBlock, strip)
          : Layout::of_rows(rows.first * row + bytes(columns.first), row);
  // A tile of 8-bit numbers may start in the middle of a piece.
  const std::int64_t skipped = factor.format == Format::fractals ? bytes(columns.first) % kBlock : 0;
  begin_reading(core, factor.place, rows.count * bytes(columns.count));
  Matrix matrix = unpacked(gather_matrix(core, factor.place, layout, rows.count,
                                         (skipped + bytes(columns.count)) / element.bytes));
  if (matrix.columns == columns.count) return matrix;
  return part_of(matrix, 0, is_packed(element.type) ? 2 * skipped : skipped / element.bytes, rows.count,
                 columns.count);
}

Matrix read_factor(Core& core, const MatmulRequest::Factor& factor, Part rows, Part columns) {
  if (factor.is_transposed == (factor.format == Format::columns))
    return read_part(core, factor, rows, columns);
  return transposed(read_part(core, factor, columns, rows));  // NOLINT(readability-suspicious-call-argument)
}

// `side` is m or n. With `k_is_outer` they are stored as [k / 64, side, 2], and otherwise as [side, k / 64,
// 2].
Matrix read_scales(Core& core, const MatmulRequest::Factor& scales, bool k_is_outer, Part side, Part k) {
  if (element_of(scales.place).type == Type::other)
    core.reporter.stop(Kind::status, "{} comes before SetTensorScaleA or SetTensorScaleB");
  if (!scales.place.is_global && scales.place.local.space == Space::ub)
    throw Unsupported{"Matmul's scales in UB"};
  const std::int64_t pairs = ceil_div(k.whole, kNumbersOfAPair);
  const Layout layout = scales.format == Format::fractals
                            ? Layout::of_scales(side.first / kFractalRows, pairs)
                        : k_is_outer ? Layout::of_strips(2 * side.first, 2, 2 * side.whole)
                                     : Layout::of_rows(2 * pairs * side.first, 2 * pairs);
  const std::int64_t count = 2 * ceil_div(k.count, kNumbersOfAPair);
  begin_reading(core, scales.place, side.count * count);
  return gather_matrix(core, scales.place, layout, side.count, count);
}

Matrix read_row(Core& core, const Place& place, std::int64_t first, std::int64_t count) {
  begin_reading(core, place, count * element_of(place).bytes);
  return gather_matrix(core, place, Layout::of_rows(first * element_of(place).bytes, 0), 1, count);
}

// Such a B is stored by columns, with half of k.
Matrix read_sparse_factor(Core& core, const MatmulRequest& request, Range columns) {
  if (element_of(request.indices).type == Type::other)
    core.reporter.stop(Kind::status, "{} comes before SetSparseIndex");
  if (!request.b.is_transposed) core.reporter.stop(Kind::status, "{} needs its sparse B to be transposed");
  const std::int64_t count = ceil_div(request.k, 2);
  const Matrix kept = read_part(core, request.b, {columns.begin, columns.size(), request.whole_n},
                                {0, count, ceil_div(request.whole_kb, 2)});
  const Layout layout = Layout::of_strips(columns.begin * kIndexRowBytes, kIndexRowBytes,
                                          round_up(request.whole_n, kFractalRows) * kIndexRowBytes);
  return transposed(with_zeros(kept, gather_matrix(core, request.indices, layout, columns.size(),
                                                   ceil_div(count, kKeptForAnIndexByte))));
}

// A part of the product.
struct Block {
  Range rows;
  Range columns;
  Range depth;
};

Block block_of_tile(Core& core, const MatmulRequest& request, std::int64_t tile) {
  const MatmulRequest::Tiling& tiling = request.tiling;
  Range depth = {0, request.k};
  if (request.keeps_k_apart) {
    const std::int64_t steps = ceil_div(request.k, tiling.base_k);
    depth = depth.within({tile % steps * tiling.base_k, (tile % steps + 1) * tiling.base_k});
    tile /= steps;
  }
  const std::int64_t down = ceil_div(request.m, tiling.base_m);
  const std::int64_t across = ceil_div(request.n, tiling.base_n);
  const std::int64_t row = (tiling.goes_along_n ? tile / across : tile % down) * tiling.base_m;
  const std::int64_t column = (tiling.goes_along_n ? tile % across : tile / down) * tiling.base_n;
  Range rows = {row, std::min(request.m, row + tiling.base_m)};
  if (request.policy == MatmulPolicy::split_rows)
    (core.place_in_block == 0 ? rows.end : rows.begin) = row + ceil_div(rows.size(), 2);
  return {rows, {column, std::min(request.n, column + tiling.base_n)}, depth};
}

Tile compute(Core& core, const MatmulRequest& request, const Block& block, const Matrix* earlier) {
  const auto [rows, columns, depth] = block;
  fill_tiles(core, request);
  const bool has_scales = request.policy == MatmulPolicy::with_scales;
  const Element sums =
      sum_element(core, element_of(request.a.place).type, element_of(request.b.place).type, has_scales);
  // A factor on the chip is only as large as this core's part.
  const auto is_whole = [&](const Place& place) {
    return place.is_global || (place.local.space == Space::l1 && request.l1_has_whole_shape);
  };
  const bool a_is_whole = is_whole(request.a.place);
  const bool b_is_whole = is_whole(request.b.place);
  const Matrix a =
      read_factor(core, request.a, {rows.begin, rows.size(), a_is_whole ? request.whole_m : request.m},
                  {depth.begin, depth.size(), a_is_whole ? request.whole_ka : request.k});
  const Matrix b =
      request.is_sparse
          ? read_sparse_factor(core, request, columns)
          : read_factor(core, request.b,
                        {depth.begin, depth.size(), b_is_whole ? request.whole_kb : request.k},
                        {columns.begin, columns.size(), b_is_whole ? request.whole_n : request.n});
  std::optional<Scales> scales;
  if (has_scales) {
    const MatmulRequest::Factor& left = request.scales_of_a;
    const MatmulRequest::Factor& right = request.scales_of_b;
    const bool left_is_whole = is_whole(left.place);
    const bool right_is_whole = is_whole(right.place);
    scales = {read_scales(core, left, left.is_transposed,
                          {rows.begin, rows.size(), left_is_whole ? request.whole_m : request.m},
                          {0, request.k, left_is_whole ? request.whole_ka : request.k}),
              read_scales(core, right, !right.is_transposed,
                          {columns.begin, columns.size(), right_is_whole ? request.whole_n : request.n},
                          {0, request.k, right_is_whole ? request.whole_kb : request.k})};
  }
  std::optional<Matrix> bias;
  if (request.has_bias && earlier == nullptr)
    bias = read_row(core, request.bias, columns.begin, columns.size());
  multiply_tiles(core, request);
  return {rows.begin, columns.begin,
          product_of(sums, a, b, depth.size(), bias ? &*bias : earlier, request.hf32, scales)};
}

// Brings the instruction that writes a result after those that read its factors.
void begin_writing(Core& core, const MatmulRequest& request, const Place& to, std::int64_t bytes) {
  if (core.is_cube()) return begin_storing_tiles(core, request, bytes);
  const Pipe pipe = to.is_global ? kMatmulServer : Pipe::load;
  core.pipes.wait(pipe, core.pipes.signal_of_all());
  core.pipes.wait(pipe, core.pipes.signal(kMatmulServer));
  core.pipes.issue(pipe, bytes);
}

Layout layout_of_result(const MatmulRequest& request, const MatmulOutput& output, const Tile& tile,
                        std::int64_t width) {
  const bool is_whole = output.place.is_global && !output.is_packed;
  const std::int64_t row = output.is_packed ? 0 : tile.row;
  const std::int64_t column = output.is_packed ? 0 : tile.column;
  const std::int64_t rows = output.is_packed ? tile.sums.rows : is_whole ? request.whole_m : request.m;
  std::int64_t columns = output.is_packed ? tile.sums.columns : is_whole ? request.whole_n : request.n;
  if (request.whole_result_n != 0 && !output.is_packed) columns = request.whole_result_n;
  switch (request.result_format) {
    case Format::columns: return Layout::of_rows((column * rows + row) * width, rows * width);
    case Format::fractals: {
      const std::int64_t piece = width == 1 || request.splits_channels ? kBlock : kFractalRows * width;
      return Layout::of_strips(column * width * rows + row * piece, piece, rows * piece);
    }
    case Format::padded_rows: columns = round_up(columns, kBlock / width); break;
    case Format::rows: break;
  }
  return Layout::of_rows((row * columns + column) * width, columns * width);
}

void write_result(Core& core, const MatmulRequest& request, const MatmulOutput& output, const Tile& tile) {
  if (tile.sums.rows == 0) return;
  const Element element = element_of(output.place);
  check_width(core, request, TilingStamp::c, element);
  const Finishing how = {
      mode_between(core, tile.sums.element().type, element.type, request.has_word, request.has_words),
      request.has_relu, request.word};
  std::optional<Matrix> words;
  if (scales_each_column(how.mode)) {
    words = read_row(core, request.words, tile.column, tile.sums.columns);
    core.pipes.wait(Pipe::fixpipe, core.pipes.signal(core.pipes.current()));
  }
  Matrix result = finished(core, tile.sums, element, how, words ? &*words : nullptr);
  const Layout layout = layout_of_result(request, output, tile, element.bytes);
  if (request.result_format == Format::columns) result = transposed(result);
  if (request.result_format == Format::fractals || request.result_format == Format::padded_rows) {
    const std::int64_t unit = request.result_format == Format::fractals ? layout.piece : kBlock;
    result = part_of(result, 0, 0, result.rows, round_up(result.row_bytes(), unit) / element.bytes);
  }

  Core* holder = nullptr;
  if (!output.place.is_global && !core.has(output.place.local.space)) {
    holder = core.vector_partners.at(request.vector_core);
    if (holder == nullptr || !core.is_950())
      throw Unsupported{"Matmul's result in a memory that its core lacks"};
  }
  core.reporter.require("enAtomic", output.atomic, 0, 3);
  const CopyState before = core.copies;
  // The atomic mode of a vector core is not its server's.
  if (output.atomic != 0 || !core.is_cube()) {
    core.copies.atomic = static_cast<Combine>(output.atomic);
    core.copies.atomic_element = element;
  }
  begin_writing(core, request, output.place, result.values.size());
  scatter_matrix(core, output.place, layout, result, holder);
  core.copies = before;
  if (core.is_cube() && output.atomic != 0) core.copies.atomic = Combine::none;
  if (core.is_cube()) return;
  const Clock written = core.pipes.signal(core.pipes.current());
  if (output.waits) core.pipes.wait_on_every_pipe(written);
  // The vendor's fetch into UB always ends with an MTE2_V event.
  if (!output.place.is_global) core.pipes.wait(Pipe::vector, written);
}

bool is_empty(const MatmulRequest& request) { return request.m == 0 || request.n == 0 || request.k == 0; }

bool is_triangular(const MatmulRequest& request) {
  return request.policy == MatmulPolicy::upper_triangle || request.policy == MatmulPolicy::lower_triangle;
}

void require_plain_tiles(const MatmulRequest& request) {
  if (is_triangular(request) || request.has_outer_schedule)
    throw Unsupported{"Iterate with a triangular MatmulPolicy or ScheduleType::OUTER_PRODUCT"};
  if (request.keeps_k_apart &&
      (request.has_bias || request.is_sparse || request.policy != MatmulPolicy::plain))
    throw Unsupported{"Matmul's partial sums along k with a bias, a policy or a sparse factor"};
}

// Tiles on the diagonal are written whole, and those on its other side not at all.
void compute_triangle(Core& core, const MatmulRequest& request, const MatmulOutput& output) {
  const MatmulRequest::Tiling& tiling = request.tiling;
  for (std::int64_t row = 0, diagonal = 0; row < request.m; row += tiling.base_m, diagonal += tiling.base_n) {
    const Range rows = {row, std::min(request.m, row + tiling.base_m)};
    const Range columns = request.policy == MatmulPolicy::upper_triangle
                              ? Range{diagonal, request.n}
                              : Range{0, std::min(request.n, diagonal + tiling.base_n)};
    if (!columns.empty())
      write_result(core, request, output, compute(core, request, {rows, columns, {0, request.k}}, nullptr));
  }
}

}  // namespace

void cube_work::reserve_flags(std::int32_t objects) {
  std::int32_t& ids = running_core->machine.signals.matmul_ids;
  ids = std::max(ids, 2 * objects);
}

std::int32_t cube_work::begin_matmul(const Call& call) {
  Core& core = enter(call);
  if (core.machine.request.cube_entry == nullptr)
    throw Unsupported{"Matmul in a kernel whose type gives it no cube core"};
  core.is_matmul_client = !core.is_cube();
  cube_state(core).matmuls.emplace_back();
  return static_cast<std::int32_t>(cube_state(core).matmuls.size() - 1);
}

void cube_work::compute_tile(const Call& call, const MatmulRequest& request, std::int64_t tile, bool adds,
                             bool queues) {
  Core& core = enter(call);
  check_request(core, request);
  if (request.policy == MatmulPolicy::three_by_three)
    core.reporter.stop(Kind::status, "{} is not for NBuffer33MatmulPolicy, which has only IterateAll");
  if (is_empty(request)) return;
  require_plain_tiles(request);
  const Block block = block_of_tile(core, request, tile);
  CubeState::MatmulObject& object = object_of(core, request);
  const Matrix* const earlier = adds && !object.tiles.empty() ? &object.tiles.back().sums : nullptr;
  if (adds &&
      (earlier == nullptr || earlier->rows != block.rows.size() || earlier->columns != block.columns.size()))
    core.reporter.stop(Kind::uninitialized,
                       "{} adds to a tile in L0C that no Iterate of that shape has left there");
  Tile made = compute(core, request, block, earlier);
  if (!queues) object.tiles.clear();
  object.tiles.push_back(std::move(made));
}

void cube_work::compute_tile_in(const Call& call, const MatmulRequest& request, std::int64_t tile, bool adds,
                                const Local& sums) {
  Core& core = enter(call);
  if (!core.is_cube()) throw Unsupported{"Iterate into L0C from a vector core"};
  check_request(core, request);
  if (is_empty(request)) return;
  require_plain_tiles(request);
  constexpr std::int64_t kRowBytes = kFractalRows * 4;
  require_operand(core, sums, Space::l0c, kFractalRows * kRowBytes);
  const Block block = block_of_tile(core, request, tile);
  const Layout layout =
      Layout::of_strips(0, kRowBytes, round_up(block.rows.size(), kFractalRows) * kRowBytes);
  std::optional<Matrix> earlier;
  if (adds) {
    core.pipes.issue(Pipe::matrix, 0);
    earlier = gather_matrix(core, place_of(sums), layout, block.rows.size(), block.columns.size());
  }
  // That leaves the core in its Mmad.
  scatter_matrix(core, place_of(sums), layout,
                 compute(core, request, block, earlier ? &*earlier : nullptr).sums);
}

void cube_work::take_tile(const Call& call, const MatmulRequest& request, const MatmulOutput& output,
                          bool keeps) {
  Core& core = enter(call);
  std::deque<Tile>& tiles = object_of(core, request).tiles;
  if (is_empty(request)) return;
  if (tiles.empty()) core.reporter.stop(Kind::status, "{} finds no tile that Iterate has computed");
  if (!is_planted(call.name, Change::dropped)) write_result(core, request, output, tiles.front());
  if (!keeps) tiles.pop_front();
}

void cube_work::compute_all(const Call& call, const MatmulRequest& request, const MatmulOutput& output) {
  if (is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  check_request(core, request);
  if (is_empty(request)) return;
  if (request.keeps_k_apart || request.policy == MatmulPolicy::split_rows)
    throw Unsupported{"IterateAll with partial sums along k, or with SplitMMatmulPolicy"};
  if (output.is_packed && (request.m > request.tiling.base_m || request.n > request.tiling.base_n))
    throw Unsupported{"IterateAll with enSequentialWrite over several tiles"};
  // The documents allow it here in every config, and it changes no result.
  if (request.has_outer_schedule &&
      !(core.is_cube() && output.place.is_global && request.k <= request.tiling.base_k))
    throw Unsupported{"ScheduleType::OUTER_PRODUCT, but for one baseK from a cube core to global memory"};
  if (is_triangular(request)) return compute_triangle(core, request, output);
  write_result(core, request, output,
               compute(core, request, {{0, request.m}, {0, request.n}, {0, request.k}}, nullptr));
}

void cube_work::share_request(const Call& call, MatmulRequest& request) {
  Core& core = enter(call);
  Core* const other = core.cube_partner->vector_partners.at(1 - core.place_in_block);
  if (other == nullptr) return;
  cube_state(core).arrivals.push_back({core.pipes.signal_to_cores(std::nullopt), request});
  std::deque<CubeState::Arrival>& theirs = cube_state(*other).arrivals;
  wait_until(
      [&] { return !theirs.empty(); },
      [] { return "both factors are shared, but the other vector core of its block makes no such call"; });
  core.pipes.wait_on_every_pipe(theirs.front().clock);
  if (core.place_in_block != 0) request = theirs.front().request;
  theirs.pop_front();
  if (!request.a.place.is_global || !request.b.place.is_global ||
      (request.has_bias && !request.bias.is_global))
    throw Unsupported{"a Matmul that shares both its factors, but for those in global memory"};
}

void cube_work::wait_for_matmul(const Call& call) {
  if (on_cube_core() || is_planted(call.name, Change::dropped)) return;
  Pipes& pipes = enter(call).pipes;
  pipes.wait_on_every_pipe(pipes.signal(kMatmulServer));
}

}  // namespace opvet::sim
