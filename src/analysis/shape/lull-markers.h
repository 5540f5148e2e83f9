#pragma once

/* What marks the repeating step or frame of a program. Each function appends LullFound items, by start within a track.
 */

#include "analysis/shape/lull-shape.h"

/* A framework's step markers, or else the outermost range of the user's that repeats. Returns its name. */
LullNameId lull_list_step_ranges (const LullShape *shape, guint run, LullSpan span, GArray *markers);

/* An optimizer's ranges, each drawn out back to the end of the one before it. */
void lull_list_optimizer_steps (const LullShape *shape, guint run, LullSpan span, GArray *markers);

/* The launches of graphs, in a program that launches little else. */
void lull_list_graph_launches (const LullShape *shape, guint run, LullSpan span, GArray *markers);

/* By track, and then by start. */
void lull_sort_markers (GArray *markers);

/* The rarest work that comes back regularly, on the run's fullest stream. */
void lull_list_step_anchors (const LullShape *shape, guint run, LullSpan span, GArray *markers);
