#include "chip/cube/matmul_tiles.h"

#include "chip/cube/matmul_tiling.h"
#include "chip/cube/state.h"

namespace opvet::sim {
namespace {

constexpr std::int32_t kBiasFlag = 2;

// The part of L0A and of L0B that has this id of M_MTE1. A tiling cannot be told to spare any of them.
void multiply_part(Core& core, const MatmulRequest& request, std::int32_t id, std::int64_t parts) {
  Pipes& pipes = core.pipes;
  const bool has_bias = request.has_bias && id == 0;
  const auto access_factors = [&](Access access) {
    for (const Space space : {Space::l0a, Space::l0b}) {
      const std::int64_t size = core.memory(space).size() / parts;
      core.memory(space).access_tiles({id * size, (id + 1) * size}, access);
    }
    if (has_bias) core.memory(Space::bias).access_tiles(kEverything, access);
  };
  pipes.take_matrix_flag(id);
  if (has_bias) pipes.take_matrix_flag(kBiasFlag);
  pipes.barrier(Pipe::matrix_load);
  pipes.issue(Pipe::matrix_load, 0);
  core.memory(Space::l1).access_tiles(tiles_in(core, request, Space::l1), Access::read);
  access_factors(Access::write);

  pipes.wait(Pipe::matrix, pipes.signal(Pipe::matrix_load));
  pipes.issue(Pipe::matrix, 0);
  const Range sums = tiles_in(core, request, Space::l0c);
  if (request.has_unit_flag) pass_unit_flags(core, sums, true, 2);
  access_factors(Access::read);
  core.memory(Space::l0c).access_tiles(sums, Access::write);
  pipes.barrier(Pipe::matrix);
  pipes.return_matrix_flag(id);
  if (has_bias) pipes.return_matrix_flag(kBiasFlag);
}

bool is_fetched(const MatmulRequest::Factor& factor) { return factor.place.is_global; }

}  // namespace

void fill_tiles(Core& core, const MatmulRequest& request) {
  const Range tiles = tiles_in(core, request, Space::l1);
  if (!core.is_cube()) return core.memory(Space::l1).lend(tiles);
  core.pipes.issue(Pipe::load, 0);
  core.memory(Space::l1).access_tiles(tiles, Access::write);
}

void multiply_tiles(Core& core, const MatmulRequest& request) {
  if (!core.is_cube()) return;
  const bool fetches = is_fetched(request.a) || is_fetched(request.b) ||
                       (request.has_bias && request.bias.is_global) ||
                       (request.policy == MatmulPolicy::with_scales &&
                        (is_fetched(request.scales_of_a) || is_fetched(request.scales_of_b)));
  if (fetches) core.pipes.wait(Pipe::matrix_load, core.pipes.signal(Pipe::load));
  const std::int64_t parts = request.tiling.buffers_a == 1 || request.tiling.buffers_b == 1 ? 1 : 2;
  for (std::int32_t id = 0; id < parts; ++id) multiply_part(core, request, id, parts);
  CubeState& state = cube_state(core);
  if (fetches) state.tiles_loaded = core.pipes.signal(Pipe::matrix_load);
  state.tiles_summed = core.pipes.signal(Pipe::matrix);
  state.queues_sums = !request.has_unit_flag;
}

void begin_storing_tiles(Core& core, const MatmulRequest& request, std::int64_t bytes) {
  CubeState& state = cube_state(core);
  core.pipes.wait(Pipe::fixpipe, state.tiles_summed);
  core.pipes.wait(Pipe::fixpipe, state.tiles_stored);
  core.pipes.issue(Pipe::fixpipe, bytes);
  const Range sums = tiles_in(core, request, Space::l0c);
  core.memory(Space::l0c).access_tiles(sums, Access::read);
  state.tiles_stored = core.pipes.signal(Pipe::fixpipe);
  if (request.has_unit_flag)
    state.unit_flags.assign(sums, {false, core.reporter.call(), std::make_shared<Clock>(state.tiles_stored)});
}

void wait_for_free_tiles(Core& core) {
  if (!core.cube) return;
  core.pipes.wait(Pipe::load, core.cube->tiles_loaded);
  if (core.cube->queues_sums) core.pipes.wait(Pipe::matrix, core.cube->tiles_stored);
}

void cube_work::end_matmul(const Call& call) {
  if (!on_cube_core()) return;
  Core& core = enter(call);
  wait_for_free_tiles(core);
  core.pipes.wait(Pipe::matrix, cube_state(core).tiles_stored);
}

void cube_work::serve_matmul(const Call& call, const MatmulRequest& request) {
  Core& core = enter(call);
  fill_tiles(core, request);
  multiply_tiles(core, request);
  begin_storing_tiles(core, request, 0);
  end_matmul(call);
}

}  // namespace opvet::sim
