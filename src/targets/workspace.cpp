#include "targets/workspace.h"

#include <fmt/ranges.h>

namespace opvet {

Workspace::Workspace(const TargetSettings& run_settings, PythonLauncher& launcher, std::string device_name,
                     int thread_count, HostMemory* run_memory)
    : settings(run_settings),
      device(std::move(device_name)),
      threads(thread_count),
      memory(run_memory),
      launcher_(launcher) {}

Host& Workspace::python(const std::string& framework) { return python(framework, framework); }

Host& Workspace::python_under_test(const std::string& framework) {
  return python(framework + " under test", framework);
}

Host& Workspace::python(const std::string& key, const std::string& framework) {
  auto& host = hosts_[key];
  if (!host) {
    host = std::make_unique<Host>(arena, launcher_.launcher(framework),
                                  std::chrono::duration<double>(settings.timeout_seconds), &memory);
  }
  return *host;
}

Host& Workspace::native(const Command& command) {
  auto& host = hosts_[fmt::format("{} {}", command.arguments, command.environment)];
  if (!host) {
    Command limited = command;
    limited.environment.merge(thread_limits(threads));
    host = std::make_unique<Host>(
        arena, [limited](const ChildDescriptors& descriptors) { return spawn(limited, descriptors); },
        std::chrono::duration<double>(settings.timeout_seconds), &memory);
  }
  return *host;
}

void Workspace::restart_hosts() {
  for (const auto& [key, host] : hosts_) host->restart();
}

void Workspace::settle_hosts() {
  for (const auto& [key, host] : hosts_) host->settle();
  if (memory.hoards()) restart_hosts();
}

std::vector<std::string> Workspace::take_loaded_files() {
  std::vector<std::string> files;
  for (const auto& [key, host] : hosts_)
    std::ranges::move(host->take_loaded_files(), std::back_inserter(files));
  return files;
}

}  // namespace opvet
