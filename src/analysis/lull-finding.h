#pragma once

/* A finding is a group of waits that one fix would remove. Each wait is an occurrence, and each occurrence has a chain:
 * the events that prove it, from what was held up back to the cause.
 *
 * Findings hold only numbers and references to events. lull_finding_describe() puts them into words. */

#include "analysis/lull-cause.h"
#include "model/privacy/lull-namer.h"

#define LULL_MAX_CHAIN 12
#define LULL_MAX_OCCURRENCES 1000
#define LULL_NO_GAIN G_MININT64

/* The part that an event plays in a chain. */
typedef enum
{
  LULL_PART_WAITER,   /* another rank's collective that waited. The late rank's collective is the next link */
  LULL_PART_HELD,     /* what was held up */
  LULL_PART_LAUNCH,   /* the call that launched the work in the previous link */
  LULL_PART_CULPRIT,  /* what a programmer would change */
  LULL_PART_BLOCKER,  /* the work or call that was waited for */
  LULL_PART_VIA,      /* an event in between, such as the call that made a stream wait */
  LULL_PART_TRANSFER, /* the copy that a call made */
  LULL_PART_RANGE,    /* the range or operator around the culprit */
  LULL_PART_EVIDENCE, /* a record that confirms the cause: a lock, a log line, a context switch */
  LULL_PART_EXPOSED,  /* host code that would have overlapped GPU work, had the culprit not synchronized */
} LullPart;

typedef struct
{
  LullEventRef event;
  guint32 part;    /* LullPart */
  guint32 repeats; /* how many similar waits this link stands for; at least 1 */
} LullLink;

typedef struct
{
  LullSpan span;
  gint64 lost_ns;    /* less than the span's length if the occurrence sums up many short waits */
  LullTrackId track; /* the stream or the thread's calls where the waiting happened */
  LullCause cause;   /* can differ from the finding's, because one mistake can have several causes */
  guint32 n_links;
  LullLink chain[LULL_MAX_CHAIN]; /* from what was held up to the root cause */
} LullOccurrence;

/* A known programming mistake, as an index into the table in mistakes/lull-mistakes.c. */
typedef guint8 LullMistake;

#define LULL_NO_MISTAKE ((LullMistake) 0)

/* Groups all waits of one mistake, or else the host time in one range, or else the waits with the same cause and
 * culprit. */
typedef struct
{
  LullCause cause; /* the largest, if there are several */
  LullConfidence confidence;
  LullNameId culprit; /* the name of the call, kernel or range to blame, or LULL_NO_NAME */
  LullMistake mistake;
  LullPhase phase;     /* the phase that holds most of its time */
  gboolean is_startup; /* in set-up or warm-up */
  gint32 late_gpu;     /* the index of the GPU whose rank this makes late for collectives, or -1 */
  guint64 count;       /* of all occurrences; only the longest LULL_MAX_OCCURRENCES are kept */
  gint64 total_ns;
  gint64 run_ns;       /* the length of its run's steady state, to turn the gain into a percentage */
  gint64 gain_ns;      /* how much sooner the run would end with this fixed, or LULL_NO_GAIN */
  gint64 step_gain_ns; /* in a paced run, how much sooner the affected steps would end; else LULL_NO_GAIN */
  LullEventRef source; /* the user's own Python frame, or a call with a stack; or LULL_NO_EVENT */
  guint32 n_occurrences;
  LullOccurrence *occurrences; /* the longest first; at least one */
} LullFinding;

/* Whether the finding is about wasteful work on a busy GPU, rather than a stall. */
static inline gboolean
lull_finding_is_work (const LullFinding *self)
{
  return lull_cause_get_family (self->cause) == LULL_FAMILY_WORK;
}

/* Returns: (nullable): the id for JSON, such as "data-loader"; NULL for LULL_NO_MISTAKE. */
const char *lull_mistake_get_id (LullMistake mistake);

/* The translated short name of the finding's mistake, or else of its cause. */
const char *lull_finding_get_label (const LullFinding *self);

/* The innermost frame of the user's own code. */
typedef struct
{
  char *file; /* or the binary; nullable */
  guint line; /* 0 if unknown */
  char *function;
} LullSourceLine;

/* Returns: (transfer full) (nullable): may read a call stack from the capture's file. */
LullSourceLine *lull_finding_dup_source (const LullFinding *self, const LullCapture *capture, LullNamer *namer);
void lull_source_line_free (LullSourceLine *self);

/* Returns: (transfer full): as in "train.py:31, save_checkpoint". */
char *lull_source_line_dup_text (const LullSourceLine *self);

/* A finding's sentences: translated, plain text. */
typedef struct
{
  char *title;
  char *explanation; /* what happened */
  char *evidence;    /* how we know */
  char *advice;      /* what to change */
  GStrv recapture;   /* commands that would record what is missing; may be empty */
  guint wants;       /* the LullWants flags behind those commands, for lull_list_recapture_for() */
} LullWords;

/* Describes the finding, with @occurrence as the example. May read a call stack from the capture's file. */
LullWords *lull_finding_describe (const LullFinding *self, guint occurrence, const LullCapture *capture,
                                  LullNamer *namer);
void lull_words_free (LullWords *self);

/* Translated, as in "held up". */
const char *lull_part_get_label (LullPart part);
const char *lull_part_get_id (LullPart part);

/* Only for findings from lull_analysis_explain(). All others belong to their analysis. */
void lull_finding_free (LullFinding *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullSourceLine, lull_source_line_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullWords, lull_words_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullFinding, lull_finding_free)
