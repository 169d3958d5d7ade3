#include "chip/library/library_call.h"

#include <algorithm>

#include "chip/calls/dense.h"

namespace opvet::sim {
namespace {

// Large enough to be refused, without overflowing.
std::int64_t size_of(Rows rows) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 31;
  return std::clamp(rows.count, -kHuge, kHuge) *
         std::clamp(std::max(rows.length, rows.stride), -kHuge, kHuge);
}

}  // namespace

void unsupported_form(const Call& call, const char* form) {
  throw Unsupported{describe(enter(call).reporter.call()) + " with " + form};
}

LibraryCall::LibraryCall(const Call& call, Scratch scratch, std::int64_t elements, std::int64_t width)
    : core_(enter(call)),
      scratch_(scratch),
      is_empty_(
          issue_vector(core_, {Extent::Form::count, static_cast<std::uint64_t>(elements)}, width).count ==
          0) {}

LibraryCall::LibraryCall(const Call& call, Scratch scratch, Rows rows, const Local& tensor)
    : LibraryCall(call, scratch, rows.length == 0 ? 0 : size_of(rows), tensor.element.bytes) {
  if (rows.length < 0 || rows.length > rows.stride) {
    core_.reporter.stop(Kind::status, "{} is given rows of {} elements that start {} apart", rows.length,
                        rows.stride);
  }
}

template <typename Visit>
void LibraryCall::each_row(const Local& tensor, Rows rows, Aligned aligned, Access access, Visit visit) {
  const std::int64_t width = tensor.element.bytes;
  if (rows.length == rows.stride) rows = one_row(rows.count * rows.length);
  if (rows.length == 0) return;
  core_.local.require_aligned(tensor, aligned == Aligned::to_block ? kBlock : width);
  const std::int64_t size = rows.length * width;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    visit(core_.local.access(tensor, row * rows.stride * width, size, access), row * size, size);
  }
}

Values LibraryCall::read(const Operand& from, Rows rows, Aligned aligned) {
  const Local& tensor = from.tensor;
  const std::int64_t count = rows.count * rows.length;
  if (from.is_scalar) return load(core_, from, first_lanes(count));
  Values values(tensor.element, count);
  each_row(tensor, rows, aligned, Access::read, [&](Bytes row, std::int64_t place, std::int64_t size) {
    (values.bytes() + place).copy_from(row, size);
  });
  const std::int64_t reach = ((rows.count - 1) * rows.stride + rows.length) * tensor.element.bytes;
  sources_.push_back({tensor.address, tensor.address + reach});
  return values;
}

void LibraryCall::write(const Local& to, Rows rows, const Values& values, Aligned aligned) {
  each_row(to, rows, aligned, Access::write, [&](Bytes row, std::int64_t place, std::int64_t size) {
    row.copy_from(values.bytes() + place, size);
  });
}

void LibraryCall::use_scratch(std::int64_t least, std::int64_t essential, std::int64_t used) {
  if (least == 0) return;
  if (scratch_.lent == nullptr) return core_.local.require_unallocated(least, Kind::warning);
  const Local& lent = *scratch_.lent;
  const std::string& buffer = core_.local.buffer(lent).name;
  if (lent.bytes < essential) {
    core_.reporter.report(Kind::out_of_bounds, "{} needs {} bytes of scratch, but is lent {} of {}", least,
                          lent.bytes, buffer);
  } else if (lent.bytes < least) {
    core_.reporter.report(Kind::warning,
                          "{} is lent {} bytes of scratch, but its tiling function asks for {}", lent.bytes,
                          least);
  }
  used = std::min(used, lent.bytes);
  if (used <= 0) return;
  const Range spoilt = {lent.address, lent.address + used};
  if (std::ranges::any_of(sources_, [&](Range source) { return source.overlaps(spoilt); })) {
    core_.reporter.report(Kind::warning, "{} may not work with its scratch over a source, in {}", buffer);
  }
  clobber(core_, lent, used);
}

void LibraryCall::use_scratch_on_910b(std::int64_t least, std::int64_t used) {
  if (!core_.is_950()) use_scratch(least, std::min(least, kBlock), used);
}

void LibraryCall::spoil_source(const Local& source, Rows rows) {
  if (!scratch_.may_spoil_source) return;
  each_row(source, rows, Aligned::to_element, Access::write,
           [](Bytes row, std::int64_t /*place*/, std::int64_t size) { row.make_undefined(size); });
}

void LibraryCall::warn_if_in_place(const Local& to, const Operand& from) {
  if (from.is_scalar || to.address != from.tensor.address) return;
  core_.reporter.report(Kind::warning, "{} may not work in place, as it is asked to in {}",
                        core_.local.buffer(to).name);
}

void LibraryCall::require_whole_blocks(const char* parameter, std::int64_t elements, Element element) {
  if (elements * element.bytes % kBlock == 0) return;
  core_.reporter.report(Kind::misaligned, "{} is given {} {}, and {} bytes are not a multiple of 32",
                        parameter, elements, elements * element.bytes);
}

}  // namespace opvet::sim
