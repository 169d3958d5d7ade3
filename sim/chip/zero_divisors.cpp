#include "chip/zero_divisors.h"

#include <ucontext.h>

#include <csignal>
#include <cstdint>

namespace opvet::sim {
namespace {

volatile bool awaits_division = false;
struct sigaction before_division = {};

#ifdef __x86_64__
// Of `div` or `idiv`: prefixes, an opcode, and the bytes that name the divisor.
std::int64_t length_of_division(const std::uint8_t* start) {
  const std::uint8_t* at = start;
  while ((*at & 0xfe) != 0xf6) ++at;
  const int mode = at[1] >> 6;
  const bool has_index = mode != 3 && (at[1] & 7) == 4;
  const int base = at[has_index ? 2 : 1] & 7;
  const int displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
  return at - start + 2 + (has_index ? 1 : 0) + displacement;
}

void step_over_division(int /*signal*/, siginfo_t* /*info*/, void* context) {
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_RIP] += length_of_division(reinterpret_cast<const std::uint8_t*>(registers[REG_RIP]));
  registers[REG_RAX] = registers[REG_RDX] = 0;
  forget_division_by_zero();
}
#endif

}  // namespace

bool survive_division_by_zero() {
#ifdef __x86_64__
  struct sigaction action = {};
  action.sa_sigaction = step_over_division;
  action.sa_flags = SA_SIGINFO;
  if (!awaits_division) awaits_division = sigaction(SIGFPE, &action, &before_division) == 0;
#endif
  return awaits_division;
}

void forget_division_by_zero() {
  if (awaits_division) sigaction(SIGFPE, &before_division, nullptr);
  awaits_division = false;
}

}  // namespace opvet::sim
