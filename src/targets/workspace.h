#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "host/python.h"
#include "targets/settings.h"
#include "targets/white_box.h"

namespace opvet {

// The operations of kernels that an interpreter runs, as Triton's does.
struct InterpretedSteps {
  std::int64_t limit = 0;  // For one call, which is skipped if it needs more; 0 for none.
  bool exceeded = false;
  std::int64_t last = 0;  // Of the latest call that finished.
};

// What one worker's targets share: its arena, its device and its Python hosts. One thread uses it.
class Workspace {
 public:
  Workspace(const TargetSettings& run_settings, PythonLauncher& launcher, std::string device_name,
            int thread_count, HostMemory* run_memory = nullptr);

  // This worker's host for a framework, such as "numpy" or "torch".
  Host& python(const std::string& framework);
  // Another, for a user's callable under test, which then cannot reach its reference.
  Host& python_under_test(const std::string& framework);
  // This worker's host that runs `command`, which speaks host/serve.h.
  Host& native(const Command& command);
  // Every host's next call gets a fresh process.
  void restart_hosts();
  // After a case. Hosts that keep too much memory are replaced.
  void settle_hosts();
  std::vector<std::string> take_loaded_files();

  const TargetSettings& settings;
  const std::string device;  // "cpu", "cuda:0", "npu:1", "sim"; empty when the user named none.
  const int threads;
  Arena arena;
  MemoryWatch memory;
  WhiteBox white_box;
  InterpretedSteps interpreted;

 private:
  Host& python(const std::string& key, const std::string& framework);

  PythonLauncher& launcher_;
  std::map<std::string, std::unique_ptr<Host>> hosts_;
};

}  // namespace opvet
