#include "chip/debugging/debugger.h"

OpvetRunningUb opvet_running_ub = {};
const char* opvet_last_finding = nullptr;

[[gnu::noinline]] void opvet_finding() { asm volatile("" ::: "memory"); }
