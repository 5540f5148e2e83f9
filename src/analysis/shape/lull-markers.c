#include "analysis/shape/lull-markers.h"

#include "model/capture/lull-links.h"
#include "query/lull-stems.h"

/* Steps lie among the outermost ranges. */
#define MAX_STEP_DEPTH 6
#define MAX_STEPS 4000000

/* A range that repeats less often than this, around one that repeats more, is an epoch. */
#define MIN_STEPS_IN_RUN 5

#define MAX_PATTERN_WORK 200000

/* What ranges of one stem, or work of one name, amount to. */
typedef struct
{
  LullNameId name;
  guint64 count;
  gint64 total_ns;
  LullSpan extent;

  guint64 last_place;
  guint64 spacing;
  guint64 n_regular;
} Candidate;

typedef struct
{
  const LullShape *shape;
  guint run;
  LullSpan span;
  LullRole marker; /* LULL_ROLE_NONE if no framework marks the steps */
  LullStems *stems;
} Search;

typedef void (*RangeFunc) (const LullFound *range, LullNameId stem, gpointer data);

static Candidate *
get_candidate (GHashTable *candidates, LullNameId name, LullSpan span)
{
  Candidate *candidate = g_hash_table_lookup (candidates, GUINT_TO_POINTER (name));

  if (candidate == NULL)
    {
      candidate = g_new0 (Candidate, 1);
      candidate->name = name;
      candidate->extent = span;
      g_hash_table_insert (candidates, GUINT_TO_POINTER (name), candidate);
    }
  candidate->extent = lull_span_join (candidate->extent, span);
  return candidate;
}

/* Operators, layers and frames have roles of their own, so they are never taken for the step. */
static void
for_ranges_in_lane (const Search *search, const LullTrack *track, guint number, RangeFunc func, gpointer data)
{
  const LullLane *lane = &track->lanes[number];
  guint64 end = lull_lane_find_start (lane, search->span.end_ns);
  LullEvent events[128];

  for (guint64 at = lull_lane_find (lane, search->span.start_ns); at < end; at += G_N_ELEMENTS (events))
    for (guint i = 0, n_read = lull_lane_read (lane, at, events, (guint) MIN (end - at, G_N_ELEMENTS (events)));
         i < n_read; i++)
      if (lull_shape_get_role (search->shape, events[i].name) == search->marker && events[i].kind == LULL_EVENT_RANGE
          && (search->marker != LULL_ROLE_NONE || !(events[i].flags & LULL_EVENT_UNFINISHED)))
        func (&(LullFound){ events[i], { track->id, number, at + i } },
              search->marker != LULL_ROLE_NONE ? LULL_NO_NAME : lull_stems_get (search->stems, events[i].name), data);
}

static void
for_ranges (const Search *search, const LullProcess *process, RangeFunc func, gpointer data)
{
  const LullCapture *capture = search->shape->capture;
  guint depth = search->marker != LULL_ROLE_NONE ? LULL_MAX_DEPTH : MAX_STEP_DEPTH;
  const LullTrack *end;

  for (const LullTrack *track = lull_find_host_tracks (capture, process, &end); track < end; track++)
    if (track->kind == LULL_TRACK_RANGES)
      for (guint lane = 0; lane < MIN (track->n_lanes, depth); lane++)
        for_ranges_in_lane (search, track, lane, func, data);
}

static void
count_range (const LullFound *range, LullNameId stem, gpointer data)
{
  Candidate *candidate = get_candidate (data, stem, lull_event_span (&range->event));
  guint64 place = ((guint64) range->ref.track << 32 | range->ref.lane) + 1;

  candidate->count++;
  lull_add_time (&candidate->total_ns, lull_event_get_duration (&range->event));
  /* Counts the repeats within one lane: the same range once on each thread is no step. */
  candidate->n_regular += candidate->last_place == place;
  candidate->last_place = place;
}

static gboolean
may_be_step (const LullCapture *capture, const Candidate *candidate, LullSpan active)
{
  gint64 extent_ns = lull_span_length (lull_span_intersect (candidate->extent, active));
  gboolean is_own = lull_capture_get_name (capture, candidate->name).privacy == LULL_PRIVACY_USER;

  return candidate->n_regular > 0 && candidate->count <= MAX_STEPS && extent_ns >= lull_span_length (active) / 3
         && candidate->total_ns >= extent_ns / (is_own ? 20 : 2);
}

static gboolean
covers_more (const Candidate *a, const Candidate *b)
{
  return b == NULL || a->total_ns > b->total_ns
         || (a->total_ns == b->total_ns && a->extent.start_ns < b->extent.start_ns);
}

static const Candidate *
choose_range (const LullCapture *capture, GHashTable *candidates, LullSpan active)
{
  g_autoptr (GList) all = g_hash_table_get_values (candidates);
  const Candidate *widest = NULL;
  const Candidate *inner = NULL;

  for (const GList *item = all; item != NULL; item = item->next)
    if (may_be_step (capture, item->data, active) && covers_more (item->data, widest))
      widest = item->data;
  for (const GList *item = all; item != NULL && widest != NULL && widest->count < MIN_STEPS_IN_RUN; item = item->next)
    {
      const Candidate *other = item->data;

      if (may_be_step (capture, other, active) && other->count >= 3 * widest->count
          && other->total_ns >= widest->total_ns / 2 && covers_more (other, inner))
        inner = other;
    }
  return inner != NULL ? inner : widest;
}

