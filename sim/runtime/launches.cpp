// kernel<<<...>>>(...)

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "chip/host_code.h"
#include "opvet/chip_prints.h"
#include "runtime/host_memory.h"
#include "runtime/runtime.h"

namespace opvet::sim {
namespace {

Argument value_of(Blob blob) {
  const auto* const start = static_cast<const unsigned char*>(blob.data);
  return {.value = {start, start + blob.size}};
}

// The same launch in another build of the source. Returns why not, if it has none.
std::string find_entry(const char* image, const DirectLaunch& launch, KernelEntry& entry) {
  if (launch.is_indirect)
    return "a launch through a variable, in source that the host and the device each build in their own way";
  void* const library = dlopen(image, RTLD_LAZY);
  if (library == nullptr) return dlerror();
  const auto* const program = static_cast<const Program*>(dlsym(library, "opvet_program"));
  for (const LaunchPlace& place : std::span(program->first_place, program->end_of_places)) {
    if (std::strcmp(place.key(), launch.place.key()) != 0) continue;
    entry = place.entry;
    return {};
  }
  return fmt::format("a launch of {} that the device's build of the source leaves out", launch.kernel);
}

// "space::kernel<half>" gives "kernel".
std::string_view bare_name(std::string_view kernel) {
  kernel = kernel.substr(0, kernel.find('<'));
  kernel = kernel.substr(0, kernel.find_last_not_of(' ') + 1);
  return kernel.substr(kernel.find_last_of(": ") + 1);
}

// Gives the launch its cube cores, if its kernel has any. Returns why that cannot be done.
std::string add_cube_cores(const Program& program, const DirectLaunch& launch, Launch& request) {
  if (program.cube_image == nullptr) return {};
  if (launch.is_indirect) return "a launch through a variable, in source that has kernels for cube cores";
  for (const CubeKernel* kernel = program.cube_kernels; kernel->name != nullptr; ++kernel) {
    if (kernel->name != bare_name(launch.kernel)) continue;
    request.vectors_in_block = kernel->vectors_in_block;
    if (kernel->vectors_in_block == 0) request.entry = nullptr;
    return find_entry(program.cube_image, launch, request.cube_entry);
  }
  return {};
}

// A kernel shares its file with the host's static data, so no check of its accesses tells the two apart.
bool points_at_static_data(Blob arguments, const Program& program) {
  Dl_info own = {};
  dladdr(&program, &own);
  for (std::uint64_t at = 0; at + sizeof(void*) <= arguments.size; at += sizeof(void*)) {
    void* word = nullptr;
    std::memcpy(static_cast<void*>(&word), static_cast<const char*>(arguments.data) + at, sizeof word);
    if (Dl_info other = {};
        word >= own.dli_fbase && dladdr(word, &other) != 0 && other.dli_fbase == own.dli_fbase)
      return true;
  }
  return false;
}

std::uint32_t count_blocks(const Grid& grid) {
  std::uint64_t count = 1;
  for (const unsigned along : grid.blocks) count = std::min<std::uint64_t>(count * along, UINT32_MAX);
  return static_cast<std::uint32_t>(count);
}

Outcome run_in(DeviceMemory& memory, const Launch& request) {
  for (Allocation* allocation : memory.on_device) {
    allocation->uses.clear();
    set_reachable(allocation->addresses(), true);
  }
  Outcome outcome = launch(request);
  for (const Allocation* allocation : memory.on_device) set_reachable(allocation->addresses(), false);
  return outcome;
}

}  // namespace

void require_launch(const char* kernel) {
  if (is_on_core()) return;
  host_watch.fault("crash", fmt::format("the host code calls the kernel {0} as a function: launch it, as in "
                                        "{0}<<<blocks, 0, stream>>>(...)",
                                        kernel));
  std::abort();
}

void require_set(const char* kernel, int position, Blob number) {
  const UnsetWords* const words = unset_words();
  std::uint32_t word = 0;
  std::memcpy(&word, number.data, sizeof word);
  if (words == nullptr || !words->contains(word) || std::memcmp(&word, kUnwritten.data(), sizeof word) != 0)
    return;
  RuntimeCall(fmt::format("the launch of {}", kernel))
      .report("uninitialized", "is given argument {}, which the host never set", position);
}

void note_halves(Blob fields) {
  for (std::uint64_t at = 0; at < fields.size; at += 2) {
    if (is_unwritten_half(static_cast<const std::uint8_t*>(fields.data) + at)) return note_loose_halves();
  }
}

void launch_directly(const Program& program, const DirectLaunch& launch) {
  const RuntimeCall call(fmt::format("the launch of {}", launch.kernel));
  Runtime& runtime = call.runtime;
  if (runtime.is_spoilt || !call.has_device() || !call.has_stream(launch.grid.stream)) return;
  if (points_at_static_data(launch.arguments, program))
    call.report("out_of_bounds", "is given the address of host memory: a static variable or a literal");
  if (launch.grid.ub_bytes > runtime.chip.ub_bytes) {
    call.report("status", "asks for {} bytes of UB, but a core has {}", launch.grid.ub_bytes,
                runtime.chip.ub_bytes);
  }
  Launch request = {.entry = launch.place.entry,
                    .chip = runtime.chip,
                    .auto_sync = program.auto_sync,
                    .block_dim = count_blocks(launch.grid),
                    .arguments = {value_of(launch.arguments), value_of(launch.callee),
                                  value_of({&launch.grid, sizeof(Grid)})},
                    .is_direct = true,
                    .device = &runtime.allocator.memory,
                    .unset_words = unset_words(),
                    .limit_seconds = program.limit_seconds};
  Outcome outcome;
  if (program.vector_image != nullptr)
    outcome.unsupported = find_entry(program.vector_image, launch, request.entry);
  if (outcome.unsupported.empty()) outcome.unsupported = add_cube_cores(program, launch, request);
  if (outcome.unsupported.empty()) outcome = run_in(runtime.allocator.memory, request);

  const Ordering::Work work = call.queue(launch.grid.stream);
  for (const Allocation* allocation : runtime.allocator.memory.on_device) {
    for (const auto& [bytes, access] : allocation->uses)
      call.use(work, addresses_of(allocation->data + bytes.begin, bytes.size()), access);
  }
  for (Finding& finding : outcome.findings) {
    if (!finding.site.empty()) continue;
    finding.site = calling_line();
    finding.message = fmt::format("{}: {}", call.placed(), finding.message);
  }
  ++runtime.launches;
  runtime.is_spoilt = !outcome.completed;
  runtime.tell(std::move(outcome));
}

}  // namespace opvet::sim
