#include "mutate/witnesses.h"

#include "base/progress.h"
#include "cases/core_count.h"
#include "explore/covering/search.h"
#include "host/process.h"
#include "inputs/generate.h"
#include "run/trial.h"

namespace opvet {
namespace {

constexpr double kMostSecondsOfAMadeCase = 10;

}  // namespace

Attempt Witnesses::run(const Case& c) {
  const auto start = std::chrono::steady_clock::now();
  Attempt attempt{c, run_case(worker, c, false)};
  if (interrupted()) throw Interrupted();
  attempt.seconds = seconds_since(start);
  return attempt;
}

Witness& Witnesses::add(const Attempt& attempt, bool is_made) {
  const WhiteBox::Seen& seen = worker.workspace.white_box.seen;
  Witness& witness = all.emplace_back(attempt.c, seen, attempt.seconds);
  witness.kernel = attempt.record.dtype + detail(attempt.record, "tiling_key");
  witness.is_made = is_made;
  if (!is_made) return witness;
  // Its inputs must not change with its name.
  witness.c.data_seed = data_seed_of(attempt.c);
  witness.c.name = fmt::format("{}_made_{}", attempt.c.op, all.size());
  name_operator_folder(witness.c, seen.coverage);
  return witness;
}

const Witness* Witnesses::try_mutants_on(const Attempt& attempt) {
  if (attempt.record.status != Status::pass) return nullptr;
  const Witness& witness = add(attempt, true);
  try_mutants(worker, witness, mutants);
  if (stated_cores(witness.c) > 0) prefer_whole_chip(witness);
  return &witness;
}

const Witness* Witnesses::try_strictly(const Case& c) {
  Case strict = c;
  strict.tolerances = {{.standard = "auto"}};
  double& limit = worker.workspace.white_box.limit_seconds = kMostSecondsOfAMadeCase;
  Attempt attempt = run(strict);
  if (attempt.failed() && attempt.kind() != FindingKind::timeout) attempt = run(c);
  limit = 0;
  return try_mutants_on(attempt);
}

// Only a row that needs no fewer cores catches its mutant on a device too.
void Witnesses::prefer_whole_chip(const Witness& narrow) {
  Mutants caught;
  for (const auto& [name, mutant] : mutants) {
    if (mutant.catcher == &narrow) caught.emplace(name, Mutant{mutant.site});
  }
  if (caught.empty()) return;
  const Attempt whole = run(with_cores(narrow.c, 0));
  if (whole.record.status != Status::pass) return;
  try_mutants(worker, add(whole, true), caught);
  for (const auto& [name, again] : caught) {
    if (again.catcher == nullptr) continue;
    mutants[name].catcher = again.catcher;
    mutants[name].finding = again.finding;
  }
}

}  // namespace opvet
