#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cases/case.h"
#include "targets/capi/description/c_types.h"
#include "targets/capi/description/expression.h"
#include "targets/capi/program/program.h"

// What a description file says about a C library (docs/descriptions.md).
namespace opvet::capi {

struct Formula {
  Expression expression;
  std::string text;
  std::string place;  // Empty for one that was not written.

  explicit operator bool() const { return !place.empty(); }
};

// A name that has a value in each case.
struct Parameter {
  enum class Kind : std::uint8_t {
    size,
    scalar,
    choice,
    increment,
    spacing,   // A leading dimension or a batch stride; its default follows from the operands.
    computed,  // Its default is an expression.
    fixed,     // An expression that a table cannot override.
  };
  std::string name;
  Kind kind = Kind::size;
  Formula rule;  // size(...), scalar(...), choice(...) or the expression.
  std::shared_ptr<const Enumeration> enumeration;
};

struct OperandRule {
  std::string name;
  Role role = Role::input;
  // The call may leave anything in it. With `is_scratch`, what it holds beforehand means nothing either.
  bool may_be_destroyed = false;
  bool is_scratch = false;
  Formula rule;  // number(...), vector(...), tensor(...), matrix(...), packed(...), band(...) or sparse(...).
  Formula values;  // Python, so only its text is set. It turns drawn values into those that the call needs.
};

struct Function {
  const Parameter* parameter(std::string_view wanted) const;
  const OperandRule* operand(std::string_view wanted) const;
  // A function with `groups` takes an array of it, with an element for each group.
  bool is_per_group(std::string_view parameter_name) const;
  // Whether the reference or residual names an operand, or one of a sparse one's arrays such as `A.values`.
  bool formula_uses(const std::string& wanted) const;

  std::string name;
  std::string place;
  Prototype prototype;
  std::vector<Parameter> parameters;
  std::vector<OperandRule> operands;
  std::vector<Formula> requirements;
  std::vector<Statement> steps;     // Procedures are expanded, and every argument of a C call is present.
  std::set<std::string> variables;  // What only the run knows: handles, descriptors, queried sizes.
  Formula reference;                // Python, so only its text is set.
  Formula residual;                 // The same; several equations form a tuple.
  Formula terms;
  Formula intermediates;
  Formula accumulator;
  Formula alignment;
  Formula groups;  // Their number. Each has its own operands.
  bool computes_nothing = false;
  Contract contract;
};

// In the order of their tensors.
inline constexpr std::array<std::string_view, 3> kSparseArrays = {".values", ".row_array", ".column_array"};

// How to read a table that a library keeps for its own tests.
struct TableRule {
  struct Meaning {
    bool keeps_cell = false;
    bool is_skipped = false;                                 // opvet cannot make what the word asks for.
    std::vector<std::pair<std::string, std::string>> cells;  // Column and text.
  };
  std::string function;
  std::map<std::string, std::map<std::string, Meaning>> columns;  // By loose_name, then by lower-case word.
};
// Stands for the words that a column's rule does not list.
inline constexpr std::string_view kOtherWords = "other";

// In a meaning, it stands for the row's own cell.
inline constexpr std::string_view kSameCell = "*";

// The step that calls the function under test.
inline constexpr std::string_view kTestedCall = "call";
// The operand that takes a returned value.
inline constexpr std::string_view kResult = "result";
// The column that widens every default leading dimension and batch stride.
inline constexpr std::string_view kPad = "pad";

// What `opvet describe` writes where the author has to decide.
inline constexpr std::string_view kToDo = "TODO";

struct Build {
  bool is_for_simulator() const { return !command.empty() && command.front() == "simulator"; }

  std::filesystem::path source;
  std::vector<std::string> command;
  std::map<std::string, Formula> macros;
};

struct Description {
  // By name, by symbol, or by the end of a name in any letter case.
  std::vector<const Function*> matches(const std::string& wanted) const;
  // The one match. Throws Error with the nearest name.
  const Function& function(const std::string& wanted) const;
  // The enum that has a member of exactly this name.
  const Enumeration* enumeration_of(const std::string& member) const;

  std::filesystem::path file;
  std::vector<std::string> libraries;  // The first that opens is used.
  std::optional<Build> build;
  Runtime runtime = Runtime::host;
  CType status;  // Void when functions return none.
  std::int64_t success = 0;
  bool reads_error_hook = false;
  std::vector<std::filesystem::path> helpers;
  std::map<std::string, std::shared_ptr<const Enumeration>> members;  // By each member's name.
  std::map<std::string, std::int64_t> constants;
  std::map<std::string, std::string> aliases;  // Of columns, keyed by loose_name.
  std::map<std::string, TableRule> tables;     // By the loose_name of the file, less `_test`.
  std::map<std::string, Prototype> prototypes;
  Function setup;  // Only its steps and variables are set.
  std::vector<Function> functions;
  std::map<std::string, std::string> unfinished;  // The place of each drafted function's first kToDo.
};

// A shipped name such as "cblas", or a file. Throws Error with file, line and a suggestion.
Description load_description(const std::string& name_or_file);
// Those under apis/ that name a library.
std::vector<std::string> shipped_descriptions();

}  // namespace opvet::capi
