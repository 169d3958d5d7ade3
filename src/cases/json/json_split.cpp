#include <algorithm>
#include <string>

#include "base/error.h"
#include "cases/json/json_file.h"
#include "cases/literal/literal.h"

namespace opvet {
namespace {

class Splitter {
 public:
  Splitter(std::string_view text, std::string_view name) : text_(text), name_(name) {}

  std::vector<JsonSpan> cases() {
    std::vector<JsonSpan> spans;
    if (peek() == '[') {
      spans = members();
    } else {
      expect('{', "expected a list of cases, or an object with \"cases\"");
      spans = members_of_cases_key();
    }
    if (peek() != '\0') fail(line_, "there is more text after the JSON ends");
    return spans;
  }

 private:
  [[noreturn]] void fail(std::size_t line, std::string_view cause) const {
    throw Error("{}:{}: {}", name_, line, cause);
  }

  char peek() {
    for (; at_ < text_.size(); ++at_) {
      const char letter = text_[at_];
      if (letter != ' ' && letter != '\t' && letter != '\r' && letter != '\n') return letter;
      if (letter == '\n') ++line_;
    }
    return '\0';
  }

  bool take(char letter) {
    if (peek() != letter) return false;
    ++at_;
    return true;
  }

  void expect(char letter, std::string_view cause) {
    if (!take(letter)) fail(line_, at_ == text_.size() ? "the file ends too early" : cause);
  }

  void skip_string() {
    for (; at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n'; ++at_) {
      if (text_[at_] == '\\') ++at_;
    }
    if (at_ >= text_.size() || text_[at_] != '"')
      fail(line_, "a quote (\") opened in this line is not closed");
    ++at_;
  }

  JsonSpan value() {
    peek();
    const std::size_t start = at_;
    const std::size_t first_line = line_;
    std::vector<std::pair<char, std::size_t>> open;  // The bracket that closes each, and its line.
    for (char letter = peek(); letter != '\0'; letter = peek()) {
      const bool closes = letter == ']' || letter == '}';
      if (open.empty() && (closes || letter == ',' || letter == ':')) break;
      ++at_;
      if (letter == '"') skip_string();
      if (letter == '[' || letter == '{') open.emplace_back(letter == '[' ? ']' : '}', line_);
      if (open.size() > kMaxNesting)
        fail(line_, fmt::format("nested deeper than the limit of {}", kMaxNesting));
      if (!closes) continue;
      if (letter != open.back().first)
        fail(line_, fmt::format("{} does not close the bracket of line {}", letter, open.back().second));
      open.pop_back();
      if (open.empty()) break;
    }
    if (!open.empty()) fail(open.back().second, "the file ends before this line's bracket is closed");
    if (at_ == start) fail(line_, at_ == text_.size() ? "the file ends too early" : "a value is missing");
    return {text_.substr(start, at_ - start), first_line};
  }

  std::vector<JsonSpan> members() {
    expect('[', "\"cases\" must be a list");
    std::vector<JsonSpan> spans;
    while (!take(']')) {
      if (spans.size() == kMaxJsonCases)
        fail(line_, fmt::format("past the limit of {} cases", kMaxJsonCases));
      spans.push_back(value());
      if (peek() != ']') expect(',', "a comma is missing between two cases");
    }
    return spans;
  }

  std::vector<JsonSpan> members_of_cases_key() {
    std::optional<std::vector<JsonSpan>> spans;
    while (!take('}')) {
      const bool is_cases = value().text.starts_with("\"cases\"");
      expect(':', "a colon is missing after a key");
      if (is_cases && spans) fail(line_, "\"cases\" is there twice");
      if (is_cases) {
        spans = members();
      } else {
        value();
      }
      if (peek() != '}') expect(',', "a comma is missing");
    }
    if (!spans) fail(1, "expected a list of cases, or an object with \"cases\"");
    return std::move(*spans);
  }

  std::string_view text_;
  std::string_view name_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
};

}  // namespace

std::vector<JsonSpan> split_json_cases(std::string_view text, std::string_view name) {
  return Splitter(text, name).cases();
}

}  // namespace opvet
