#include "chip/zero_divisors.h"

#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "chip/core.h"

namespace opvet::sim {
namespace {

// Large enough to show as an index, and small enough to end as the bound of a loop.
constexpr std::int64_t kOtherQuotient = 0x1000003;
constexpr std::size_t kMostZeroDivisors = 8;

std::int64_t next_quotient = 0;
volatile bool awaits_division = false;
struct sigaction before_division = {};

#ifdef __x86_64__
constexpr bool kDivisionTraps = true;

// Of `div` or `idiv`: prefixes, an opcode, and the bytes that name the divisor.
std::int64_t length_of_division(const std::uint8_t* start) {
  const std::uint8_t* at = start;
  while ((*at & 0xfe) != 0xf6) ++at;
  const int mode = at[1] >> 6;
  const bool has_index = mode != 3 && (at[1] & 7) == 4;
  const int base = at[has_index ? 2 : 1] & 7;
  const int displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
  return at - start + 2 + has_index + displacement;
}

void step_over_division(int /*signal*/, siginfo_t* /*info*/, void* context) {
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_RIP] += length_of_division(reinterpret_cast<const std::uint8_t*>(registers[REG_RIP]));
  registers[REG_RAX] = registers[REG_RDX] = next_quotient;
  sigaction(SIGFPE, &before_division, nullptr);
  awaits_division = false;
}
#else
// Then no other number can be tried.
constexpr bool kDivisionTraps = false;
void step_over_division(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {}
#endif

// Arithmetic on a number that is not used may overflow, so those findings do not count.
std::size_t digest_of(Machine& machine, bool completed) {
  Outcome so_far;
  machine.findings.write_to(so_far);
  const auto faults =
      std::ranges::count_if(so_far.findings, [](const Finding& one) { return one.kind != "crash"; });
  return machine.memory.hash_of_written(2 * faults + completed);
}

}  // namespace

void ZeroDivisors::start_copy(Core& core) {
  std::array<int, 2> ends = {};
  itimerval timer = {};
  getitimer(ITIMER_VIRTUAL, &timer);
  const int process = pipe(ends.data()) == 0 ? fork() : -1;
  if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot try a division by zero");
  is_copy_ = process == 0;
  close(ends[is_copy_ ? 0 : 1]);
  divisions_.push_back({core.reporter.call(), core.reporter.core(), process, ends[is_copy_ ? 1 : 0]});
  if (!is_copy_) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  // The program's own handlers would tell of a crash that is only the copy's.
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
    std::signal(signal, [](int) { _exit(1); });
}

void ZeroDivisors::meet(Core& core) {
  const auto is_here = [&](const Division& known) {
    return known.call == core.reporter.call() ||
           source_line(known.call.site).text == source_line(core.reporter.call().site).text;
  };
  const bool is_new = !is_copy_ && std::ranges::none_of(divisions_, is_here);
  if (!kDivisionTraps || (is_new && divisions_.size() == kMostZeroDivisors) || awaits_division)
    core.reporter.stop(Kind::crash, "{} by zero");
  if (is_new) start_copy(core);
  next_quotient = is_copy_ && is_here(divisions_.back()) ? kOtherQuotient : 0;
  struct sigaction action = {};
  action.sa_sigaction = step_over_division;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGFPE, &action, &before_division);
  awaits_division = true;
}

void ZeroDivisors::report(Machine& machine, bool completed) {
  if (divisions_.empty()) return;
  const std::size_t own = digest_of(machine, completed);
  if (is_copy_) _exit(write(divisions_.back().pipe, &own, sizeof own) < 0);
  // The compiler leaves out a division by a constant 0, and so no other number was tried.
  const bool was_left_out = awaits_division;
  if (was_left_out) sigaction(SIGFPE, &before_division, nullptr);
  awaits_division = false;
  for (const Division& division : divisions_) {
    std::size_t other = 0;
    const bool has_ended = TEMP_FAILURE_RETRY(read(division.pipe, &other, sizeof other)) == sizeof other;
    close(division.pipe);
    waitpid(division.process, nullptr, 0);
    const bool matters = was_left_out || !has_ended || other != own || !completed;
    machine.findings.add(matters ? Kind::crash : Kind::warning, division.call.site, division.core,
                         matters ? "{} by zero gives some number, and the results depend on it"
                                 : "{} by zero gives some number, but the results do not depend on it",
                         fmt::make_format_args(division.call.name));
  }
}

}  // namespace opvet::sim
