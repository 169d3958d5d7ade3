#include "opvet/log.h"

#include <fmt/format.h>

#include <cstdarg>
#include <cstdio>

#include "node.h"

namespace opvet::op {
namespace {

std::string placed(std::string_view file, int line, std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \n") + 1);
  return fmt::format("{}:{}: {}", file.substr(file.rfind('/') + 1), line, text);
}

std::string formatted(const char* format, va_list arguments) {
  char text[1024];
  std::vsnprintf(text, sizeof(text), format, arguments);
  return text;
}

}  // namespace

LogWord::LogWord(const char* value) : text(value == nullptr ? "null" : value) {}
LogWord::LogWord(std::string value) : text(std::move(value)) {}

void log_error(const char* file, int line, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ambient().errors.push_back(placed(file, line, formatted(format, arguments)));
  va_end(arguments);
}

void log_note(const char* level, const char* file, int line, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fmt::print("{} {}\n", level, placed(file, line, formatted(format, arguments)));
  va_end(arguments);
}

void log_invalid(const char* file, int line, const char* what, std::initializer_list<LogWord> words) {
  std::string text = fmt::format("invalid {}", what);
  for (const LogWord& word : words) text += (&word == words.begin() ? " of " : ": ") + word.text;
  ambient().errors.push_back(placed(file, line, text));
}

}  // namespace opvet::op
