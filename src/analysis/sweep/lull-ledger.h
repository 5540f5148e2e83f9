#pragma once

/* Groups stalls into findings, and gives the larger ones a scenario to be replayed in. */

#include "analysis/lull-finding.h"

/* A wait this long counts by itself; shorter ones count where they add up. */
#define LULL_NOTABLE_NS LULL_MS

#define LULL_MAX_STALL_LINKS 6

/* One stretch of one wait. */
typedef struct
{
  LullSpan span;
  LullTrackId track;
  LullCause cause;
  LullConfidence confidence;
  LullNameId culprit; /* what groups it with others of its cause */
  guint32 party;      /* groups it further: the late rank, or the process that was held up */
  gboolean is_startup;
  guint n_links;
  LullLink chain[LULL_MAX_STALL_LINKS];
} LullStall;

static inline void
lull_stall_link (LullStall *self, LullPart part, LullEventRef event)
{
  if (event.track != LULL_NO_TRACK && self->n_links < LULL_MAX_STALL_LINKS)
    self->chain[self->n_links++] = (LullLink){ event, part, 1 };
}

static inline gboolean
lull_stall_blame (LullStall *self, LullCause cause, LullConfidence confidence, LullNameId culprit)
{
  self->cause = cause;
  self->confidence = confidence;
  self->culprit = culprit;
  self->party = 0;
  return TRUE;
}

typedef struct
{
  guint64 key;
  LullFinding finding; /* without its occurrences */
  GArray *occurrences; /* LullOccurrence, among them the longest */
  gint64 shortest_kept_ns;

  gint64 longest_ns; /* of a single wait */
  gint64 recorded_ns;
  guint scenario;
} LullAccount;

typedef struct _LullLedger LullLedger;

/* Counts what lies in @span. An account gets a scenario, while any is left, once it totals @replay_from_ns. */
LullLedger *lull_ledger_new (guint n_tracks, LullSpan span, gint64 replay_from_ns);
void lull_ledger_free (LullLedger *self);

/* Gives the account with this key a scenario from the start. */
void lull_ledger_reserve (LullLedger *self, guint64 key);

/* Returns the scenario in which the stall is fixed, or 0. */
guint lull_ledger_add (LullLedger *self, const LullStall *stall);

/* The scenario in which waits of this kind do not happen, or 0. */
guint lull_ledger_find_scenario (LullLedger *self, LullCause cause, LullNameId culprit, guint32 party);

/* Returns: (transfer none): the LullAccount items, each with its occurrences sorted. */
GPtrArray *lull_ledger_close (LullLedger *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullLedger, lull_ledger_free)
