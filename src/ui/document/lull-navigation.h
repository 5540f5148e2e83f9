#pragma once

/* Moves a document to what comes next, or with a negative @direction to what came before. These wrap around. */

#include "ui/document/lull-document.h"

/* In order of time, across all findings. */
void lull_go_to_stall (LullDocument *document, int direction);

/* Within the focused finding, in order of length. */
void lull_go_to_occurrence (LullDocument *document, int direction);

/* Stays with one thread's steps, and measures the step. */
void lull_go_to_step (LullDocument *document, int direction);

/* Reads a typed time, for an empty span, or two joined by "..". Fails if that lies outside the capture. */
gboolean lull_parse_destination (LullDocument *document, const char *text, LullSpan *span, GError **error);

/* Centres an instant, or shows and measures a stretch. */
void lull_go_to (LullDocument *document, LullSpan span);

/* Selects the step's range and brings the step into view. */
void lull_show_step (LullDocument *document, const LullStep *step);

/* Returns: (nullable): the longest of the steady state's slow steps. */
const LullStep *lull_find_worst_step (const LullAnalysis *analysis);
