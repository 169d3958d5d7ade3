#include "chip/lanes/lanes.h"

#include <algorithm>

namespace opvet::sim {
namespace {

constexpr std::uint64_t kAllLanes = ~std::uint64_t{0};

std::vector<Range> enabled_in_a_repeat(const Extent& mask, std::int64_t per_repeat) {
  if (mask.form == Extent::Form::first_lanes) {
    return {{0, static_cast<std::int64_t>(std::min<std::uint64_t>(mask.low, per_repeat))}};
  }
  if (mask.low == kAllLanes && (mask.high == kAllLanes || per_repeat <= 64)) return {{0, per_repeat}};
  Lanes enabled;
  for (std::int64_t lane = 0; lane < std::min<std::int64_t>(per_repeat, 128); ++lane) {
    if ((((lane < 64 ? mask.low : mask.high) >> (lane % 64)) & 1) != 0) enabled.add({lane, lane + 1});
  }
  return enabled.runs;
}

bool is_contiguous(const Operand& operand, const Lanes& lanes) {
  return operand.repeat_stride == kContiguous ||
         (operand.block_stride == 1 &&
          operand.repeat_stride * kBlock == lanes.per_repeat * operand.tensor.element.bytes);
}

// Where the lanes lie, in their order, as bytes from the start of the tensor.
std::vector<Range> spans_of(const Operand& operand, const Lanes& lanes) {
  const std::int64_t width = operand.tensor.element.bytes;
  const std::int64_t repeat_bytes = lanes.per_repeat * width;
  const bool contiguous = is_contiguous(operand, lanes);
  Lanes spans;
  for (const Range run : lanes.runs) {
    const Range dense = {run.begin * width, run.end * width};
    if (contiguous) spans.add(dense);
    for (std::int64_t byte = dense.begin; !contiguous && byte < dense.end;) {
      const std::int64_t inside = byte % repeat_bytes;
      const std::int64_t block =
          byte / repeat_bytes * operand.repeat_stride + inside / kBlock * operand.block_stride;
      const std::int64_t begin = block * kBlock + inside % kBlock;
      const std::int64_t size = std::min(kBlock - inside % kBlock, dense.end - byte);
      spans.add({begin, begin + size});
      byte += size;
    }
  }
  return spans.runs;
}

std::vector<Range> addresses_of(const Operand& operand, const Lanes& lanes) {
  std::vector<Range> spans = spans_of(operand, lanes);
  for (Range& span : spans) span = {span.begin + operand.tensor.address, span.end + operand.tensor.address};
  return spans;
}

Range hull_of(const Operand& operand, const Lanes& lanes) {
  Range hull = {kEverything.end, 0};
  for (const Range span : addresses_of(operand, lanes)) {
    hull = {std::min(hull.begin, span.begin), std::max(hull.end, span.end)};
  }
  return hull;
}

bool touches(const IntervalMap<bool>& bytes, const std::vector<Range>& spans) {
  bool touched = false;
  for (const Range span : spans) bytes.each(span, [&](Range, bool) { touched = true; });
  return touched;
}

// Whether a repeat reads from `source` what an earlier one wrote to `to`.
bool feeds_back(Core& core, const Lanes& lanes, const Operand& to, const Operand& source) {
  if (source.is_scalar || source.tensor.buffer != to.tensor.buffer) return false;
  const bool same_start = source.tensor.address == to.tensor.address;
  if (same_start && is_contiguous(to, lanes) && is_contiguous(source, lanes) &&
      to.tensor.element.bytes <= source.tensor.element.bytes) {
    return false;
  }
  if (!hull_of(to, lanes).overlaps(hull_of(source, lanes))) return false;

  IntervalMap<bool> written;
  for (std::int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
    const Lanes part = lanes.in_repeat(repeat);
    const std::vector<Range> reads = addresses_of(source, part);
    const std::vector<Range> writes = addresses_of(to, part);
    if (touches(written, reads)) return true;
    for (const Range span : writes) written.assign(span, true);
    if (!same_start && reads != writes && touches(written, reads)) {
      core.reporter.report(Kind::warning, "{} has a source and a destination that partly overlap in {}",
                           core.local.buffer(to.tensor).name);
    }
  }
  return false;
}

}  // namespace

void Lanes::add(Range run) {
  if (run.empty()) return;
  count += run.size();
  if (!runs.empty() && runs.back().end == run.begin) {
    runs.back().end = run.end;
  } else {
    runs.push_back(run);
  }
}

Lanes Lanes::in_repeat(std::int64_t repeat) const {
  const Range wanted = {repeat * per_repeat, (repeat + 1) * per_repeat};
  Lanes part = {per_repeat};
  auto run =
      std::partition_point(runs.begin(), runs.end(), [&](Range early) { return early.end <= wanted.begin; });
  for (; run != runs.end() && run->begin < wanted.end; ++run) part.add(run->within(wanted));
  return part;
}

Lanes issue_vector(Core& core, const Extent& extent, std::int64_t width, std::int64_t most_repeats) {
  VectorState& state = core.vector;
  const bool is_count = extent.form == Extent::Form::count;
  if (!is_count && extent.form != Extent::Form::preset) state.mask = extent;
  Lanes lanes = {kRepeatBytes / width};
  if (is_count || state.mask_counts) {
    const auto count = static_cast<std::int64_t>(is_count ? extent.low : state.mask.low);
    if (count < 0 || count > 8 * core.local.size()) {
      core.reporter.stop(Kind::out_of_bounds, "{} is given a count of {}, which cannot fit in UB", count);
    }
    lanes.add({0, count});
  } else {
    core.reporter.require("repeatTime", extent.repeats, 0, most_repeats);
    const std::vector<Range> enabled = enabled_in_a_repeat(state.mask, lanes.per_repeat);
    for (std::int64_t first = 0; first < extent.repeats * lanes.per_repeat; first += lanes.per_repeat) {
      for (const Range run : enabled) lanes.add({first + run.begin, first + run.end});
    }
  }
  if (is_count && !core.is_950()) {
    state.mask = VectorState().mask;
    state.mask_counts = false;
  }
  if (lanes.count == 0 && core.is_950()) {
    core.reporter.report(Kind::warning, "{} has no lanes to work on, which Ascend950 may not skip");
  }
  core.pipes.issue(Pipe::vector, lanes.count * width);
  return lanes;
}

Lanes issue_copy(Core& core, const Extent& extent, std::int64_t width) {
  Lanes one = issue_vector(core, extent, width);
  if (extent.form == Extent::Form::count || !core.vector.mask_counts || one.count == 0) return one;
  core.reporter.require("repeatTime", extent.repeats, 0, kMostRepeats);
  if (extent.repeats * one.count * width > core.local.size()) {
    core.reporter.stop(Kind::out_of_bounds, "{} is given {} repeats of a count of {}, which cannot fit in UB",
                       extent.repeats, one.count);
  }
  Lanes all = {round_up(one.count * width, kBlock) / width};
  for (std::int64_t first = 0; first < extent.repeats * all.per_repeat; first += all.per_repeat)
    all.add({first, first + one.count});
  return all;
}

void require_on_910b(Core& core, Type type, std::initializer_list<Type> listed) {
  if (core.is_950() || std::find(listed.begin(), listed.end(), type) != listed.end()) return;
  core.reporter.report(Kind::warning, "{} is not documented for {} on Ascend910B", name(type));
}

void require_number(Core& core, Type type) {
  if (type > Type::hifloat8)
    throw Unsupported{describe(core.reporter.call()) + " on a type that is not a real number"};
}

Values load(Core& core, const Operand& operand, const Lanes& lanes) {
  Values values(operand.tensor.element, lanes.count);
  if (operand.is_scalar && operand.tensor.buffer != kNoBuffer) {
    const std::int64_t width = operand.tensor.element.bytes;
    const Bytes first = core.local.access(operand.tensor, 0, width, Access::read);
    for (std::int64_t lane = 0; lane < lanes.count; ++lane) values.at(lane).copy_from(first, width);
    return values;
  }
  if (operand.is_scalar) {
    values.bytes().fill(&operand.scalar, operand.tensor.element.bytes, values.size());
    return values;
  }
  core.local.require_aligned(operand.tensor);
  Bytes next = values.bytes();
  for (const Range span : spans_of(operand, lanes)) {
    next.copy_from(core.local.access(operand.tensor, span.begin, span.size(), Access::read), span.size());
    next = next + span.size();
  }
  return values;
}

void store(Core& core, const Operand& operand, const Lanes& lanes, const Values& values) {
  core.local.require_aligned(operand.tensor);
  if (operand.block_stride == 0 && lanes.in_repeat(0).count * operand.tensor.element.bytes > kBlock) {
    core.reporter.report(Kind::status, "{} is given dstBlkStride 0, so its blocks overwrite each other");
  }
  Bytes next = values.bytes();
  for (const Range span : spans_of(operand, lanes)) {
    core.local.access(operand.tensor, span.begin, span.size(), Access::write).copy_from(next, span.size());
    next = next + span.size();
  }
}

void clobber(Core& core, const Local& scratch, std::int64_t bytes) {
  core.local.require_aligned(scratch);
  core.local.access(scratch, 0, bytes, Access::write).make_undefined(bytes);
}

void transform(Core& core, const Lanes& lanes, const Operand& to, const std::vector<const Operand*>& sources,
               const Computation& computation, const Operand* accumulator) {
  if (lanes.count == 0) return;
  bool repeat_by_repeat = false;
  for (const Operand* source : sources) {
    if (!feeds_back(core, lanes, to, *source)) continue;
    repeat_by_repeat = true;
    if (source == accumulator) continue;
    core.reporter.report(Kind::race,
                         "{} reads from {} what an earlier repeat of the same call has overwritten",
                         core.local.buffer(to.tensor).name);
  }
  const auto run = [&](const Lanes& part) {
    std::vector<Values> values;
    values.reserve(sources.size());
    for (const Operand* source : sources) values.push_back(load(core, *source, part));
    store(core, to, part, computation(part, values));
  };
  if (!repeat_by_repeat) return run(lanes);
  for (std::int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) run(lanes.in_repeat(repeat));
}

void set_mask(std::uint64_t high, std::uint64_t low) {
  running_core->vector.mask = {Extent::Form::lane_bits, low, high};
}
void set_first_lanes(std::int64_t lanes) {
  running_core->vector.mask = {Extent::Form::first_lanes, static_cast<std::uint64_t>(lanes)};
}
void set_mask_counts(bool counts) { running_core->vector.mask_counts = counts; }
std::uint32_t lanes_of_counter_mask(std::uint32_t otherwise) {
  const VectorState& state = running_core->vector;
  return state.mask_counts ? static_cast<std::uint32_t>(state.mask.low) : otherwise;
}

}  // namespace opvet::sim
