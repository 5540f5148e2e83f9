/* Waiting for data. */

#include <glib/gi18n.h>

#include "analysis/mistakes/lull-mistakes.h"

/* Stopping and forking worker processes takes at least this long. */
#define RESTART_NS (5 * LULL_MS)

/* All fetches of a batch between two consecutive GPU calls of a thread. */
typedef struct
{
  const LullMark *last;
  LullSpan stretch;
  gboolean has_pause_between;
  gboolean has_pause_before;
} Fetch;

static gboolean
has_workers (const LullInquiry *inquiry, const LullMark *mark)
{
  return lull_shape_get_role (inquiry->graph->shape, mark->range.event.name) == LULL_ROLE_LOAD_BATCH_FROM_WORKERS;
}

static GArray *
list_fetches (LullInquiry *inquiry)
{
  const GArray *marks = lull_inquiry_get_marks (inquiry, LULL_ROLE_LOAD_BATCH);
  GArray *fetches = g_array_new (FALSE, FALSE, sizeof (Fetch));

  for (guint i = 0; i < marks->len; i++)
    {
      const LullMark *mark = &g_array_index (marks, LullMark, i);
      const LullEvent *range = &mark->range.event;
      Fetch fetch = { mark, lull_inquiry_widen (inquiry, mark->chain, lull_event_span (range)) };
      Fetch *previous = fetches->len > 0 ? &g_array_index (fetches, Fetch, fetches->len - 1) : NULL;
      gint64 pause_ns = range->start_ns - fetch.stretch.start_ns;

      if (previous != NULL && previous->last->chain == mark->chain && range->start_ns < previous->stretch.end_ns)
        {
          if (range->start_ns < previous->last->range.event.end_ns)
            continue;
          previous->has_pause_between |= range->start_ns - previous->last->range.event.start_ns >= RESTART_NS
                                         && (!has_workers (inquiry, previous->last)
                                             || range->start_ns - previous->last->range.event.end_ns >= RESTART_NS);
          previous->last = mark;
          previous->stretch.end_ns = fetch.stretch.end_ns;
          continue;
        }
      fetch.has_pause_before = pause_ns >= 2 * RESTART_NS && lull_event_get_duration (range) >= pause_ns;
      g_array_append_val (fetches, fetch);
    }
  return fetches;
}

/* When workers restart, the fetch that ends an epoch is followed by a pause to fork them, and then by a slow fetch of
 * the next epoch's first batch. If the epoch's last fetch has no range, look for a pause that only a few fetches
 * have. */
static void
find_restarts (LullInquiry *inquiry, LullMistake mistake)
{
  g_autoptr (GArray) fetches = list_fetches (inquiry);
  guint n_paused = 0;

  for (guint i = 0; i < fetches->len; i++)
    n_paused += g_array_index (fetches, Fetch, i).last->range.event.start_ns
                    - g_array_index (fetches, Fetch, i).stretch.start_ns
                >= RESTART_NS;
  for (guint i = 0; i < fetches->len; i++)
    {
      const Fetch *fetch = &g_array_index (fetches, Fetch, i);

      if (has_workers (inquiry, fetch->last)
          && (fetch->has_pause_between || (fetch->has_pause_before && n_paused <= fetches->len / 3)))
        lull_inquiry_add_episode (inquiry, mistake, fetch->last->chain, fetch->stretch, fetch->last->range.ref);
    }
  lull_inquiry_claim_episodes (inquiry, mistake, LULL_CONFIDENCE_INFERRED);
}

const LullMistakeInfo lull_loader_restart = {
  .id = "loader-restart",
  .label = N_ ("DataLoader restarts"),
  .find = find_restarts,
  .fix = LULL_FIX_HOST,
  .phrases = {
    .titles = { { N_ ("The DataLoader starts its workers anew in each epoch") } },
    .explanation = { { N_ ("The GPU lost {time} at the start of an epoch, while the DataLoader forked its workers and waited for their first batch.") } },
    .evidence = { { N_ ("A pause and then a slow fetch come together, and only in some steps.") } },
    .advice = { { N_ ("Pass persistent_workers=True to the DataLoader, and create it once, outside the loop over epochs.") } },
    .wants = LULL_WANT_STACKS,
  },
};

static void
find_fetches (LullInquiry *inquiry, LullMistake mistake)
{
  const GArray *marks = lull_inquiry_get_marks (inquiry, LULL_ROLE_LOAD_BATCH);
  LullMistake restart = lull_mistake_from_info (&lull_loader_restart);

  for (guint i = 0; i < marks->len; i++)
    {
      const LullMark *mark = &g_array_index (marks, LullMark, i);
      LullSpan span = lull_event_span (&mark->range.event);

      if (!lull_inquiry_is_in_episode (inquiry, restart, mark->chain, lull_span_get_middle (span)))
        lull_inquiry_add_episode (inquiry, mistake, mark->chain, span, mark->range.ref);
    }
  lull_inquiry_claim_episodes (inquiry, mistake, LULL_CONFIDENCE_RECORDED);
}

const LullMistakeInfo lull_data_loader = {
  .id = "data-loader",
  .label = N_ ("Data loading"),
  .find = find_fetches,
  .fix = LULL_FIX_HOST,
  .phrases = {
    .titles = { { N_ ("The DataLoader’s workers cannot keep up with the GPU"), .role = LULL_ROLE_LOAD_BATCH_FROM_WORKERS }, { N_ ("The GPU waits while the DataLoader prepares each batch"), .platform = LULL_FOR_TORCH }, { N_ ("The GPU waits for the input pipeline") } },
    .explanation = { { N_ ("The GPU lost {time} while {where} fetched the next batch.") } },
    .evidence = { { N_ ("The time lies inside the framework’s own range for fetching a batch.") } },
    .advice = { { N_ ("Raise num_workers, up to the number of cores for each GPU. If that is not enough, make each sample cheaper: decode and resize ahead of time, keep the data on a local disk, or augment on the GPU."), .role = LULL_ROLE_LOAD_BATCH_FROM_WORKERS },
                { N_ ("Load in other processes while the GPU works: DataLoader(…, num_workers=8, pin_memory=True, persistent_workers=True)."), .platform = LULL_FOR_TORCH },
                { N_ ("Prepare batches in parallel and ahead of their use, as with map(…, num_parallel_calls=AUTOTUNE) and prefetch(AUTOTUNE).") } },
    .wants = LULL_WANT_STACKS,
  },
};
