/* A collective ends on all ranks at once, so a steady difference between its ends in two files is their clocks'. */

#include "model/capture/lull-skew.h"

#include "model/capture/lull-capture-private.h"
#include "model/index/lull-merge.h"
#include "model/lull-median.h"

#define MAX_COLLECTIVES 512
#define MIN_PAIRS 3

/* Ranks start recording at slightly different times, so one's first collective may be another's fifth. */
#define MAX_SHIFT 16

/* Real ends differ by a little. More scatter means that the pairs are wrong; a smaller difference proves no skew. */
#define MAX_SCATTER_NS (200 * LULL_US)
#define MIN_SKEW_NS (20 * LULL_US)

/* The same steady program fits itself at any distance. Without ranks, calendar clocks are believed to this much. */
#define MAX_UNRANKED_SKEW_NS (60 * LULL_SECOND)

/* How many earlier runs one is tried against. */
#define MAX_TRIED_RUNS 8

typedef struct
{
  gint64 skew_ns;
  gint64 scatter_ns;
  gboolean is_plausible; /* as the clocks stand, no rank leaves a collective before the other has come */
  gboolean is_steady;    /* three quarters of the pairs bear the skew out */
} Fit;

static gboolean
names_collectives (const LullIndex *index)
{
  for (LullNameId id = 0; id < lull_index_count (index, LULL_SECTION_NAMES); id++)
    if (lull_index_get_name (index, id).role == LULL_ROLE_COLLECTIVE)
      return TRUE;
  return FALSE;
}

/* The indexes between which a source's GPUs lie. */
typedef struct
{
  guint first;
  guint end;
} GpuRange;

/* Returns: (transfer full): one for each source. */
static GpuRange *
find_gpu_ranges (const LullCapture *capture)
{
  GpuRange *ranges = g_new0 (GpuRange, capture->n_sources);

  for (const LullTrack *track = capture->tracks; track < capture->tracks + capture->n_tracks; track++)
    if (track->kind == LULL_TRACK_STREAM)
      {
        GpuRange *range = &ranges[track->source - capture->sources];

        *range = (GpuRange){ range->end > 0 ? range->first : track->gpu->index, track->gpu->index + 1 };
      }
  return ranges;
}

/* Returns: the first collectives on the source's first GPU that has any. */
static GArray *
list_collectives (const LullCapture *capture, const LullSource *source, GpuRange gpus)
{
  GArray *collectives = g_array_new (FALSE, FALSE, sizeof (LullEvent));

  for (guint gpu = gpus.first; gpu < gpus.end && collectives->len == 0; gpu++)
    {
      g_autoptr (LullMerge) work = lull_merge_new ();
      const LullEvent *event;

      for (const LullTrack *track = capture->gpus[gpu].busy;
           track != NULL && track < capture->tracks + capture->n_tracks && track->gpu == &capture->gpus[gpu]; track++)
        if (track->kind == LULL_TRACK_STREAM && track->source == source)
          lull_merge_add_track (work, track, -LULL_TIME_MAX);
      while (collectives->len < MAX_COLLECTIVES && (event = lull_merge_next (work, NULL)) != NULL)
        if (lull_capture_get_name (capture, event->name).role == LULL_ROLE_COLLECTIVE)
          g_array_append_val (collectives, *event);
    }
  return collectives;
}

static Fit
fit_pairs (const GArray *reference, const GArray *other, int shift)
{
  gint64 differences[MAX_COLLECTIVES];
  guint n_pairs = 0;
  guint n_close = 0;
  Fit fit = { .is_plausible = TRUE };

  for (int i = MAX (0, -shift); i < (int) reference->len && i + shift < (int) other->len; i++)
    {
      const LullEvent *a = &g_array_index (reference, LullEvent, i);
      const LullEvent *b = &g_array_index (other, LullEvent, i + shift);

      if (a->name != b->name || a->value != b->value)
        continue;
      differences[n_pairs++] = a->end_ns - b->end_ns;
      fit.is_plausible &= a->start_ns <= b->end_ns && b->start_ns <= a->end_ns;
    }
  if (n_pairs < MAX (MIN_PAIRS, MIN (reference->len, other->len) / 2))
    return (Fit){ 0, G_MAXINT64 };

  fit.skew_ns = lull_median (differences, n_pairs);
  for (guint i = 0; i < n_pairs; i++)
    n_close += ABS (differences[i] - fit.skew_ns) <= MAX_SCATTER_NS;
  fit.is_steady = 4 * n_close >= 3 * n_pairs;
  fit.scatter_ns = lull_scatter (differences, n_pairs);
  return fit;
}

/* Ranks that take turns on one GPU end a collective far apart, and then wrong pairs can fit tighter than the right. */
static gboolean
fits_better (const Fit *fit, const Fit *best)
{
  gboolean is_as_tight = fit->scatter_ns / 2 <= best->scatter_ns;

  if (fit->is_plausible != best->is_plausible)
    return fit->is_plausible;

  /* A steady job fits at every shift, and then the clocks are believed as far as they can be. */
  return fit->scatter_ns < best->scatter_ns / 2
         || (is_as_tight && fit->scatter_ns != G_MAXINT64 && ABS (fit->skew_ns) < ABS (best->skew_ns));
}

