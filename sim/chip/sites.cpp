#include "chip/sites.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "chip/host_code.h"

namespace opvet::sim {
namespace {

// Set in the id of a chain. Any other id is a single return address.
constexpr std::uint64_t kChain = std::uint64_t{1} << 63;
constexpr std::size_t kDeepestChain = 48;

class LineTables {
 public:
  explicit LineTables(Range image) {
    Dl_info object = {};
    if (dladdr(reinterpret_cast<void*>(image.begin), &object) == 0) return;
    base_ = reinterpret_cast<std::int64_t>(object.dli_fbase);
    file_ = open(object.dli_fname, O_RDONLY | O_CLOEXEC);
    dwarf_ = dwarf_begin(file_, DWARF_C_READ);
  }
  LineTables(const LineTables&) = delete;
  LineTables& operator=(const LineTables&) = delete;
  ~LineTables() {
    dwarf_end(dwarf_);
    if (file_ >= 0) close(file_);
  }

  std::optional<SourceLine> line_of_call(std::int64_t return_address) const {
    Dwarf_CU* unit = nullptr;
    Dwarf_Die root;
    while (dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &root, nullptr) == 0) {
      Dwarf_Line* row = dwarf_getsrc_die(&root, return_address - 1 - base_);
      const char* path = dwarf_linesrc(row, nullptr, nullptr);
      int number = 0;
      if (path == nullptr || dwarf_lineno(row, &number) != 0) continue;
      // What joins the two ways of `a && b` has no line of its own, and belongs to the code before it.
      Dwarf_Addr start = 0;
      if (number == 0 && dwarf_lineaddr(row, &start) == 0)
        return line_of_call(base_ + static_cast<std::int64_t>(start));
      const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
      SourceLine line = {normal, number, fmt::format("{}:{}", normal.filename().string(), number)};
      dwarf_linecol(row, &line.column);
      return line;
    }
    return std::nullopt;
  }

 private:
  std::int64_t base_ = 0;
  int file_ = -1;
  Dwarf* dwarf_ = nullptr;
};

struct Sites {
  std::array<Range, 2> images;
  std::string operator_folder;
  std::unordered_map<std::uint64_t, std::vector<std::int64_t>> chains;
  std::array<std::uint64_t, 256> recent_chains = {};  // Spares most calls the look-up.
  std::unordered_map<std::uint64_t, SourceLine> lines;
  std::array<std::unique_ptr<LineTables>, 2> tables;
};

Sites sites;

bool is_ours(const SourceLine& line) {
  const std::string folder = std::filesystem::path(line.path).parent_path();
  return folder.ends_with("kernel/opvet") || folder.ends_with("include/opvet");
}

bool is_users(const SourceLine& line) {
  return line.number != 0 && !is_ours(line) && !line.path.starts_with("/usr/include") &&
         line.path.find("/include/c++/") == std::string::npos;
}

SourceLine resolve(std::span<const std::int64_t> chain) {
  std::optional<SourceLine> innermost;
  bool has_operators_line = false;
  bool is_in_our_call = false;
  for (const std::int64_t address : chain) {
    const std::size_t image = sites.images[1].contains({address, address + 1}) ? 1 : 0;
    if (!sites.tables[image]) sites.tables[image] = std::make_unique<LineTables>(sites.images[image]);
    const std::optional<SourceLine> line = sites.tables[image]->line_of_call(address);
    is_in_our_call |= line && is_ours(*line);
    if (!line || !is_users(*line)) continue;
    const bool is_operators = line->path.starts_with(sites.operator_folder);
    if (!innermost) {
      innermost = line;
      innermost->is_in_our_call = is_in_our_call;
    } else if (!line->path.ends_with("/kernel.cpp") || is_operators) {
      innermost->callers += (innermost->callers.empty() ? "\n  called from " : ", from ") + line->text;
      if (is_operators && !has_operators_line) innermost->text += ", from " + line->text;
    }
    has_operators_line |= is_operators;
  }
  return innermost.value_or(SourceLine{});
}

}  // namespace

void begin_sites(Range image, Range cube_image, const std::string& operator_folder) {
  const std::string folder =
      operator_folder.empty() ? "" : (std::filesystem::absolute(operator_folder) / "").lexically_normal();
  if (sites.images == std::array{image, cube_image} && sites.operator_folder == folder) return;
  sites = {};
  sites.images = {image, cube_image};
  sites.operator_folder = folder;
}

Site current_site() {
  const auto* frame = static_cast<const Frame*>(__builtin_frame_address(0));
  return site_of(frame->return_address, frame->caller);
}

Site site_of(std::int64_t address, const Frame* frame) {
  std::array<std::int64_t, kDeepestChain> chain;
  std::size_t depth = 0;
  std::uint64_t hash = 0;
  for (const Frame* inner = nullptr; depth < kDeepestChain; inner = std::exchange(frame, frame->caller)) {
    if (sites.images[0].contains({address, address + 1}) ||
        sites.images[1].contains({address, address + 1})) {
      chain[depth++] = address;
      hash = ((hash >> 29) ^ hash ^ static_cast<std::uint64_t>(address)) * 0x9e3779b97f4a7c15;
    } else if (depth != 0) {
      break;
    }
    if (frame <= inner) break;
    address = frame->return_address;
  }
  if (depth == 0) return kNowhere;
  const std::uint64_t id = hash | kChain;
  std::uint64_t& recent = sites.recent_chains[(id >> 40) % sites.recent_chains.size()];
  if (recent != id) sites.chains.try_emplace(id, chain.begin(), chain.begin() + depth);
  recent = id;
  return {id};
}

const SourceLine& source_line(Site site) {
  const std::uint64_t id = settled(site).id;
  const auto [line, is_new] = sites.lines.try_emplace(id);
  if (is_new && id != kNowhere.id) {
    line->second =
        (id & kChain) != 0 ? resolve(sites.chains[id]) : resolve(std::array{static_cast<std::int64_t>(id)});
  }
  return line->second;
}

std::string calling_line() {
  static std::map<void*, std::unique_ptr<LineTables>> tables;  // Null for an object that is not the user's.
  static std::unordered_map<void*, std::string> lines;
  std::array<void*, kDeepestChain> chain = {};
  for (void* address : std::span(chain.data(), backtrace(chain.data(), chain.size()))) {
    const auto [known, is_new] = lines.try_emplace(address);
    if (Dl_info object = {}; is_new && dladdr(address, &object) != 0) {
      const auto [table, is_new_object] = tables.try_emplace(object.dli_fbase);
      const auto at = reinterpret_cast<std::int64_t>(address);
      if (is_new_object && std::string_view(object.dli_fname).ends_with(kProgramSuffix))
        table->second = std::make_unique<LineTables>(Range{at, at});
      const std::optional<SourceLine> line = table->second ? table->second->line_of_call(at) : std::nullopt;
      if (line && is_users(*line)) known->second = line->text;
    }
    if (!known->second.empty()) return known->second;
  }
  return {};
}

}  // namespace opvet::sim
