// Mmad and Fixpipe: into L0C, and out of it.

#include <optional>

#include "chip/cube/arithmetic.h"
#include "chip/cube/sparse.h"
#include "chip/cube/state.h"
#include "chip/mutation/planting.h"

namespace opvet::sim {
namespace {

constexpr std::int64_t kLargestSide = 4095;
constexpr std::int64_t kMostResultRows = 65535;
constexpr std::int64_t kSumRowBytes = kFractalRows * 4;
// From this many fractals on, the hardware orders an Mmad before the next.
constexpr std::int64_t kFractalsThatNeedNoBarrier = 10;

bool uses_unit_flag(Core& core, std::int64_t unit_flag) {
  if (unit_flag != 0) core.reporter.require("unitFlag", unit_flag, 2, 3);
  return unit_flag != 0;
}

Matrix left_factor(Core& core, const Local& a, const Multiplication& how, std::int64_t blocks) {
  const std::int64_t columns = blocks * kBlock / a.element.bytes;
  if (how.m == 1 && how.may_be_vector)
    return gather_matrix(core, place_of(a), Layout::of_rows(0, 0), 1, columns);
  const std::int64_t bands = ceil_div(how.m, kFractalRows);
  const std::int64_t band_stride =
      how.is_sparse || (how.pads_k_to_16 && a.element.bytes == 4) ? round_up(blocks, 2) : blocks;
  const Layout layout =
      core.is_950() ? Layout::of_fractals(0, 1, bands) : Layout::of_fractals(0, band_stride, 1);
  return gather_matrix(core, place_of(a), layout, bands * kFractalRows, columns);
}

// By columns.
Matrix right_factor(Core& core, const Local& b, const Multiplication& how, std::int64_t blocks) {
  const std::int64_t columns = round_up(how.n, kFractalRows);
  const std::int64_t kept = how.is_sparse ? ceil_div(blocks, 2) : blocks;
  Matrix factor = unpacked(gather_matrix(core, place_of(b), Layout::of_fractals(0, 1, columns / kFractalRows),
                                         columns, kept * kBlock / b.element.bytes));
  if (!how.is_sparse) return factor;
  return with_zeros(factor, gather_matrix(core, indices_of(b),
                                          Layout::of_strips(0, kIndexRowBytes, columns * kIndexRowBytes),
                                          columns, kept * kIndexRowBytes));
}

std::optional<Scales> scales_of_factors(Core& core, const Local& a, const Local& b,
                                        const Multiplication& how) {
  if (!how.has_scales) return std::nullopt;
  if (how.m == 1 && how.may_be_vector)
    throw Unsupported{"a product of one row with scales, in the vector form"};
  if (how.k % kNumbersOfAPair != 0)
    core.reporter.stop(Kind::status, "{} is given k {}, which must be a multiple of 64 with scales", how.k);
  const std::int64_t pairs = how.k / kNumbersOfAPair;
  const auto gather = [&](const Local& factor, std::int64_t side) {
    require_operand(core, factor, factor.space,
                    is_packed(factor.element.type) ? kFractalBytes : 2 * kFractalBytes);
    return gather_matrix(core, scales_of(factor), Layout::of_scales(0, pairs), round_up(side, kFractalRows),
                         2 * pairs);
  };
  return Scales{gather(a, how.m), gather(b, how.n)};
}

std::optional<Matrix> start_of_sums(Core& core, const Local& to, const Local* bias, const Multiplication& how,
                                    const Layout& layout, std::int64_t rows, std::int64_t columns) {
  if (how.starts_at_zero) return std::nullopt;
  if (bias != nullptr ? bias->space == Space::l0c : !how.starts_at_bias)
    return gather_matrix(core, place_of(to), layout, rows, columns);
  Local table = bias != nullptr ? *bias : Local{.buffer = kAnyBuffer, .space = Space::bias};
  table.element = to.element;
  require_operand(core, table, Space::bias, kSumRowBytes);
  return gather_matrix(core, place_of(table), Layout::of_rows(0, 0), 1, columns);
}

void store_result(Core& core, const Place& to, std::int64_t start, const ResultCopy& how,
                  const Matrix& result, Core* holder) {
  const std::int64_t width = result.element().bytes;
  if (how.layout != ResultCopy::Layout::fractals) {
    const Layout rows = Layout::of_rows(start, how.destination_stride);
    return how.layout == ResultCopy::Layout::rows
               ? scatter_matrix(core, to, rows, result, holder)
               : scatter_matrix(core, to, rows, transposed(result), holder);
  }
  // Bytes are merged into pieces of 32, but for an odd 16 at the end.
  const std::int64_t piece = how.splits_channels || width == 1 ? kBlock : kFractalRows * width;
  const std::int64_t whole = result.row_bytes() / piece * piece / width;
  scatter_matrix(core, to, Layout::of_strips(start, piece, how.destination_stride),
                 part_of(result, 0, 0, result.rows, whole), holder);
  if (whole == result.columns) return;
  const Matrix rest = part_of(result, 0, whole, result.rows, result.columns - whole);
  scatter_matrix(core, to,
                 Layout::of_rows(start + whole * width / piece * how.destination_stride, rest.row_bytes()),
                 rest, holder);
}

Core* vector_partner(Core& core, std::int64_t place) {
  Core* const partner = core.vector_partners.at(place);
  if (partner == nullptr)
    core.reporter.stop(Kind::status, "{} writes to the UB of vector core {} of a block that lacks it", place);
  return partner;
}

void deliver(Core& core, const Place& to, std::int64_t start, const ResultCopy& how, const Matrix& result) {
  if (to.is_global || to.local.space == Space::l1) return store_result(core, to, start, how, result, nullptr);
  if (how.halving == 0)
    return store_result(core, to, start, how, result, vector_partner(core, how.vector_core));
  const bool by_rows = how.halving == 1;
  if ((by_rows ? result.rows : result.columns) % 2 != 0)
    core.reporter.stop(Kind::status, "{} is to halve {} by {} between two cores", result.rows,
                       result.columns);
  const std::int64_t rows = by_rows ? result.rows / 2 : result.rows;
  const std::int64_t columns = by_rows ? result.columns : result.columns / 2;
  for (std::int64_t half = 0; half < 2; ++half) {
    store_result(core, to, start, how,
                 part_of(result, by_rows ? half * rows : 0, by_rows ? 0 : half * columns, rows, columns),
                 vector_partner(core, half));
  }
}

void check_result_copy(Core& core, const Place& to, const Local& from, const ResultCopy& how) {
  core.reporter.require("nSize", how.columns, 0, kLargestSide);
  core.reporter.require("mSize", how.rows, 0, kMostResultRows);
  core.reporter.require("dualDstCtl", how.halving, 0, 2);
  require_operand(core, from, Space::l0c, kSumRowBytes);
  if (how.rows * how.columns * from.element.bytes > core.memory(Space::l0c).size())
    core.reporter.stop(Kind::out_of_bounds, "{} is given {} by {} sums, which are more than L0C holds",
                       how.rows, how.columns);
  if (!to.is_global)
    require_operand(core, to.local, core.is_950() && to.local.space == Space::ub ? Space::ub : Space::l1,
                    kBlock);
  if (how.layout == ResultCopy::Layout::columns && !core.is_950())
    core.reporter.stop(Kind::status, "{} cannot write by columns on Ascend910B");
}

}  // namespace

void pass_unit_flags(Core& core, Range bytes, bool fills, std::int64_t unit_flag) {
  bytes = {bytes.begin / kFractalBytes * kFractalBytes, round_up(bytes.end, kFractalBytes)};
  IntervalMap<CubeState::UnitFlag>& flags = cube_state(core).unit_flags;
  const Pipe pipe = core.pipes.current();
  std::int64_t full = 0;
  flags.each(bytes, [&](Range part, const CubeState::UnitFlag& flag) {
    if (flag.is_full && fills) {
      core.reporter.stop(
          Kind::timeout,
          "{} never ends: {} has marked {} of L0C full, and no copy with unitFlag 3 has emptied them",
          describe(flag.set_by), describe(part));
    }
    if (flag.is_full) full += part.size();
    core.pipes.wait(pipe, *flag.clock);
  });
  if (!fills && full != bytes.size()) {
    core.reporter.stop(Kind::timeout,
                       "{} never ends: no Mmad with unitFlag 3 has marked all of {} of L0C full",
                       describe(bytes));
  }
  if (unit_flag == 3)
    flags.assign(bytes, {fills, core.reporter.call(), std::make_shared<Clock>(core.pipes.signal(pipe))});
}

void set_hf32(bool is_on) { cube_state(*running_core).is_hf32 = is_on; }
void set_hf32_ties(bool go_away) { cube_state(*running_core).hf32_ties_go_away = go_away; }
ResultRegisters result_registers() { return cube_state(*running_core).result_registers; }
void set_result_registers(const ResultRegisters& registers) {
  cube_state(*running_core).result_registers = registers;
}
QuantMode_t implied_quant_mode(const Call& call, Type sums, Type to, bool has_word, bool has_words) {
  return mode_between(enter(call), sums, to, has_word, has_words);
}
void clear_unit_flags() { cube_state(*running_core).unit_flags = {}; }

void cube_work::multiply(const Call& call, const Local& to, const Local& a, const Local& b, const Local* bias,
                         const Multiplication& how) {
  if (!works_on(Space::l0c) || is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  core.reporter.require("m", how.m, 0, kLargestSide);
  core.reporter.require("n", how.n, 0, kLargestSide);
  core.reporter.require("k", how.k, 0, kLargestSide);
  if (how.m == 0 || how.n == 0 || how.k == 0) return;
  require_operand(core, to, Space::l0c, kFractalRows * kSumRowBytes);
  require_operand(core, a, Space::l0a, kFractalBytes);
  require_operand(core, b, Space::l0b, kFractalBytes);
  const Element sums = sum_element(core, a.element.type, b.element.type, how.has_scales);
  if (to.element.type != sums.type)
    core.reporter.stop(Kind::status, "{} makes sums of {}, not of {}", name(sums.type),
                       name(to.element.type));

  // The device computes whole fractals, and leaves out only what lies past k.
  const std::int64_t rows = round_up(how.m, kFractalRows);
  const std::int64_t columns = round_up(how.n, kFractalRows);
  const std::int64_t blocks =
      ceil_div(is_packed(a.element.type) ? ceil_div(how.k, 2) : how.k * a.element.bytes, kBlock);
  core.pipes.issue(Pipe::matrix, rows * columns * sums.bytes);
  if (uses_unit_flag(core, how.unit_flag))
    pass_unit_flags(core, {to.address, to.address + rows * columns * sums.bytes}, true, how.unit_flag);
  const Matrix left = unpacked(left_factor(core, a, how, blocks));
  const Matrix right = transposed(right_factor(core, b, how, blocks));
  const Layout layout = Layout::of_strips(0, kSumRowBytes, rows * kSumRowBytes);
  const std::optional<Matrix> start = start_of_sums(core, to, bias, how, layout, left.rows, columns);
  const CubeState& state = cube_state(core);
  const Hf32 hf32 = !state.is_hf32            ? Hf32::off
                    : state.hf32_ties_go_away ? Hf32::ties_away
                                              : Hf32::ties_to_even;
  const Matrix result = product_of(sums, left, right, how.k, start ? &*start : nullptr, hf32,
                                   scales_of_factors(core, a, b, how));
  scatter_matrix(core, place_of(to), layout, result);
  if (rows * columns >= kFractalsThatNeedNoBarrier * kFractalRows * kFractalRows)
    core.pipes.barrier(Pipe::matrix);
}

void cube_work::copy_result(const Call& call, const Place& to, const Local& from, const Local* words,
                            const ResultCopy& how) {
  if (!works_on(Space::l0c) || is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  if (how.rows == 0 || how.columns == 0 || how.matrices == 0) return;
  check_result_copy(core, to, from, how);
  const Element element = element_of(to);
  const bool is_padded = how.layout == ResultCopy::Layout::fractals;
  const std::int64_t columns =
      is_padded ? round_up(how.columns, how.splits_channels ? 8 : kFractalRows) : how.columns;
  core.pipes.issue(Pipe::fixpipe, how.matrices * how.rows * columns * element.bytes);

  std::optional<Matrix> scales;
  if (scales_each_column(how.finishing.mode)) {
    const Local& source = words != nullptr ? *words : cube_state(core).result_registers.words;
    if (source.element.type == Type::other)
      core.reporter.stop(Kind::status, "{} has a quantPre that needs a tensor of scales");
    scales = gather_matrix(core, place_of(source), Layout::of_rows(0, 0), 1, columns);
  }
  for (std::int64_t at = 0; at < how.matrices; ++at) {
    const std::int64_t row_stride = how.source_row_stride * kSumRowBytes;
    const Layout source = {at * how.source_matrix_stride * kSumRowBytes, kSumRowBytes,
                           how.source_stride * kSumRowBytes, row_stride, kFractalRows * row_stride};
    const std::int64_t strips = ceil_div(columns, kFractalRows);
    for (std::int64_t strip = 0; strip < strips && uses_unit_flag(core, how.unit_flag); ++strip) {
      const std::int64_t begin = from.address + source.start + strip * source.piece_stride;
      pass_unit_flags(core, {begin, begin + round_up(how.rows, kFractalRows) * kSumRowBytes}, false,
                      how.unit_flag);
    }
    const Matrix sums = part_of(gather_matrix(core, place_of(from), source, how.rows, strips * kFractalRows),
                                0, 0, how.rows, columns);
    deliver(core, to, at * how.destination_matrix_stride * element.bytes, how,
            finished(core, sums, element, how.finishing, scales ? &*scales : nullptr));
  }
}

}  // namespace opvet::sim
