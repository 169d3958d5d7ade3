#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "base/error.h"
#include "targets/capi/caller/device.h"

namespace opvet::capi {
namespace {

constexpr int kRepeatedInitialisation = 100002;
constexpr int kHugePagesFirst = 0;
constexpr int kHostToDevice = 1;
constexpr int kDeviceToHost = 2;
constexpr std::uint32_t kTimelineEvent = 8;
// Of a wait, a task, the driver, a report, each kind of core, a stream, an event, FFTS+ and the CCU.
constexpr std::array kTimeouts = {107019, 107020, 207020, 507012, 507014, 507017,
                                  507034, 507046, 507047, 507048, 507915};

Libraries open_runtime(Libraries& loaded) {
  if (loaded.find("aclInit") != nullptr) return loaded;
  Library runtime{.global = true};
  const char* home = std::getenv("ASCEND_HOME_PATH");
  for (const char* file : {"libacl_rt.so", "libascendcl.so"}) {
    if (home != nullptr) runtime.candidates.push_back(fmt::format("{}/lib64/{}", home, file));
    runtime.candidates.emplace_back(file);
  }
  try {
    return Libraries({runtime});
  } catch (const Error& error) {
    throw NoDevice(fmt::format("no ACL runtime (source CANN's set_env.sh): {}", error.what()));
  }
}

// ACL pads every allocation, so an overrun shows in the guard bytes rather than as a fault.
class AclDevice : public Device {
 public:
  AclDevice(int index, Libraries& loaded) : runtime_(open_runtime(loaded)) {
    try {
      const int status = call_runtime(runtime_, "aclInit", static_cast<const char*>(nullptr));
      if (status != kRepeatedInitialisation) check("aclInit", status);
      call("aclrtSetDevice", index);
      call("aclrtCreateStream", &stream_);
    } catch (const DeviceFault& error) {
      throw NoDevice(fmt::format("cannot open npu:{}: {}", index, error.what()));
    }
  }
  ~AclDevice() override {
    if (runtime_.find("aclFinalize") != nullptr) call_runtime(runtime_, "aclFinalize");
  }
  AclDevice(const AclDevice&) = delete;
  AclDevice& operator=(const AclDevice&) = delete;

  Memory allocate(std::size_t bytes, Edge /*edge*/) override {
    std::byte* start = nullptr;
    if (const int status = call_runtime(runtime_, "aclrtMalloc", &start, bytes, kHugePagesFirst)) {
      throw Error("aclrtMalloc of {} bytes returned {}", bytes, status);
    }
    return {start, [this](std::byte* memory) { call_runtime(runtime_, "aclrtFree", memory); }};
  }

  void upload(std::byte* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) call("aclrtMemcpy", to, bytes, from, bytes, kHostToDevice);
  }
  void download(void* to, const std::byte* from, std::size_t bytes) override {
    if (bytes > 0) call("aclrtMemcpy", to, bytes, from, bytes, kDeviceToHost);
  }
  void synchronize() override { call("aclrtSynchronizeStream", stream_); }
  void* stream() override { return stream_; }

  double time(const std::function<void()>& launch) override {
    if (started_ == nullptr) {
      call("aclrtCreateEventWithFlag", &started_, kTimelineEvent);
      call("aclrtCreateEventWithFlag", &ended_, kTimelineEvent);
    }
    float milliseconds = 0;
    call("aclrtRecordEvent", started_, stream_);
    launch();
    call("aclrtRecordEvent", ended_, stream_);
    synchronize();
    call("aclrtEventElapsedTime", &milliseconds, started_, ended_);
    return milliseconds * 1e3;
  }

 private:
  template <class... Arguments>
  void call(const char* symbol, Arguments... arguments) {
    check(symbol, call_runtime(runtime_, symbol, arguments...));
  }

  void check(const char* symbol, int status) {
    if (status == 0) return;
    auto* explain = reinterpret_cast<const char* (*)()>(runtime_.find("aclGetRecentErrMsg"));
    const char* cause = explain == nullptr ? nullptr : explain();
    const bool timed_out = std::ranges::count(kTimeouts, status) > 0;
    throw DeviceFault(timed_out ? FindingKind::timeout : FindingKind::crash,
                      fmt::format("{} returned {}{}{}", symbol, status, cause == nullptr ? "" : ": ",
                                  cause == nullptr ? "" : cause));
  }

  Libraries runtime_;
  void* stream_ = nullptr;
  void* started_ = nullptr;
  void* ended_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_acl_device(int index, Libraries& libraries) {
  return std::make_unique<AclDevice>(index, libraries);
}

}  // namespace opvet::capi
