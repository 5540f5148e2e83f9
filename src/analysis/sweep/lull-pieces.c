/* Counting a stall, and remembering it for the waits that it causes in turn. */

#include <string.h>

#include "analysis/sweep/lull-sweep-private.h"

#define MAX_PIECES 8192

void
lull_pieces_append (GArray *pieces, const LullPiece *piece)
{
  LullPiece *last = pieces->len > 0 ? &g_array_index (pieces, LullPiece, pieces->len - 1) : NULL;
  LullPiece rest = *piece;

  if (last != NULL)
    rest.span.start_ns = MAX (rest.span.start_ns, last->span.end_ns);
  if (lull_span_length (rest.span) == 0)
    return;
  if (pieces->len == MAX_PIECES)
    g_array_remove_range (pieces, 0, MAX_PIECES / 2);
  g_array_append_val (pieces, rest);
}

guint
lull_pieces_find (const GArray *pieces, gint64 time_ns)
{
  guint low = 0;
  guint high = pieces->len;

  if (high == 0 || g_array_index (pieces, LullPiece, high - 1).span.end_ns <= time_ns)
    return high;
  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (pieces, LullPiece, middle).span.end_ns <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

void
lull_sweep_answer (LullSweep *self, LullTrackId track, const LullStall *stall)
{
  if (self->wants_answers)
    self->options.observer->on_answer (track, stall, self->options.observer->data);
}

void
lull_sweep_answer_with_piece (LullSweep *self, LullTrackId track, const LullPiece *piece, LullSpan span)
{
  LullStall stall;

  if (!self->wants_answers)
    return;
  stall = g_array_index (self->stalls, LullStall, piece->stall);
  stall.span = span;
  lull_sweep_answer (self, track, &stall);
}

guint
lull_sweep_find_scenario (LullSweep *self, LullCause cause, LullNameId culprit)
{
  return self->options.ledger != NULL ? lull_ledger_find_scenario (self->options.ledger, cause, culprit, 0) : 0;
}

static gboolean
is_startup (LullSweep *self, const LullStall *stall)
{
  const LullProcess *owner = self->capture->tracks[stall->track].process;
  const LullProcessState *process = owner != NULL ? &self->processes[owner->index] : NULL;
  LullFamily family;

  if (stall->cause == LULL_CAUSE_CONTEXT_INIT)
    return TRUE;
  if (process == NULL || stall->span.end_ns > lull_process_get_startup_end (process) || !self->is_from_start)
    return FALSE;
  if (stall->cause == LULL_CAUSE_PROFILER_OVERHEAD || stall->cause == LULL_CAUSE_LAUNCH_BOUND
      || stall->cause == LULL_CAUSE_EXPLICIT_SYNC || stall->cause == LULL_CAUSE_MISSING_RECORDS)
    return stall->cause == LULL_CAUSE_PROFILER_OVERHEAD;
  family = lull_cause_get_family (stall->cause);
  return process->saw_start && family != LULL_FAMILY_STREAMS && family != LULL_FAMILY_SHARING;
}

guint
lull_sweep_record (LullSweep *self, LullStall *stall, GArray *pieces)
{
  const LullObserver *observer = self->options.observer;
  gboolean is_harmless = stall->cause >= LULL_CAUSE_PACING;

  if (lull_span_length (stall->span) == 0)
    return 0;
  stall->is_startup |= is_startup (self, stall);
  /* Two processes that hold each other up are two findings. */
  if (stall->cause == LULL_CAUSE_OTHER_PROCESS)
    stall->party = self->capture->tracks[stall->track].process->index;
  if (pieces != NULL)
    lull_pieces_append (pieces,
                        &(LullPiece){ stall->span, stall->cause, stall->confidence, self->stalls->len, LULL_NO_EVENT });
  if (self->wants_answers)
    g_array_append_val (self->stalls, *stall);
  lull_sweep_answer (self, stall->track, stall);
  if (is_harmless)
    return 0;

  if (observer != NULL && observer->on_stall != NULL)
    observer->on_stall (self->call, stall, observer->data);
  return self->options.ledger != NULL ? lull_ledger_add (self->options.ledger, stall) : 0;
}

void
lull_sweep_record_behind (LullSweep *self, LullStall *stall, const LullMoment *source, GArray *pieces)
{
  const LullStreamState *stream = source->event.track != LULL_NO_TRACK ? self->by_track[source->event.track] : NULL;
  LullSpan whole = stall->span;
  gint64 least_ns = MIN (LULL_NOTABLE_NS, lull_span_length (whole) / 4);

  if (stream != NULL && stream->pieces != pieces)
    for (guint i = lull_pieces_find (stream->pieces, whole.start_ns); i < stream->pieces->len; i++)
      {
        LullPiece root = g_array_index (stream->pieces, LullPiece, i);

        if (root.span.start_ns >= whole.end_ns)
          break;
        root.span = lull_span_intersect (root.span, whole);
        if (lull_span_length (root.span) < least_ns)
          continue;
        stall->span.end_ns = root.span.start_ns;
        lull_sweep_record (self, stall, pieces);
        stall->span = (LullSpan){ root.span.end_ns, whole.end_ns };
        if (pieces != NULL)
          lull_pieces_append (pieces, &root);
        lull_sweep_answer_with_piece (self, stall->track, &root, root.span);
      }
  lull_sweep_record (self, stall, pieces);
  stall->span = whole;
}
