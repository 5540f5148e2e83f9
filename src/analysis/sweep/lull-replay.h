#pragma once

/* Replays the run in several scenarios at once, each with one finding fixed.
 *
 * A moment's place in a scenario is kept as its lead: how much earlier than recorded it happens there. A moment follows
 * the last of its dependencies, and keeps whatever delay the capture shows beyond that one. */

#include "model/lull-event.h"

/* Scenario 0 fixes nothing, so it also stands for "no scenario". */
#define LULL_N_SCENARIOS 16

#define LULL_NEVER (-LULL_TIME_MAX)

/* The critical path that leads to a moment, newest stretch first. Moments share their common past. */
typedef struct _LullPath LullPath;
struct _LullPath
{
  LullPath *before;
  gint64 start_ns;
  LullTrackId track;
  guint32 n_references;
};

/* Something that can be waited for: the end of a call or of GPU work. */
typedef struct
{
  double leads[LULL_N_SCENARIOS];
  gint64 time_ns;
  LullEventRef event;
  LullNameId name;
  LullPath *path;
} LullMoment;

#define LULL_NO_MOMENT ((LullMoment){ .time_ns = LULL_NEVER, .event = LULL_NO_EVENT })

typedef struct
{
  const LullMoment *from;
  gint64 time_ns;    /* when it was met; later than the dependent moment if the capture contradicts it */
  gint64 latency_ns; /* the least that usually passes after it */
  guint fixed_in;    /* the scenario that does without it */
} LullDependency;

void lull_moment_clear (LullMoment *self);
void lull_moment_copy (LullMoment *self, const LullMoment *from);

/* Makes @self the later of the two, in every scenario. */
void lull_moment_join (LullMoment *self, const LullMoment *other);

/* Gives @self the leads and the path of something that happens on @track at @time_ns, after the dependencies. @self may
 * be one of them, and the first is never fixed. Returns the delay that none of them accounts for. */
gint64 lull_moment_follow (LullMoment *self, LullTrackId track, gint64 time_ns, const LullDependency *dependencies,
                           guint n_dependencies);

/* For a wait of @waited_ns for some earlier progress of @other, whose own moment is no longer known. */
void lull_moment_keep_pace (LullMoment *self, const LullMoment *other, gint64 waited_ns, guint fixed_in);

/* Takes @saved_ns out of one scenario. */
static inline void
lull_moment_credit (LullMoment *self, guint scenario, gint64 saved_ns)
{
  if (scenario != 0)
    self->leads[scenario] += (double) saved_ns;
}
