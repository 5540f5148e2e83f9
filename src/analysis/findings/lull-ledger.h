#pragma once

/* Groups stalls by the fix that would remove them. Each group is an account, and a ledger holds all accounts. Each
 * window gets a ledger of its own, and these are merged. The accounts that are worth listing become findings. */

#include "analysis/causes/lull-stalls.h"
#include "analysis/lull-election.h"

typedef struct
{
  guint32 run;
  LullNameId culprit; /* the culprit and the party are as in LullStall, or 0 for a mistake */
  guint32 party;
  guint8 cause; /* LULL_N_CAUSES for a mistake, and for the host time in one range */
  LullMistake mistake;
  guint8 phase;       /* LullPhase; warm-up counts as set-up */
  guint8 is_possible; /* keeps stalls with the confidence "possible" apart from surer ones */
} LullAccountKey;

typedef struct
{
  LullAccountKey key;
  GArray *stalls;          /* indexes into the window's stalls; NULL in a merged ledger */
  GArray *occurrences;     /* LullOccurrence: the longest ones, and some more until lull_account_trim() */
  gint64 shortest_kept_ns; /* an occurrence must be longer than this to be kept */

  guint64 count;
  gint64 total_ns;
  gint64 longest_ns; /* of a single wait */
  gint64 causes_ns[LULL_N_CAUSES];
  gint64 confidences_ns[LULL_CONFIDENCE_RECORDED + 1];
  gint64 warm_up_ns;

  /* A running majority vote, weighted by time, for the GPU whose rank these stalls made late. G_MAXUINT32 is none. */
  LullElection late_gpu;

  gint64 gain_ns;
  gint64 step_gain_ns;
  gint64 replayed_ns; /* the part of total_ns that lies in windows whose gain is known */
} LullAccount;

typedef struct
{
  GPtrArray *accounts;

  /* private */
  GHashTable *by_key;
} LullLedger;

LullLedger *lull_ledger_new (void);
void lull_ledger_free (LullLedger *self);

/* Enters each stall that counts into its account, cut to the window. */
void lull_ledger_add_stalls (LullLedger *self, const LullStalls *stalls);

/* Adds another window's accounts. @stems gives culprits that differ only in a number the same name. */
void lull_ledger_merge (LullLedger *self, const LullLedger *other, LullStems *stems);

/* Sorts the occurrences, the longest first, and keeps LULL_MAX_OCCURRENCES of them. */
void lull_account_trim (LullAccount *self);

/* The cause with most time in the account. */
LullCause lull_account_get_cause (const LullAccount *self);

/* The phase at @time_ns. As in an account's key, warm-up counts as set-up. */
LullPhase lull_ledger_find_phase (const LullRunShape *run, gint64 time_ns);

/* Fills in an occurrence from a single stall. */
void lull_occurrence_set (LullOccurrence *self, const LullGraph *graph, const LullStall *stall);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullLedger, lull_ledger_free)
