#pragma once

/* Matches communication kernels across ranks. A meeting is one collective or transfer, and an arrival is one rank's
 * kernel in it. The graph and the table of ranks share this matching. */

#include "model/lull-time.h"

/* One rank's communication kernel. */
typedef struct
{
  LullSpan span;
  gint64 communicator; /* 0 if unknown */
  guint32 name;        /* any number that is equal for equal names */
  guint32 rank;
  guint32 run;
  guint32 tag;          /* any number by which the caller finds the kernel again; unique */
  guint8 ends_together; /* true for a collective; a send can end long before its receive */

  /* private */
  guint8 is_matched;
} LullArrival;

/* Called for each meeting, with @members sorted by their end. An unmatched kernel makes a meeting of one. */
typedef void (*LullMeetingFunc) (const LullArrival *const *members, guint n_members, gpointer data);

/* Reorders @arrivals, which holds LullArrival items. Their ranks must be below @n_ranks. */
void lull_find_meetings (GArray *arrivals, guint n_ranks, LullMeetingFunc func, gpointer data);
