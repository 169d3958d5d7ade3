#pragma once

// What ran of an Ascend C operator's own source. A record holds that of its case, and the reports add them
// up.

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace opvet {

inline constexpr const char* kCoverageDetail = "coverage";
inline constexpr const char* kCoverageFile = "coverage.info";
inline constexpr const char* kCoverageFileMark = "TN:opvet\n";

// One way out of one condition.
struct Branch {
  int line = 0;
  int condition = 0;  // Tells those of a line apart.
  int way = 0;
  auto operator<=>(const Branch&) const = default;
};

struct FileCoverage {
  bool is_kernel = false;
  std::string hash;                    // Of its text.
  std::map<int, std::uint64_t> lines;  // How often each ran.
  std::map<Branch, std::uint64_t> branches;
  // Lines of templates that no dtype or key has instantiated. They are not among `lines`.
  std::set<int> uncompiled;
};

struct Share {
  std::size_t reached = 0;
  std::size_t all = 0;
};

struct OperatorCoverage {
  // Of the kernel's files, or of the host's. Uncompiled lines count as not reached.
  Share line_share(bool kernel) const;
  Share branch_share(bool kernel) const;
  std::size_t uncompiled_lines() const;
  std::map<std::uint64_t, std::string> unchosen_keys() const;

  std::string name;
  std::map<std::string, FileCoverage> files;           // By absolute path.
  std::map<std::uint64_t, std::string> declared_keys;  // Each with its template arguments, if it has any.
  std::set<std::uint64_t> chosen_keys;
};

// By the operator's folder.
using Coverage = std::map<std::string, OperatorCoverage>;

// A file whose text has changed starts again.
void add_coverage(Coverage& total, const Coverage& more);

// As a record's detail holds it. Reading throws Error.
std::string coverage_text(const Coverage& coverage);
Coverage read_coverage(const std::string& text);

}  // namespace opvet
