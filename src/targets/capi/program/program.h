#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record/record.h"
#include "tensor/tensor.h"

// A sequence of typed C calls, which the `opvet-call` process runs on a device.
namespace opvet::capi {

// C types are named by the dtype of the same size and class. A complex one is a struct of two numbers.
inline constexpr DType kPointer = DType::uint64;

enum class Place : std::uint8_t { host, device };
enum class Runtime : std::uint8_t { host, cuda, acl, simulator };

struct Argument {
  enum class Kind : std::uint8_t { literal, variable, variable_address, buffer, data, record, element };

  // `value` points at one element of `type`.
  static Argument literal(DType type, const void* value);
  static Argument number(DType type, long double real, double imaginary = 0);
  static Argument null() { return number(kPointer, 0); }
  // Converted to `type` from the type that it was stored as. "stream" is the device's stream.
  static Argument variable(std::string name, DType type = kPointer);
  // A pointer to a variable that is a struct of this size, or to one that is known to be a struct already.
  static Argument address_of_struct(std::string name, std::size_t size);
  // A pointer to a variable, as a `type`. A variable starts as zero.
  static Argument address_of(std::string name, DType type = kPointer);
  // The address of element (0, ..., 0) of a Program::buffers entry, moved by `byte_offset`.
  static Argument buffer(std::size_t index, std::int64_t byte_offset = 0);
  // The value of that element, in a host buffer.
  static Argument element(std::size_t index, DType type);
  // A pointer to a copy of these bytes, which the call must not change. It lasts until the program ends.
  static Argument data(const void* first, std::size_t size, Place place = Place::host);
  // A pointer to an array of these pointers.
  static Argument pointer_array(std::vector<Argument> members, Place place = Place::host);
  // A pointer to `size` constant bytes that hold each member at its `position`, and zeros elsewhere.
  static Argument record(std::vector<Argument> members, std::size_t size, Place place = Place::host);

  Kind kind = Kind::literal;
  DType type = kPointer;
  Place place = Place::host;
  std::vector<std::uint8_t> bytes;
  std::string name;
  std::size_t index = 0;
  std::int64_t offset = 0;
  std::vector<Argument> members;
  std::size_t size = 0;
  std::size_t position = 0;
  bool by_value = false;     // Of a record, whose members must then be all of its fields.
  std::int64_t advance = 0;  // The bytes by which a buffer or an element moves on after each of Step::rounds.
};

struct Step {
  enum class Kind : std::uint8_t {
    call,
    // `result` = guarded, poisoned device memory for arguments[0] elements of `type`; null for none.
    workspace,
    // The same, and its content comes back in Report::allocated under the name `result`.
    allocate,
    synchronize,
    // Gives every buffer the elements that it started with, as after a planner has used it.
    refill,
    // Report::integers[result] = the arguments[1] int64s in host memory at arguments[0].
    read_integers,
  };
  // How a call shows that it failed. The first failure ends the program; deferred steps still run.
  enum class Check : std::uint8_t {
    none,
    returned_status,  // It returned something other than Session::success.
    status_variable,  // The same, for the variable "status".
    returned_null,
  };

  Kind kind = Kind::call;
  std::string symbol;
  std::vector<Argument> arguments;
  std::optional<DType> type;               // What a call returns; none for void.
  std::string result;                      // The variable that takes it.
  std::optional<Argument> result_element;  // It takes it too.
  std::int64_t rounds = 1;                 // The function is called so many times, or until it fails.
  Check check = Check::none;
  // Runs after the final synchronise, last one first, if the program got this far. Its arguments are read
  // then, and its failure is a finding: it is no refusal of the case.
  bool deferred = false;
  bool under_test = false;  // Report::library names its file, and a timing measures it.
  // A timing runs the steps from the first to the last repeated one again for each sample.
  bool repeated = false;
};

// The first of `candidates` that opens. None opening is an Error unless it is optional.
struct Library {
  std::vector<std::string> candidates;
  bool global = false;  // RTLD_GLOBAL.
  bool optional = false;
};

// What stays loaded between programs. A symbol comes from the first library that has it.
struct Session {
  Runtime runtime = Runtime::host;  // ACL's calls come from `libraries`, else from the CANN installation.
  int device_index = 0;
  std::vector<Library> libraries;
  // Run before the session's first program. Their variables are visible to every program.
  std::vector<Step> setup;
  std::int64_t success = 0;
  bool reads_error_hook = false;  // A call of xerbla_ or cblas_xerbla is a failure.
  std::string error_text_symbol;  // A `const char* ()` that explains the last failure.
};

// A device gets a copy of a whole storage, gaps included, so probes keep below this.
inline constexpr std::int64_t kMostProbedElements = std::int64_t{1} << 26;

struct Buffer {
  Tensor tensor;  // In the arena. On a device, its storage and its guards are copied there and back.
  Place place = Place::device;
  std::string label;               // For messages.
  bool may_hold_anything = false;  // After the call.
};

struct Program {
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  bool other_fill = false;  // Allocated memory holds FillKind::other, not poison.
  // With repeats, Report::microseconds has a sample for each.
  int warmup = 0;
  int repeats = 0;
  bool cold_cache = false;
};

struct Failure {
  std::string symbol;
  std::int64_t status = 0;
  bool from_hook = false;  // `status` is then the number of the argument that the library blamed.
  std::string text;
};

struct Report {
  std::string missing_symbol;  // When set, nothing ran.
  std::optional<Failure> failure;
  std::vector<Finding> findings;  // Device faults, broken workspace guards, changed constant data.
  bool faulted = false;           // The device failed, so no buffer came back. `findings` says how.
  std::string library;
  std::map<std::string, Tensor> allocated;
  std::map<std::string, std::vector<std::int64_t>> integers;
  std::vector<double> microseconds;
  std::vector<std::string> news;  // What a simulated runtime has told.
};

}  // namespace opvet::capi
