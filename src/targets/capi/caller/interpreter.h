#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "targets/capi/caller/foreign_call.h"
#include "targets/capi/caller/memory.h"

namespace opvet::capi {

using Variables = std::map<std::string, Cell>;

// One run of one program. The memory that it lent to the library lasts as long as it does.
class Interpreter {
 public:
  Interpreter(const Session& session, Libraries& libraries, Device& device, Variables known);

  // Throws DeviceFault. The deferred steps are left for `finish`.
  void run(const Program& program);
  // Waits for the device, runs the deferred steps, and copies back and checks the memory.
  Report finish();

  const Variables& variables() const { return variables_; }
  const std::optional<Failure>& failure() const { return report_.failure; }

 private:
  struct Lent {
    Step step;
    Loan loan;
  };
  struct Constant {
    std::string symbol;
    std::vector<std::uint8_t> bytes;
    std::vector<std::uint8_t> cpu_copy;
    Device::Memory device_copy;
  };

  void execute(const Step& step);
  void call(const Step& step);
  void keep_result(const Step& step, const Cell& returned, std::int64_t round);
  std::byte* address_in(const Argument& argument, std::int64_t round) const;
  Cell from_buffer(const Argument& argument, std::int64_t round) const;
  void check(const Step& step, const Cell& returned);
  void lend(const Step& step);
  void time(const Program& program, std::size_t first, std::size_t end);
  Cell evaluate(const Argument& argument, const Step& step);
  Cell address_of(const Argument& argument);
  Cell constant(std::vector<std::uint8_t> bytes, Place place, const Step& step);
  void check_memory();

  const Session& session_;
  Libraries& libraries_;
  Device& device_;
  Variables variables_;
  FillKind fill_ = FillKind::poison;
  bool timing_ = false;
  double elapsed_ = 0;
  std::vector<Mirror> mirrors_;
  std::deque<Lent> loans_;
  std::deque<Constant> constants_;
  std::map<std::string, std::vector<std::uint8_t>> structs_;  // Each has a guard of zeros behind it.
  std::vector<Step> deferred_;
  Report report_;
};

}  // namespace opvet::capi
