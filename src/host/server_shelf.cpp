#include "host/server_shelf.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <array>
#include <filesystem>
#include <set>

#include "base/hash.h"
#include "host/wire.h"

namespace opvet {
namespace {

// Each holds a framework in memory.
constexpr std::size_t kMostShelved = 3;
constexpr const char* kShelfVariable = "OPVET_SHELF";

struct Shelf {
  Shelf() {
    const char* named = std::getenv(kShelfVariable);
    if (named == nullptr || std::sscanf(named, "%d,%d", &front, &back) != 2) front = back = -1;
    // A server that held the shelf would keep itself alive.
    for (const int end : {front, back}) fcntl(end, F_SETFD, FD_CLOEXEC);
    unsetenv(kShelfVariable);
  }

  int front = -1;
  int back = -1;
};

// Before any child starts.
const Shelf kShelf;

std::uint64_t key_of(const Command& command) {
  std::set<std::string_view> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("PYTEST_CURRENT_TEST=")) variables.insert(*entry);
  }
  std::error_code no_folder;
  return hash64(fmt::format("{}{}{}{}", command.arguments, command.environment, variables,
                            std::filesystem::current_path(no_folder).string()));
}

bool shelve(std::uint64_t key, const ServerLink& link) {
  return send_with_descriptors(kShelf.back, std::as_bytes(std::span(&key, 1)),
                               std::array{link.socket.get(), link.output.get()});
}

}  // namespace

std::optional<ServerLink> take_from_shelf(const Command& command) {
  if (kShelf.front < 0) return std::nullopt;
  const std::uint64_t wanted = key_of(command);
  std::optional<ServerLink> found;
  std::vector<std::pair<std::uint64_t, ServerLink>> others;
  for (std::uint64_t key = 0;;) {
    std::vector<Descriptor> ends =
        take_with_descriptors(kShelf.front, std::as_writable_bytes(std::span(&key, 1)));
    if (ends.size() != 2) break;
    ServerLink link{std::move(ends[0]), std::move(ends[1])};
    if (key == wanted && !found) {
      found = std::move(link);
    } else {
      others.emplace_back(key, std::move(link));
    }
  }
  for (const auto& [key, link] : std::span(others).last(std::min(others.size(), kMostShelved - 1)))
    shelve(key, link);
  return found;
}

bool put_on_shelf(const Command& command, const ServerLink& link) {
  return kShelf.back >= 0 && shelve(key_of(command), link);
}

}  // namespace opvet
