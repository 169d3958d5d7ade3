#pragma once

#include "run/trial.h"

// A kernel's golden is written for TTK, which calls it in the case's own dtypes and compares only what it
// returns.
namespace opvet {

// A sentence to append where a case has no reference. Empty unless the case is a kernel's.
std::string how_to_give_a_golden(const Case& c);

// What a golden gave for each output.
std::vector<Answer> answers_of(const Expected& expected);

// Makes an output absent if the kernel wrote none of it, as when an attribute switches it off, and the golden
// gave nothing for it, or only a placeholder for an optional one.
void drop_unused_outputs(const Case& c, const std::vector<Answer>& answers, Execution& execution);

// An optimiser updates its state, which is no output of its definition. Where the golden's further results
// have the shapes of such inputs, they become outputs. Else those that `declared` leaves out are noted as
// unjudged.
void add_updated_inputs(const Case& c, const Contract& declared, const Tensors& staged,
                        const std::vector<Shape>& golden_shapes, Execution& execution);

// Operators with several outputs often leave one alone when an attribute or an absent input says so.
bool may_be_switched_off(const Finding& finding, const Record& record, const Case& c);
// Only a golden can tell, so such findings become warnings. Throws Skip if there are no others.
void doubt_untouched_outputs(const Case& c, Record& record);

// The case with the golden's output shapes, if it has others. TTK only warns of that, so tables have such
// rows.
std::optional<Case> with_golden_shapes(Case c, const Expected& expected);

// Whether a golden computes something else in float64 than in float32, as when it branches on the dtype.
bool depends_on_dtype(const Expected& single, const Expected& widest);

// False where a narrow sum has stalled or overflowed, a fault that the kernel may share.
bool is_precise(const Expected& narrow, const Expected& wide);

// Turns findings about values into warnings when a write past a buffer of UB has already left them undefined.
void demote_effects_of_overruns(Record& record);

}  // namespace opvet
