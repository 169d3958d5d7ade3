#include <sys/mman.h>

#include <chrono>
#include <cstring>

#include "base/error.h"
#include "targets/capi/caller/device.h"

namespace opvet::capi {
namespace {

class CpuDevice : public Device {
 public:
  bool shares_cpu_memory() const override { return true; }

  Memory allocate(std::size_t bytes, Edge /*edge*/) override {
    // The largest page size of any Linux port.
    constexpr std::size_t kFence = 65536;
    const std::size_t open = (bytes + kFence - 1) / kFence * kFence;
    const std::size_t whole = open + 2 * kFence;
    void* mapping = mmap(nullptr, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::byte* start = static_cast<std::byte*>(mapping) + kFence;
    if (mapping == MAP_FAILED || mprotect(start, open, PROT_READ | PROT_WRITE) != 0) {
      throw Error("cannot allocate {} bytes for the library", bytes);
    }
    return {start + open - bytes, [mapping, whole](std::byte*) { munmap(mapping, whole); }};
  }

  void upload(std::byte* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void download(void* to, const std::byte* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void synchronize() override {}
  void* stream() override { return nullptr; }

  double time(const std::function<void()>& launch) override {
    const auto start = std::chrono::steady_clock::now();
    launch();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
};

}  // namespace

std::unique_ptr<Device> open_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace opvet::capi
