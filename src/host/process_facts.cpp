#include "host/process_facts.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/descriptor.h"

namespace opvet {

Footprint footprint_of(int pid) {
  const Descriptor status(open(fmt::format("/proc/{}/status", pid).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 8192> text{};
  if (read(status.get(), text.data(), text.size() - 1) <= 0) return {};
  const auto bytes = [&](const char* key) {
    const char* line = std::strstr(text.data(), key);
    return line == nullptr ? 0 : std::atoll(line + std::strlen(key)) * 1024;
  };
  return {bytes("\nRssAnon:"), bytes("\nVmLib:")};
}

std::vector<std::string> libraries_of(int pid) {
  std::vector<std::string> files;
  std::ifstream maps(fmt::format("/proc/{}/maps", pid));
  for (std::string line; std::getline(maps, line);) {
    const std::size_t path = line.find('/');
    if (path != std::string::npos && line.find(" r-xp ") < path) files.push_back(line.substr(path));
  }
  return files;
}

}  // namespace opvet
