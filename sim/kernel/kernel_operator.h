#pragma once

// The Ascend C kernel API, as opvet simulates it. docs/simulator-checks.md lists what it covers.

#include "opvet/copies.h"
#include "opvet/elementwise.h"
#include "opvet/entry.h"
#include "opvet/indexing.h"
#include "opvet/layout.h"
#include "opvet/library_950.h"
#include "opvet/library_math.h"
#include "opvet/library_norms.h"
#include "opvet/library_quantization.h"
#include "opvet/library_rows.h"
#include "opvet/library_softmax.h"
#include "opvet/library_sorting.h"
#include "opvet/lists.h"
#include "opvet/queues.h"
#include "opvet/reductions.h"
#include "opvet/registers.h"
#include "opvet/scalar_math.h"
#include "opvet/selection.h"
#include "opvet/sorting.h"
#include "opvet/sync.h"
