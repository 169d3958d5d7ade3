// libacl_rt.so: one device, its memory and its stream.
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <utility>

#include "cann/stand_in.h"

namespace cann {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kBadParameter = 100000;
constexpr int kNotInitialised = 100001;
constexpr int kInitialisedTwice = 100002;
constexpr int kNoSuchDevice = 107001;
constexpr int kNoContext = 107002;
constexpr int kCoreException = 507015;

struct Device {
  bool initialised = false;
  bool selected = false;
  std::int64_t process_level = 0;
  std::int64_t context_level = 0;
  std::string last_error;
  std::map<const std::byte*, std::vector<std::byte>> allocations;  // By their inaccessible addresses.
  std::vector<std::function<void()>> stream;
  std::deque<Clock::time_point> events;
};

Device& device() {
  static Device only;
  return only;
}

std::byte* backing(const void* address, std::size_t bytes) {
  const auto* wanted = static_cast<const std::byte*>(address);
  auto allocation = device().allocations.upper_bound(wanted);
  if (allocation == device().allocations.begin()) return nullptr;
  auto& [start, content] = *--allocation;
  return wanted + bytes <= start + content.size() ? content.data() + (wanted - start) : nullptr;
}

}  // namespace

void violation(const char* rule) {
  std::fprintf(stderr, "CANN rule broken: %s\n", rule);
  std::abort();
}

int refuse(int status, const std::string& text) {
  device().last_error = text;
  return status;
}

std::byte* reach(const void* address, std::size_t bytes) {
  if (std::byte* content = backing(address, bytes)) return content;
  throw KernelFault{refuse(kCoreException, "the kernel reached outside device memory")};
}

std::int64_t deterministic_level() { return std::min(device().process_level, device().context_level); }

int enqueue(aclrtStream stream, std::function<void()> work) {
  if (stream != &device().stream) violation("the stream is not one that aclrtCreateStream made");
  device().stream.push_back(std::move(work));
  return 0;
}

extern "C" {

int aclInit(const char* /*config*/) {
  return std::exchange(device().initialised, true) ? kInitialisedTwice : 0;
}

const char* aclGetRecentErrMsg() {
  return device().last_error.empty() ? nullptr : device().last_error.c_str();
}

int aclrtSetDevice(std::int32_t index) {
  if (!device().initialised) return kNotInitialised;
  if (index != 0) return refuse(kNoSuchDevice, "there is one device");
  device().selected = true;
  return 0;
}

int aclrtSetSysParamOpt(int option, std::int64_t value) {
  if (option != 0 || value < 0 || value > 3) return kBadParameter;
  device().process_level = value;
  return 0;
}

int aclrtCtxSetSysParamOpt(int option, std::int64_t value) {
  if (option != 0 || value < 0 || value > 3) return kBadParameter;
  device().context_level = value;
  return device().selected ? 0 : kNoContext;
}

int aclrtCreateStream(aclrtStream* stream) {
  *stream = &device().stream;
  return device().selected ? 0 : kNoContext;
}

int aclrtSynchronizeStream(aclrtStream stream) {
  if (stream != &device().stream) return kBadParameter;
  try {
    for (const auto& work : std::exchange(device().stream, {})) work();
  } catch (const KernelFault& fault) {
    return fault.status;
  }
  return 0;
}

int aclrtMalloc(void** address, std::size_t bytes, int policy) {
  if (!device().selected) return kNoContext;
  if (bytes == 0 || policy < 0 || policy > 2) return kBadParameter;
  const std::size_t padded = (bytes + 31) / 32 * 32 + 32;
  *address = mmap(nullptr, padded, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  device().allocations[static_cast<std::byte*>(*address)].assign(padded, std::byte{0xCD});
  return 0;
}

int aclrtFree(void* address) {
  const auto allocation = device().allocations.find(static_cast<std::byte*>(address));
  if (allocation == device().allocations.end()) violation("aclrtFree got memory that is not allocated");
  if (!device().stream.empty()) violation("memory was freed while work was queued");
  munmap(address, allocation->second.size());
  device().allocations.erase(allocation);
  return 0;
}

// It does not wait for the stream.
int aclrtMemcpy(void* to, std::size_t room, const void* from, std::size_t bytes, int kind) {
  if (kind == 1) to = backing(to, bytes);
  if (kind == 2) from = backing(from, bytes);
  if (bytes > room || (kind != 1 && kind != 2) || to == nullptr || from == nullptr) return kBadParameter;
  std::memcpy(to, from, bytes);
  return 0;
}

int aclrtCreateEventWithFlag(void** event, std::uint32_t /*flag*/) {
  *event = &device().events.emplace_back();
  return 0;
}

int aclrtRecordEvent(void* event, aclrtStream stream) {
  return enqueue(stream, [event] { *static_cast<Clock::time_point*>(event) = Clock::now(); });
}

int aclrtEventElapsedTime(float* milliseconds, void* start, void* end) {
  if (!device().stream.empty()) violation("an event was read before it completed");
  const auto span = *static_cast<Clock::time_point*>(end) - *static_cast<Clock::time_point*>(start);
  *milliseconds = std::chrono::duration<float, std::milli>(span).count();
  return 0;
}
}

}  // namespace cann
