#pragma once

#include "run/schedule/worker.h"

namespace opvet {

// What became of an operator that has no row.
struct GuessedRun {
  Guess guess;  // The one that the record is of; the blank case when there is none.
  Record record;
};

// Runs the target's guesses until one passes, or fails whatever was guessed. If every finding hangs on a
// guess, the record is a `skip` that asks for a row. Throws only what run_case does.
GuessedRun run_guessed_case(Worker& worker, const Case& blank);

// Makes a failure such a `skip` if all its findings hang on what was guessed. Returns whether it did.
bool skip_if_doubtful(Record& record, const Guess& guess);

}  // namespace opvet