typedef struct
{
  LullNameId stem;
  GArray *markers;
} Collection;

static void
collect_range (const LullFound *range, LullNameId stem, gpointer data)
{
  const Collection *collection = data;

  if (stem == collection->stem && collection->markers->len < MAX_STEPS)
    g_array_append_vals (collection->markers, range, 1);
}

static void
list_in_process (Search *search, const LullProcessShape *process, GArray *markers)
{
  static const LullRole known[] = { LULL_ROLE_SERVING_STEP, LULL_ROLE_STEP };
  g_autoptr (GHashTable) candidates = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  LullSpan active = process->streams->len > 0 ? process->work : search->shape->capture->span;
  const Candidate *best;

  /* A host that runs ahead has taken its last step long before the GPU. */
  if (process->queued_from_ns > active.start_ns)
    active.end_ns = MIN (active.end_ns, process->queued_from_ns);
  for (guint i = 0; i < G_N_ELEMENTS (known) && markers->len == 0; i++)
    {
      search->marker = known[i];
      if (search->shape->has_role[known[i]])
        for_ranges (search, process->process, collect_range, &(Collection){ LULL_NO_NAME, markers });
    }
  if (markers->len > 0)
    return;

  search->marker = LULL_ROLE_NONE;
  for_ranges (search, process->process, count_range, candidates);
  best = choose_range (search->shape->capture, candidates, lull_span_intersect (active, search->span));
  if (best != NULL && best->name != LULL_NO_NAME)
    for_ranges (search, process->process, collect_range, &(Collection){ best->name, markers });
}

/* Ranks take each step together, so the first that shows steps stands for all. */
LullNameId
lull_list_step_ranges (const LullShape *shape, guint run, LullSpan span, GArray *markers)
{
  const LullCapture *capture = shape->capture;
  g_autoptr (LullStems) stems = lull_stems_new (capture);
  Search search = { shape, run, span, .stems = stems };
  guint n_searched = 0;

  for (guint i = 0; i < capture->n_processes && markers->len == 0 && n_searched < LULL_MAX_DEPTH; i++)
    if (capture->processes[i].run == run && (shape->processes[i].streams->len > 0 || capture->n_gpus == 0))
      {
        list_in_process (&search, &shape->processes[i], markers);
        n_searched++;
      }
  return markers->len > 0 ? g_array_index (markers, LullFound, 0).event.name : LULL_NO_NAME;
}

/* Work that comes back after the same number of others every time marks the period; the rarest such marks the step. */
static const Candidate *
choose_anchor (const LullTrack *stream, LullSpan span, GHashTable *candidates)
{
  LullLaneScan scan = lull_lane_scan (stream, 0, span, 0);
  const Candidate *best = NULL;
  guint64 n_work = 0;
  GHashTableIter items;
  Candidate *other;
  LullFound work;

  for (; n_work < MAX_PATTERN_WORK && lull_lane_scan_next (&scan, &work); n_work++)
    {
      other = get_candidate (candidates, work.event.name, lull_event_span (&work.event));
      other->n_regular += other->count > 1 && n_work - other->last_place == other->spacing;
      other->spacing = n_work - other->last_place;
      other->last_place = n_work;
      other->count++;
    }
  for (g_hash_table_iter_init (&items, candidates); g_hash_table_iter_next (&items, NULL, (gpointer *) &other);)
    if (other->count >= 4 && other->n_regular >= (other->count - 2) * 3 / 4
        && other->spacing * other->count >= n_work / 2
        && (best == NULL || other->spacing > best->spacing
            || (other->spacing == best->spacing && other->extent.start_ns < best->extent.start_ns)))
      best = other;
  return best;
}

void
lull_list_step_anchors (const LullShape *shape, guint run, LullSpan span, GArray *markers)
{
  const LullGpu *gpu = lull_shape_get_main_gpu (shape, run);
  g_autoptr (GHashTable) candidates = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  const LullTrack *busiest = NULL;
  const Candidate *anchor;
  gint64 most_ns = -1;
  LullFound work;

  for (guint i = 0; gpu != NULL && i < shape->gpus[gpu->index].streams->len; i++)
    {
      const LullTrack *stream = g_ptr_array_index (shape->gpus[gpu->index].streams, i);
      gint64 busy_ns = lull_track_get_busy_time (stream, span);

      if (busy_ns > most_ns)
        busiest = stream;
      most_ns = MAX (most_ns, busy_ns);
    }
  anchor = busiest != NULL ? choose_anchor (busiest, span, candidates) : NULL;
  if (anchor == NULL || busiest->n_events / anchor->spacing > MAX_STEPS)
    return;
  for (LullLaneScan scan = lull_lane_scan (busiest, 0, span, 0); lull_lane_scan_next (&scan, &work);)
    if (work.event.name == anchor->name)
      g_array_append_val (markers, work);
}
