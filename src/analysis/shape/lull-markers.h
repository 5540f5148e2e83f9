#pragma once

/* The ways to find markers, which are the events that come once in each step of a program. lull-steps.c chooses between
 * these ways. Each appends LullFound items to @markers. */

#include "analysis/shape/lull-shape.h"

/* A framework's step ranges, or else the repeating range that covers most time. Returns the first marker's name, or
 * LULL_NO_NAME. */
LullNameId lull_list_step_ranges (const LullShape *shape, guint run, LullSpan span, GArray *markers);

/* An optimizer's ranges. Each is extended back to the end of the previous one, so that it covers a whole step. */
void lull_list_optimizer_steps (const LullShape *shape, guint run, LullSpan span, GArray *markers);

/* The launches of CUDA graphs, if the program launches few other kernels. */
void lull_list_graph_launches (const LullShape *shape, guint run, LullSpan span, GArray *markers);

/* Sorts by track, and then by start. */
void lull_sort_markers (GArray *markers);

/* Anchors: the runs of the rarest kernel or copy that recurs regularly, on the main GPU's busiest stream. */
void lull_list_step_anchors (const LullShape *shape, guint run, LullSpan span, GArray *markers);
