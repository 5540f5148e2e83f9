#pragma once

/* Runs the stages of the analysis. A long run is cut into windows of time, and a survey holds the results for one
 * window: its dependency graph, its stalls, its mistakes (the inquiry), and the plan for replaying it. */

#include "analysis/mistakes/lull-mistakes.h"
#include "analysis/replay/lull-plan.h"

/* Each "take" function replaces the contents, and reuses the memory. */
typedef struct
{
  LullGraph *graph;
  LullStalls *stalls;
  LullInquiry *inquiry;

  /* Valid after lull_survey_take_all(); the plan also after lull_survey_take_plan() */
  LullPlan *plan;
  GArray *path;         /* LullPathSegment, the latest first */
  GPtrArray *exposures; /* for each GPU, the result of lull_list_exposures() */
} LullSurvey;

LullSurvey *lull_survey_new (const LullShape *shape);
void lull_survey_free (LullSurvey *self);

/* Finds the stalls in @span, with their causes and mistakes. @only is the one process to look at, or NULL for all. */
void lull_survey_take_stalls (LullSurvey *self, LullSpan span, const LullProcess *only);

/* Finds the stalls and their causes, and builds the plan. Does not look for mistakes. */
void lull_survey_take_plan (LullSurvey *self, LullSpan span);

/* Does both of the above, traces the critical path of @run, and examines the GPUs' work. */
void lull_survey_take_all (LullSurvey *self, LullSpan span, guint run);

/* Calls @take for each window of @span, on all cores; @is_alone says that there is only one window. @merge gets each
 * result, which must not be NULL. It runs for one window at a time and in order, so that the outcome does not depend on
 * the number of cores. */
typedef gpointer (*LullTakeFunc) (LullSurvey *survey, LullSpan window, gboolean is_alone, gpointer data);
typedef void (*LullMergeFunc) (gpointer result, gpointer data);
void lull_survey_windows (const LullShape *shape, LullSpan span, LullTakeFunc take, LullMergeFunc merge, gpointer data,
                          GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullSurvey, lull_survey_free)
