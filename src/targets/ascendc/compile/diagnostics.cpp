#include "targets/ascendc/compile/diagnostics.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>

#include "base/error.h"
#include "base/text.h"
#include "targets/ascendc/load_library.h"

namespace opvet::ascendc {
namespace {

constexpr std::size_t kMostNames = 12;
constexpr std::size_t kMostErrors = 3;
constexpr std::size_t kLongestError = 400;
constexpr auto kNowhere = std::string_view::npos;

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t place = text.find(mark);
  return place == kNowhere ? std::string_view() : text.substr(place + mark.size());
}

std::string_view before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

// GCC's quotes depend on the locale.
std::string plain_quotes(std::string text) {
  for (const std::string_view quote : {"‘", "’"}) {
    for (std::size_t place = 0; (place = text.find(quote, place)) != kNowhere;)
      text.replace(place, quote.size(), "'");
  }
  return text;
}

// The header that this error says is not there, in GCC's or clang's words; empty for any other error.
std::string_view missing_header(std::string_view error) {
  if (error.ends_with(": No such file or directory")) return before(error, ": No such");
  return error.ends_with("' file not found") ? before(after(error, "'"), "'") : std::string_view();
}

// Likewise for a name.
std::string_view missing_name(std::string_view error) {
  std::string_view quoted;
  for (const char* phrase : {"was not declared", "has not been declared", "is not a member of",
                             "does not name a", "is not a namespace-name", "there are no arguments to",
                             "use of undeclared identifier", "unknown type name", "no template named",
                             "no type named", "does not refer to a template", "is neither visible"}) {
    if (error.find(phrase) != kNowhere) quoted = after(error, "'");
  }
  if (const std::string_view member = after(error, "no member named '"); !member.empty()) quoted = member;
  std::string_view name = before(quoted, "'");
  if (const std::size_t scope = name.rfind("::"); scope != kNowhere) name.remove_prefix(scope + 2);
  return name;
}

std::string shortened(std::string_view place, const std::filesystem::path& folder) {
  const std::string prefix = folder.string() + "/";
  return std::filesystem::path(place.starts_with(prefix) ? place.substr(prefix.size()) : place)
      .lexically_normal();
}

}  // namespace

void throw_build_failure(const std::string& messages, const Includes* includes) {
  std::vector<std::string> errors;
  std::vector<std::string> names;
  const std::vector<std::string> lines = split(plain_quotes(messages), '\n');
  for (const std::string& line : lines) {
    const std::string_view error = after(line, "error: ");
    if (error.empty() && line.find("multiple definition") == kNowhere) continue;
    if (const std::string_view header = missing_header(error);
        errors.empty() && includes != nullptr && includes->is_foreign(header)) {
      throw Skip(
          "it needs {}, which neither its repository nor the simulator has; give the source tree that holds "
          "it "
          "with --dependency (first at {})",
          header, before(line, ": "))
          .for_want_of(std::string(header));
    }
    // Errors that follow one of the author's own are likely to be its echoes.
    const bool counts = errors.empty() || !names.empty();
    std::string name(counts ? missing_name(error) : "");
    // This one does not say which, but the line of source follows.
    if (counts && error == "expected namespace name" && &line != &lines.back()) {
      const std::string_view statement = before(*(&line + 1), ";");
      name = statement.substr(statement.find_last_of(": ") + 1);
    }
    if (includes != nullptr && is_lacking(includes->side, name) && names.size() < kMostNames &&
        std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
    if (errors.size() < kMostErrors) errors.push_back(line.substr(0, kLongestError));
  }
  if (!names.empty()) {
    throw Skip("it needs {}, which the simulator does not have (first at {})", fmt::join(names, ", "),
               before(errors.front(), ": "))
        .for_want_of(fmt::format("{}", fmt::join(names, " ")));
  }
  if (errors.empty()) errors.push_back(messages.substr(0, kLongestError));
  const bool is_direct = includes != nullptr && includes->side == Side::direct;
  throw Error("the {} does not compile:\n{}", is_direct ? "source" : "operator", fmt::join(errors, "\n"));
}

std::string link_errors(const std::string& messages) {
  std::vector<std::string> errors;
  for (const std::string& line : split(plain_quotes(messages), '\n')) {
    const std::size_t place = std::min(line.find("undefined reference"), line.find("multiple definition"));
    if (place == kNowhere || errors.size() == kMostErrors) continue;
    const std::string error(before(line.substr(place), ";"));
    if (std::ranges::count(errors, error) == 0) errors.push_back(error);
  }
  return errors.empty() ? messages.substr(0, kLongestError) : fmt::format("{}", fmt::join(errors, "\n"));
}

Finding host_death(std::string_view step, const std::filesystem::path& folder, const HostDied& death,
                   const std::string& output) {
  skip_if_undefined(output);
  if (death.timed_out) return {FindingKind::timeout, fmt::format("{}: {}", step, death.what())};
  if (death.signal == SIGVTALRM) {
    return {FindingKind::timeout,
            fmt::format("{} did not end within {} s of processor time", step, kHostStepSeconds)};
  }
  const std::vector<std::string> lines = split(output, '\n');
  const auto own_frame = std::find_if(lines.begin(), lines.end(), [&](const std::string& line) {
    return line.starts_with('#') && line.find(folder.string()) != kNowhere;
  });
  const std::string caller =
      own_frame == lines.end() ? "" : shortened(own_frame->substr(own_frame->find(folder.string())), folder);
  for (const std::string& line : lines) {
    if (const std::string_view fault = after(line, ": runtime error: "); !fault.empty()) {
      const std::string place =
          caller.empty() ? shortened(before(line, ": runtime error: "), folder) : caller;
      const bool outside = fault.find("out of bounds") != kNowhere;
      return {outside ? FindingKind::out_of_bounds : FindingKind::crash,
              fmt::format("{}: {}: {}", place, step, fault), std::nullopt, place};
    }
    if (const std::string_view fault = before(after(line, "SUMMARY: AddressSanitizer: "), " ");
        !fault.empty()) {
      const bool outside = fault.find("buffer-") != kNowhere;
      const bool is_null = output.find("address points to the zero page") != kNowhere;
      return {outside ? FindingKind::out_of_bounds : FindingKind::crash,
              fmt::format("{}{}{}: {}{} (AddressSanitizer)", caller, caller.empty() ? "" : ": ", step, fault,
                          is_null ? " through a null pointer" : ""),
              std::nullopt, caller.empty() ? std::string(step) : caller};
    }
  }
  return {FindingKind::crash, fmt::format("{}: {}", step, death.what()), std::nullopt, std::string(step)};
}

}  // namespace opvet::ascendc