gboolean
lull_estimate_skew (const GArray *reference, const GArray *other, gint64 *skew_ns)
{
  Fit best = fit_pairs (reference, other, 0);

  for (int shift = -MAX_SHIFT; shift <= MAX_SHIFT; shift++)
    {
      Fit fit = fit_pairs (reference, other, shift);

      if (fits_better (&fit, &best))
        best = fit;
    }
  if (best.is_plausible && !best.is_steady)
    {
      *skew_ns = 0;
      return TRUE;
    }
  if (best.scatter_ns > MAX_SCATTER_NS)
    return FALSE;
  *skew_ns = ABS (best.skew_ns) > MAX (MIN_SKEW_NS, 4 * best.scatter_ns) ? best.skew_ns : 0;
  return TRUE;
}

static gboolean
share_a_host (const LullSource *a, const LullSource *b)
{
  const char *host = lull_source_get_fact (a, LULL_FACT_HOST);

  return host != NULL && g_strcmp0 (host, lull_source_get_fact (b, LULL_FACT_HOST)) == 0;
}

static gboolean
share_a_clock (const LullSource *a, const LullSource *b)
{
  return !((a->clock.known | b->clock.known) & LULL_CLOCK_ZERO) && share_a_host (a, b);
}

/* The first source with collectives of those that the clocks alone put in one run. */
typedef struct
{
  LullSource *source;
  GArray *collectives;
} Reference;

static void
clear_reference (gpointer data)
{
  g_array_unref (((Reference *) data)->collectives);
}

/* The clocks of two machines can differ by more than the length of a recording. */
static gboolean
join_job (LullCapturePrivate *self, const Reference *reference, LullSource *source, const GArray *collectives)
{
  const LullSource *other = reference->source;
  gboolean are_ranked =
      self->states[source - self->sources].rank != LULL_NO_ID && self->states[other - self->sources].rank != LULL_NO_ID;
  gboolean are_dated = (source->clock.known & other->clock.known & LULL_CLOCK_UTC) != 0;
  gint64 skew_ns;

  if ((are_ranked && !lull_capture_runs_complement (self, other->run, source->run))
      || (share_a_host (other, source) && !are_ranked) || share_a_clock (other, source)
      || !lull_estimate_skew (reference->collectives, collectives, &skew_ns)
      || (are_dated && !are_ranked && ABS (skew_ns) > MAX_UNRANKED_SKEW_NS))
    return FALSE;

  source->skew_ns = lull_add_wrapping (other->skew_ns, skew_ns);
  lull_capture_join_runs (self, other->run, source->run);
  return TRUE;
}

static void
follow (const Reference *reference, LullSource *source, const GArray *collectives)
{
  gint64 skew_ns = 0;

  if (!share_a_clock (reference->source, source))
    lull_estimate_skew (reference->collectives, collectives, &skew_ns);
  source->skew_ns = lull_add_wrapping (reference->source->skew_ns, skew_ns);
}

gboolean
lull_capture_find_skews (LullCapturePrivate *self)
{
  guint n_recordings = lull_capture_count_recordings (self);
  g_autoptr (GArray) references = g_array_new (FALSE, FALSE, sizeof (Reference));
  g_autofree guint *runs = g_new (guint, n_recordings);      /* as the clocks alone have them */
  g_autofree guint *ordinals = g_new0 (guint, n_recordings); /* of those runs' references, from 1 */
  g_autofree GpuRange *gpu_ranges = find_gpu_ranges (&self->capture);
  gboolean is_skewed = FALSE;

  g_array_set_clear_func (references, clear_reference);
  for (guint i = 0; i < n_recordings; i++)
    runs[i] = self->sources[i].run;

  for (guint i = 0; i < n_recordings && n_recordings > 1; i++)
    {
      LullSource *source = &self->sources[i];
      g_autoptr (GArray) collectives = NULL;

      if (source->cycle > 0 || !names_collectives (self->states[i].info.index))
        continue;
      collectives = list_collectives (&self->capture, source, gpu_ranges[i]);
      if (ordinals[runs[i]] > 0)
        {
          follow (&g_array_index (references, Reference, ordinals[runs[i]] - 1), source, collectives);
          continue;
        }
      for (guint tried = 0; tried < MIN (references->len, MAX_TRIED_RUNS); tried++)
        if (join_job (self, &g_array_index (references, Reference, tried), source, collectives))
          break;
      g_array_append_vals (references, &(Reference){ source, g_steal_pointer (&collectives) }, 1);
      ordinals[runs[i]] = references->len;
    }

  for (guint i = 0; i < n_recordings; i++)
    {
      self->sources[i].skew_ns = self->sources[self->states[i].first_cycle].skew_ns;
      is_skewed |= self->sources[i].skew_ns != 0;
    }
  return is_skewed;
}
