#include "chip/cube/matmul_tiling.h"

#include <algorithm>
#include <set>

#include "chip/cube/state.h"

namespace opvet::sim {
namespace {

std::int64_t tile_bytes(const MatmulRequest::Factor& factor, std::int64_t side, std::int64_t base_k) {
  return bytes_of_numbers(element_of(factor.place), side * base_k);
}

std::int64_t kept_k(const MatmulRequest& request) {
  return request.tiling.base_k / (request.is_sparse ? 2 : 1);
}

std::int64_t l0c_bytes(const MatmulRequest::Tiling& tiling) {
  return 4 * tiling.base_m * tiling.base_n * std::max<std::int64_t>(1, tiling.buffers_c);
}

// A factor that the kernel keeps in L1 is used where it is.
std::int64_t l1_bytes(const MatmulRequest& request) {
  const MatmulRequest::Tiling& tiling = request.tiling;
  const auto bytes = [&](const MatmulRequest::Factor& factor, std::int64_t side, std::int64_t depth) {
    const bool is_kept = !factor.place.is_global && factor.place.local.space == Space::l1;
    return is_kept ? 0 : tile_bytes(factor, side, tiling.base_k) * std::max<std::int64_t>(0, depth);
  };
  return bytes(request.a, tiling.base_m, tiling.depth_a) + bytes(request.b, tiling.base_n, tiling.depth_b);
}

void require_room(Core& core, const char* tiles, std::int64_t bytes, Space space) {
  const std::int64_t size = core.memory(space).size();
  if (bytes <= size) return;
  core.reporter.report(Kind::out_of_bounds, "{} has a tiling whose {} take {} bytes, but {} has {}", tiles,
                       bytes, name(space), size);
}

// Matmul allocates from the TPipe, so its tiles lie beside the buffers of that, and over any at a fixed
// address.
void require_room_beside_buffers(Core& core, Space space, std::int64_t bytes) {
  LocalMemory& memory = core.memory(space);
  const Range rest = memory.unallocated();
  if (bytes > rest.size() && bytes <= memory.size()) {
    core.reporter.report(
        Kind::out_of_bounds,
        "{} needs {} bytes of {} for its tiles, but the kernel's own buffers take {} of {}: give "
        "what is left to the tiling's SetBufferSpace",
        bytes, name(space), memory.allocated(), memory.size());
  }
}

// An operator that reads all of its inputs, and has more than two factors, has not forgotten its bias.
bool may_add_its_own_bias(Machine& machine) {
  std::set<const void*> inputs;
  for (const Argument& argument : machine.request.arguments) {
    for (const GlobalBuffer& buffer : argument.buffers) {
      if (buffer.role == Role::input && buffer.bytes > 0) inputs.insert(buffer.data);
    }
  }
  for (std::int32_t id = 0; const GlobalMemory::Buffer* const buffer = machine.memory.find(id); ++id) {
    if (!buffer->is_read && inputs.contains(buffer->given.data)) return false;
  }
  return inputs.size() > 2;
}

}  // namespace

void check_tiling(Core& core, const MatmulRequest& request) {
  const MatmulRequest::Tiling& tiling = request.tiling;
  core.reporter.require("a tiling with baseM", tiling.base_m, 1, UINT16_MAX);
  core.reporter.require("a tiling with baseN", tiling.base_n, 1, UINT16_MAX);
  core.reporter.require("a tiling with baseK", tiling.base_k, 1, UINT16_MAX);
  if (tiling.base_m % kFractalRows != 0 || tiling.base_n % kFractalRows != 0) {
    core.reporter.report(Kind::status,
                         "{} has a tiling with baseM {} and baseN {}, which must be multiples of 16",
                         tiling.base_m, tiling.base_n);
  }
  if (request.policy == MatmulPolicy::with_scales && tiling.base_k % kNumbersOfAPair != 0) {
    core.reporter.report(Kind::status,
                         "{} has a tiling with baseK {}, which must be a multiple of 64 with scales",
                         tiling.base_k);
  }
  if (request.policy == MatmulPolicy::three_by_three && request.k > 3 * tiling.base_k) {
    core.reporter.report(
        Kind::status, "{} has a k of {} and a baseK of {}, but NBuffer33MatmulPolicy takes 3 steps at most",
        request.k, tiling.base_k);
  }
  require_room(
      core, "dbL0A tiles of baseM by baseK",
      tile_bytes(request.a, tiling.base_m, tiling.base_k) * std::max<std::int64_t>(1, tiling.buffers_a),
      Space::l0a);
  require_room(
      core, "dbL0B tiles of baseK by baseN",
      tile_bytes(request.b, tiling.base_n, kept_k(request)) * std::max<std::int64_t>(1, tiling.buffers_b),
      Space::l0b);
  require_room(core, "dbL0C tiles of baseM by baseN", l0c_bytes(tiling), Space::l0c);
  require_room(core, "depthA1 and depthB1 tiles", l1_bytes(request), Space::l1);
}

// Types of one width have the same tilings. Those of the result and the bias do not shape its tiles.
void check_width(Core& core, const MatmulRequest& request, TilingStamp::Operand operand, Element element) {
  constexpr const char* kSetters[] = {"SetAType", "SetBType", "SetCType", "SetBiasType"};
  const std::int64_t stated = request.tiling.stamp.bits(operand);
  if (stated == 0 || stated == bytes_of_numbers(element, 8)) return;
  const bool is_factor = operand == TilingStamp::a || operand == TilingStamp::b;
  core.reporter.report(is_factor ? Kind::status : Kind::warning,
                       is_factor
                           ? "{} has a factor of {}, but the host gave its tiling's {} a type of {} bits"
                           : "{} has an operand of {}, but the host gave its tiling's {} a type of {} bits",
                       name(element.type), kSetters[operand], stated);
}

void check_operands(Core& core, const MatmulRequest& request) {
  check_width(core, request, TilingStamp::a, element_of(request.a.place));
  check_width(core, request, TilingStamp::b, element_of(request.b.place));
  if (request.has_bias) check_width(core, request, TilingStamp::bias, element_of(request.bias));
  for (const auto& [factor, called] : {std::pair(&request.a, "A"), std::pair(&request.b, "B"),
                                       std::pair(&request.scales_of_a, "the scales of A"),
                                       std::pair(&request.scales_of_b, "the scales of B")}) {
    if (factor->is_transposed && !factor->may_be_transposed)
      core.reporter.report(Kind::status, "{} is to transpose {}, whose MatmulType has ISTRANS false", called);
  }
  if (request.tiling.asks_for_bias && !core.machine.wants_bias)
    core.machine.wants_bias = {core.reporter.call(), core.reporter.core()};
}

Range tiles_in(Core& core, const MatmulRequest& request, Space space) {
  const std::int64_t begin = core.memory(space).unallocated().begin;
  return {begin, begin + (space == Space::l1     ? std::max(l1_bytes(request), request.tiling.most_l1_bytes)
                          : request.has_own_sums ? 0
                                                 : l0c_bytes(request.tiling))};
}

void require_room_for_tiles(Core& core, const MatmulRequest& request) {
  require_room_beside_buffers(core, Space::l1, tiles_in(core, request, Space::l1).size());
  if (core.is_cube())
    require_room_beside_buffers(core, Space::l0c, tiles_in(core, request, Space::l0c).size());
}

void cube_work::state_bias(const Call& call, const Place* bias, bool is_enabled) {
  Core& core = enter(call);
  core.machine.has_stated_bias = true;
  if (bias == nullptr || is_enabled) return;
  // An absent optional tensor is meant to be ignored.
  if (bias->is_global ? bias->global.buffer == kNoBuffer : bias->local.buffer == kNoBuffer) return;
  core.reporter.report(Kind::status,
                       "{} is ignored, since the tiling has no bias: call EnableBias(true) on the host");
}

void report_bias_left_out(Machine& machine) {
  if (!machine.wants_bias || machine.has_stated_bias || may_add_its_own_bias(machine)) return;
  const auto& [call, core] = *machine.wants_bias;
  machine.findings.add(Kind::status, call.site, core,
                       "{} has a tiling with a bias, but no core calls SetBias or DisableBias",
                       fmt::make_format_args(call.name));
}

}  // namespace opvet::sim
