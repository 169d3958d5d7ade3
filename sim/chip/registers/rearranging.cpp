// Register calls that move lanes to other places.

#include "chip/registers/operands.h"
#include "chip/registers/origins.h"

namespace opvet::sim {
namespace {

constexpr float kHalfRegister = kRegisterBytes / 2.0F;

// A result that is one half of its source at twice the width, or the reverse.
Placement widened_from(bool high) { return {high ? kHalfRegister : 0, 0.5F}; }
Placement narrowed_into(bool high) { return {high ? -2 * kHalfRegister : 0, 2}; }

}  // namespace

void broadcast_lane(bool last, const Predicate& mask, bool merges, const Vector& to, const Vector& from) {
  const Dense source(from);
  const Dense result(to.element, size_of(to));
  repeat_element(result.bytes(), source.at(last ? source.count() - 1 : 0), to.element.bytes, result.size());
  Origins origins = {};
  absorb(origins, from, last ? kRegisterBytes : stride_of(from));
  write_register(to, result, origins, LaneMask(&mask, stride_of(to)), merges);
}

void interleave_lanes(bool undoes, const Vector& first, const Vector& second, const Vector& a,
                      const Vector& b) {
  const std::array given = {&a, &b};
  const std::array<Dense, 2> sources = {Dense(a), Dense(b)};
  const std::array<Dense, 2> results = {Dense(a.element, size_of(a)), Dense(a.element, size_of(a))};
  std::array<Origins, 2> origins = {};
  const std::int64_t half = sources[0].count() / 2;
  for (int result = 0; result < 2; ++result) {
    for (int source = 0; source < 2; ++source) {
      if (undoes) {
        copy_elements(results[result].at(source * half), 1, sources[source].at(result), 2, a.element.bytes,
                      half);
      } else {
        copy_elements(results[result].at(source), 2, sources[source].at(result * half), 1, a.element.bytes,
                      half);
      }
      inherit(origins[result], *given[source], kRegisterBytes,
              undoes ? narrowed_into(source == 1) : widened_from(result == 1));
    }
  }
  write_register(first, results[0].bytes(), origins[0]);
  write_register(second, results[1].bytes(), origins[1]);
}

void pack_lanes(bool high, const Vector& to, const Vector& from) {
  const Dense source(from);
  const Dense result(to.element, kRegisterBytes);
  const bool fills = from.parts == 2;
  make_zero(result.bytes(), kRegisterBytes);
  copy_elements(result.bytes() + (high && !fills ? kRegisterBytes / 2 : 0), 1, source.bytes(), 2,
                from.element.bytes / 2, source.count());
  Origins origins = {};
  inherit(origins, from, kRegisterBytes, fills ? Placement() : narrowed_into(high));
  write_register(to, result.bytes(), origins);
}

void unpack_lanes(bool high, const Vector& to, const Vector& from) {
  const Dense source(from);
  const Dense result(to.element, size_of(to));
  const bool takes_all = to.parts == 2;
  const std::int64_t width = from.element.bytes;
  make_zero(result.bytes(), result.size());
  copy_elements(result.bytes(), 2, source.bytes() + (high && !takes_all ? kRegisterBytes / 2 : 0), 1, width,
                result.count());
  for (std::int64_t lane = 0; is_signed_integer(from.element.type) && lane < result.count(); ++lane) {
    for (std::uint8_t* low : {result.at(lane).data, result.at(lane).undefined}) {
      if (low[width - 1] >= 0x80) std::memset(low + width, kAllBits, width);
    }
  }
  Origins origins = {};
  inherit(origins, from, kRegisterBytes, takes_all ? Placement() : widened_from(high));
  write_register(to, result.bytes(), origins);
}

void permute_lanes(const Vector& to, const Vector& from, const Vector& indices) {
  const Dense source(from);
  const Dense places(indices);
  const Dense result(to.element, size_of(to));
  std::array<std::uint64_t, kChunk> numbers = {};
  places.as(unsigned_element(indices.element.bytes)).get(0, places.count(), numbers.data());
  for (std::int64_t lane = 0; lane < result.count(); ++lane) {
    result.at(lane).copy_from(source.at(static_cast<std::int64_t>(numbers[lane]) & (source.count() - 1)),
                              to.element.bytes);
  }
  if (places.count() >= result.count()) result.inherit_undefined(places);
  Origins origins = {};
  absorb(origins, from);
  inherit(origins, indices);
  write_register(to, result.bytes(), origins);
}

void squeeze_lanes(const char* name, bool counts, const Predicate& mask, const Vector& to,
                   const Vector& from) {
  const LaneMask lanes(&mask, stride_of(from));
  const Dense source(from);
  const Dense result(to.element, size_of(to));
  make_zero(result.bytes(), result.size());
  std::int64_t kept = 0;
  for (std::int64_t lane = 0; lane < source.count(); ++lane) {
    if (lanes.is_unsure(lane)) {
      result.at(kept).make_undefined(result.size() - kept * to.element.bytes);
      if (counts)
        enter_within(name).reporter.report(Kind::uninitialized,
                                           "{} counts lanes by a mask that is undefined in lane {}", lane);
      break;
    }
    if (lanes.has(lane)) result.at(kept++).copy_from(source.at(lane), to.element.bytes);
  }
  if (counts) running_core->vector.squeezed_bytes = kept * to.element.bytes;
  Origins origins = {};
  absorb(origins, from, lanes.extent());
  write_register(to, result.bytes(), origins);
}

}  // namespace opvet::sim
