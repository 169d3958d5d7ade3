// Pad, UnPad and TransData.

#include "chip/library/library_call.h"
#include "chip/library/volume.h"

namespace opvet::sim {

void pad_rows(const Call& call, Scratch scratch, Rows rows, std::int64_t valid, std::int64_t left,
              std::int64_t right, const Operand& value, const Local& to, const Local& from) {
  if (on_cube_core()) return;
  LibraryCall library(call, scratch, rows, to);
  if (library.is_empty()) return;
  const std::int64_t width = to.element.bytes;
  const std::int64_t padded = round_up(rows.length * width, kBlock) / width;
  const bool is_ragged = padded != rows.length;
  Reporter& reporter = library.core().reporter;
  if (valid > rows.length || left + valid + right > padded || (!is_ragged && left != 0)) {
    reporter.stop(Kind::status, "{} cannot put {} and {} elements around {} in a row of {}", left, right,
                  valid, rows.length);
  }
  // The two chips differ there, and the documents do not say what happens.
  if (is_ragged ? valid != rows.length || left + valid + right != padded : (padded - valid) * width > kBlock)
    unsupported_form(call, "padding that does not just fill the last block of a row");
  const Values source = library.read({from}, rows);
  const Values filler = library.read(value, one_row(padded));
  const Values result(to.element, rows.count * padded);
  for (std::int64_t row = 0; row < rows.count; ++row) {
    result.at(row * padded).copy_from(filler.bytes(), left * width);
    result.at(row * padded + left).copy_from(source.at(row * rows.length), rows.length * width);
    result.at(row * padded + left + valid).copy_from(filler.bytes(), right * width);
  }
  if (is_ragged) library.use_scratch_on_910b(kLeastPadScratch, kLeastPadScratch);
  library.write(to, one_row(result.count()), result);
}

void unpad_rows(const Call& call, Rows rows, const Local& to, const Local& from) {
  if (on_cube_core()) return;
  LibraryCall library(call, {}, rows, to);
  if (library.is_empty()) return;
  library.require_whole_blocks("srcWidth", rows.stride, to.element);
  library.write(to, one_row(rows.count * rows.length), library.read({from}, rows));
}

void change_format(const Call& call, Scratch scratch, bool to_blocks, const std::int64_t* plain,
                   const std::int64_t* blocked, int blocked_rank, const Local& to, const Local& from) {
  if (on_cube_core()) return;
  Core& core = enter(call);
  // No product of the dims can then overflow.
  std::int64_t count = 1;
  for (const std::int64_t dim : std::span(plain, 5)) {
    if (dim < 1 || dim > core.local.size() / count)
      core.reporter.stop(Kind::status, "{} is given a shape that is empty, or larger than UB");
    count *= dim;
  }
  const Volume shape = {plain[0], plain[1], plain[2], plain[3], plain[4], blocked_rank == 7};
  if (!shape.has_blocked_shape({blocked, blocked + blocked_rank}))
    core.reporter.stop(Kind::status, "{} is given two shapes that do not agree");
  const Rows planes = one_row(shape.n * shape.c * shape.d * shape.padded_plane());
  const Rows blocks = one_row(shape.blocked_count());
  LibraryCall library(call, scratch, blocks, to);
  library.warn_if_in_place(to, {from});
  const Values source = library.read({from}, to_blocks ? planes : blocks);
  const Values result(to.element, (to_blocks ? blocks : planes).length);
  // Added channels hold zeros, and the end of a plane nothing valid.
  std::memset(result.bytes().data, 0, result.size());
  to_blocks ? result.mark_all_defined() : result.bytes().make_undefined(result.size());
  for (std::int64_t plane = 0; plane < shape.n * shape.c * shape.d; ++plane) {
    const std::int64_t image = plane / shape.d / shape.c;
    const std::int64_t channel = plane / shape.d % shape.c;
    const std::int64_t slab = plane % shape.d * shape.c1() + channel / Volume::kSide;
    for (std::int64_t point = 0; point < shape.plane(); ++point) {
      const std::int64_t in_image = slab * shape.plane() + point;
      const std::int64_t block = shape.has_fractals ? in_image * shape.padded_n() + image
                                                    : image * shape.d * shape.c1() * shape.plane() + in_image;
      const std::int64_t in_blocks = block * Volume::kSide + channel % Volume::kSide;
      const std::int64_t in_planes = plane * shape.padded_plane() + point;
      result.at(to_blocks ? in_blocks : in_planes)
          .copy_from(source.at(to_blocks ? in_planes : in_blocks), to.element.bytes);
    }
  }
  const std::int64_t needed = shape.scratch_bytes(to_blocks);
  library.use_scratch(needed, needed, needed);
  library.write(to, to_blocks ? blocks : planes, result);
}

}  // namespace opvet::sim
