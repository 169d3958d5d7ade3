#include "chip/registers/origins.h"

#include <algorithm>
#include <span>

#include "chip/registers/function.h"

namespace opvet::sim {
namespace {

std::span<const Register> registers_of(const Vector& vector) {
  return {vector.registers, vector.registers != nullptr ? vector.parts : 0U};
}

std::span<const Origins::Trace> traces_of(const Register& one) {
  return {one.origins.traces, one.origins.count};
}

float reach_of(const Origins::Trace& trace, int extent) {
  return std::min(trace.limit, trace.offset + static_cast<float>(extent) * trace.scale);
}

void add_trace(Origins& origins, const Origins::Trace& added) {
  for (Origins::Trace& known : std::span(origins.traces, origins.count)) {
    if (known.load != added.load || known.offset != added.offset || known.scale != added.scale) continue;
    known.limit = std::max(known.limit, added.limit);
    return;
  }
  if (origins.count < Origins::kMostTraces) {
    origins.traces[origins.count++] = added;
    return;
  }
  Origins::Trace& oldest = *std::ranges::min_element(origins.traces, {}, &Origins::Trace::load);
  use_load(oldest.load, oldest.limit);
  oldest = added;
}

}  // namespace

void inherit(Origins& result, const Vector& source, int extent, Placement placement) {
  if (extent == 0) return;
  for (const Register& one : registers_of(source)) {
    result.newest_load = std::max(result.newest_load, one.origins.newest_load);
    for (const Origins::Trace& trace : traces_of(one)) {
      add_trace(result, {trace.load, trace.offset + placement.offset * trace.scale,
                         trace.scale * placement.scale, reach_of(trace, extent)});
    }
  }
}

void consume(const Vector& source, int extent) {
  if (extent == 0) return;
  for (const Register& one : registers_of(source)) {
    for (const Origins::Trace& trace : traces_of(one)) use_load(trace.load, reach_of(trace, extent));
  }
}

void absorb(Origins& result, const Vector& source, int extent) {
  consume(source, extent);
  for (const Register& one : registers_of(source))
    result.newest_load = std::max(result.newest_load, one.origins.newest_load);
}

}  // namespace opvet::sim
