#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace opvet {

// One command's flags. It keeps the parsing library's heavy header in one file.
// `names` is as in "-k,--match"; a name without a dash is positional. Values are checked while parsing.
class Flags {
 public:
  using Setter = std::function<void(const std::string&)>;

  Flags(const std::string& command, const std::string& summary, const std::string& example);
  ~Flags();

  void toggle(const std::string& names, bool& target, const std::string& help);
  // `value_name` is the placeholder that the help shows, such as "FILE".
  void value(const std::string& names, const std::string& value_name, std::string& target,
             const std::string& help);
  void value(const std::string& names, const std::string& value_name, int& target, const std::string& help);
  void value(const std::string& names, const std::string& value_name, double& target,
             const std::string& help);
  void value(const std::string& names, const std::string& value_name, std::uint64_t& target,
             const std::string& help);
  // Repeatable; a positional one takes all that are left.
  void value(const std::string& names, const std::string& value_name, std::vector<std::string>& target,
             const std::string& help);
  // `set` is called for each use, and throws Error for a bad value.
  void value(const std::string& names, const std::string& value_name, const Setter& set,
             const std::string& help);
  // The help lists the flags added from now on under this heading.
  void heading(const std::string& title);

  // False when it printed the help. Throws Error.
  bool parse(const std::vector<std::string>& arguments);
  // What parse() was given.
  const std::vector<std::string>& arguments() const { return arguments_; }
  // Every use of the flags under this heading, as words of a command line.
  std::vector<std::string> given_under(const std::string& title) const;
  // Every spelling, with its dashes.
  std::vector<std::string> names() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::vector<std::string> arguments_;
};

}  // namespace opvet
