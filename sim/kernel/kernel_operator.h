#pragma once

// The Ascend C kernel API, as opvet simulates it. docs/simulator-checks.md lists what it covers.

#include "opvet/copies.h"
#include "opvet/elementwise.h"
#include "opvet/entry.h"
#include "opvet/indexing.h"
#include "opvet/library_math.h"
#include "opvet/lists.h"
#include "opvet/queues.h"
#include "opvet/reductions.h"
#include "opvet/registers.h"
#include "opvet/selection.h"
#include "opvet/sync.h"
