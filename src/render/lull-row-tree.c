/* The usual arrangement of a capture's tracks. */

#include "render/lull-row.h"

#define MAX_OPEN_GPUS 4
#define MAX_OPEN_PROCESSES 4
#define MAX_OPEN_THREADS 6
#define MAX_OPEN_STREAMS 8
#define MAX_OPEN_COUNTERS 2
#define MAX_PROJECTED_LANES 8

/* Shares of a GPU's work. A minor stream is folded away among many; a main one shows its ranges from the start. */
#define MINOR_STREAM_SHARE 0.01
#define MAIN_STREAM_SHARE 0.3

typedef struct
{
  const LullCapture *capture;
  GPtrArray **gpu_tracks;     /* by the GPU's index */
  GPtrArray **process_tracks; /* those of no thread, by the process's index */
  GPtrArray **process_threads;
  guint *range_lanes; /* how deeply the ranges of a process's launching threads nest */
} Inventory;

static GPtrArray *
new_children (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) lull_row_free);
}

/* Takes @key. */
static LullRow *
add_row (LullRow *parent, LullRowKind kind, char *key)
{
  LullRow *row = g_new0 (LullRow, 1);

  *row = (LullRow){ .kind = kind, .key = key, .parent = parent, .slot = -1 };
  if (lull_row_is_group (row))
    row->children = new_children ();
  if (parent != NULL)
    {
      row->depth = parent->kind == LULL_ROW_ROOT ? 0 : parent->depth + 1;
      row->usual_rank = (int) parent->children->len + 1;
      g_ptr_array_add (parent->children, row);
    }
  return row;
}

static LullRow *
add_folded_group (LullRow *parent, LullRowKind kind, const char *owner_key)
{
  const char *name = kind == LULL_ROW_COUNTERS ? "counters" : "more";
  LullRow *row = add_row (parent, kind, g_strdup_printf ("%s/%s", owner_key, name));

  row->is_usually_folded = TRUE;
  return row;
}

/* Keys are saved, so they spell out kinds instead of numbering them. */
static const char *const kind_keys[LULL_N_TRACK_KINDS] = {
  [LULL_TRACK_BUSY] = "busy",
  [LULL_TRACK_CONTEXTS] = "contexts",
  [LULL_TRACK_GPU_RANGES] = "gpu-ranges",
  [LULL_TRACK_STREAM] = "stream",
  [LULL_TRACK_MIGRATIONS] = "migrations",
  [LULL_TRACK_THREAD_STATE] = "state",
  [LULL_TRACK_RANGES] = "ranges",
  [LULL_TRACK_FRAMES] = "frames",
  [LULL_TRACK_LIBRARY] = "library",
  [LULL_TRACK_CALLS] = "calls",
  [LULL_TRACK_OS] = "os",
  [LULL_TRACK_OVERHEAD] = "overhead",
  [LULL_TRACK_SAMPLES] = "samples",
  [LULL_TRACK_COUNTER] = "counter",
  [LULL_TRACK_LOG] = "log",
  [LULL_TRACK_SYNCS] = "syncs",
};

static LullRow *
add_track (const LullCapture *capture, LullRow *parent, const char *owner_key, const LullTrack *track)
{
  const char *title = track->kind == LULL_TRACK_STREAM ? "" : lull_capture_get_name (capture, track->title).text;
  LullRow *row =
      add_row (parent, LULL_ROW_TRACK,
               g_strdup_printf ("%s/%s.%td.%" G_GINT64_FORMAT ".%" G_GINT64_FORMAT ".%x", owner_key,
                                kind_keys[track->kind], track->source - capture->sources,
                                track->process != NULL ? track->process->pid : 0, track->stream, g_str_hash (title)));

  row->track = track;
  row->n_lanes = track->n_lanes;
  row->is_usually_folded = TRUE;
  return row;
}

static guint
count_kind (const GPtrArray *tracks, LullTrackKind kind)
{
  guint count = 0;

  for (guint i = 0; i < tracks->len; i++)
    count += ((const LullTrack *) g_ptr_array_index (tracks, i))->kind == kind;
  return count;
}

static void
add_kind (const LullCapture *capture, LullRow *parent, const char *owner_key, const GPtrArray *tracks,
          LullTrackKind kind)
{
  for (guint i = 0; i < tracks->len; i++)
    if (((const LullTrack *) g_ptr_array_index (tracks, i))->kind == kind)
      add_track (capture, parent, owner_key, g_ptr_array_index (tracks, i));
}

static void
add_counters (const LullCapture *capture, LullRow *parent, const char *owner_key, const GPtrArray *tracks)
{
  if (count_kind (tracks, LULL_TRACK_COUNTER) > MAX_OPEN_COUNTERS)
    parent = add_folded_group (parent, LULL_ROW_COUNTERS, owner_key);
  add_kind (capture, parent, owner_key, tracks, LULL_TRACK_COUNTER);
}

/* Something to be put in order, the largest first. */
typedef struct
{
  gconstpointer item;
  gint64 weight;
  int class;
} Ranked;

/* Items of one class keep the capture's order, so that near equals do not look shuffled. */
static int
compare_classes (gconstpointer a, gconstpointer b)
{
  const Ranked *first = a;
  const Ranked *second = b;

  if (first->class != second->class)
    return first->class - second->class;
  return (first->item > second->item) - (first->item < second->item);
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const Ranked *) a)->weight;
  gint64 second = ((const Ranked *) b)->weight;

  return (first < second) - (first > second);
}

/* A new class begins where an item weighs less than half of the last one's first. */
static void
sort_roughly (GArray *items)
{
  g_array_sort (items, compare_weights);
  for (guint i = 0, first = 0; i < items->len; i++)
    {
      Ranked *item = &g_array_index (items, Ranked, i);

      if (2 * (double) item->weight < (double) g_array_index (items, Ranked, first).weight)
        first = i;
      item->class = (int) first;
    }
  g_array_sort (items, compare_classes);
}

/* GPUs */

static gint64
busy_time (const LullTrack *track)
{
  return lull_lane_summarize (track->lanes, track->span).total;
}

/* Returns: (transfer full): the profiler's own projections, by the process and the number of their stream. */
static GHashTable *
index_projections (const GPtrArray *tracks)
{
  GHashTable *index = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < tracks->len; i++)
    {
      const LullTrack *track = g_ptr_array_index (tracks, i);

      if (track->kind == LULL_TRACK_GPU_RANGES)
        g_hash_table_insert (index, g_strdup_printf ("%p %" G_GINT64_FORMAT, (gpointer) track->process, track->stream),
                             (gpointer) track);
    }
  return index;
}

static void
add_projection (const Inventory *inventory, LullRow *stream_row)
{
  const LullTrack *stream = stream_row->track;
  guint n_lanes = stream->process != NULL ? inventory->range_lanes[stream->process->index] : 0;
  LullRow *row;

  if (n_lanes == 0)
    return;

  stream_row->children = new_children ();
  stream_row->is_usually_folded = stream_row->share < MAIN_STREAM_SHARE || stream->n_lanes > 2;
  row = add_row (stream_row, LULL_ROW_PROJECTION, g_strconcat (stream_row->key, "/ranges", NULL));
  row->track = stream;
  row->n_lanes = MIN (n_lanes, MAX_PROJECTED_LANES);
  row->is_usually_folded = TRUE;
}

static GArray *
rank_streams (const GPtrArray *tracks, gint64 *total_ns)
{
  GArray *streams = g_array_new (FALSE, FALSE, sizeof (Ranked));

  for (guint i = 0; i < tracks->len; i++)
    {
      const LullTrack *track = g_ptr_array_index (tracks, i);
      Ranked stream = { track, 0 };

      if (track->kind != LULL_TRACK_STREAM)
        continue;
      stream.weight = busy_time (track);
      *total_ns += MIN (stream.weight, G_MAXINT64 - *total_ns);
      g_array_append_val (streams, stream);
    }
  sort_roughly (streams);
  return streams;
}

static void
add_streams (const Inventory *inventory, LullRow *gpu_row, GPtrArray *tracks)
{
  gint64 total_ns = 0;
  g_autoptr (GArray) streams = rank_streams (tracks, &total_ns);
  g_autoptr (GHashTable) projections = index_projections (tracks);
  g_autoptr (GHashTable) placed = g_hash_table_new (NULL, NULL);
  LullRow *parent = gpu_row;

  for (guint i = 0; i < streams->len; i++)
    {
      const Ranked *stream = &g_array_index (streams, Ranked, i);
      const LullTrack *track = stream->item;
      g_autofree char *id = g_strdup_printf ("%p %" G_GINT64_FORMAT, (gpointer) track->process, track->stream);
      gpointer recorded = g_hash_table_lookup (projections, id);
      double share = total_ns > 0 ? (double) stream->weight / (double) total_ns : 0;
      gboolean is_surplus = i >= MAX_OPEN_STREAMS || (i >= MAX_OPEN_STREAMS / 2 && share < MINOR_STREAM_SHARE);
      LullRow *row;

      if (is_surplus && parent == gpu_row && i + 2 < streams->len)
        parent = add_folded_group (gpu_row, LULL_ROW_MORE_STREAMS, gpu_row->key);
      row = add_track (inventory->capture, parent, gpu_row->key, track);
      row->share = share;

      add_projection (inventory, row);
      if (recorded != NULL && g_hash_table_add (placed, recorded))
        {
          add_track (inventory->capture, parent, gpu_row->key, recorded);
          row->is_usually_folded = TRUE;
        }
    }

  for (guint i = 0; i < tracks->len; i++)
    {
      const LullTrack *track = g_ptr_array_index (tracks, i);

      if (track->kind == LULL_TRACK_GPU_RANGES && !g_hash_table_contains (placed, track))
        add_track (inventory->capture, parent, gpu_row->key, track);
    }
}

static void
add_gpu (const Inventory *inventory, LullRow *root, const LullGpu *gpu)
{
  const LullCapture *capture = inventory->capture;
  GPtrArray *tracks = inventory->gpu_tracks[gpu->index];
  LullRow *row = add_row (root, LULL_ROW_GPU,
                          g_strdup_printf ("gpu.%td.%" G_GINT64_FORMAT, gpu->source - capture->sources, gpu->id));

  row->gpu = gpu;
  row->is_usually_folded = capture->n_gpus > MAX_OPEN_GPUS && gpu->index > 0;
  if (gpu->busy != NULL && lull_span_length (capture->span) > 0)
    row->share = (double) busy_time (gpu->busy) / (double) lull_span_length (capture->span);

  add_kind (capture, row, row->key, tracks, LULL_TRACK_CONTEXTS);
  add_streams (inventory, row, tracks);
  add_kind (capture, row, row->key, tracks, LULL_TRACK_MIGRATIONS);
  if (count_kind (tracks, LULL_TRACK_STREAM) > 0 && capture->counts[LULL_EVENT_CALL] > 0)
    add_row (row, LULL_ROW_QUEUE, g_strconcat (row->key, "/queue", NULL))->gpu = gpu;
  add_counters (capture, row, row->key, tracks);
}

/* Threads */

/* GPU calls weigh most, and records that every thread has weigh nothing. */
static gint64
weigh_thread (const LullThread *thread)
{
  gint64 weight = 0;

  for (guint i = 0; i < thread->n_tracks; i++)
    {
      const LullTrack *track = &thread->tracks[i];

      if (track->kind == LULL_TRACK_CALLS)
        weight += 16 * (gint64) track->n_events;
      else if (track->kind >= LULL_TRACK_RANGES && track->kind <= LULL_TRACK_LIBRARY)
        weight += (gint64) track->n_events;
    }
  return weight;
}

static void
add_thread (const LullCapture *capture, LullRow *parent, const char *process_key, const LullThread *thread,
            gboolean is_folded)
{
  LullRow *row = add_row (parent, LULL_ROW_THREAD, g_strdup_printf ("%s/%" G_GINT64_FORMAT, process_key, thread->tid));

  row->thread = thread;
  row->is_usually_folded = is_folded;
  for (guint i = 0; i < thread->n_tracks; i++)
    if (thread->tracks[i].kind != LULL_TRACK_SYNCS)
      add_track (capture, row, row->key, &thread->tracks[i]);
}

enum
{
  THREAD_OPEN,
  THREAD_FOLDED,
  THREAD_QUIET,
};

static int
classify_thread (guint rank, gint64 weight, gint64 heaviest)
{
  if (heaviest > 0 && weight == 0)
    return THREAD_QUIET;
  return rank >= MAX_OPEN_THREADS || (rank > 2 && weight < heaviest / 200) ? THREAD_FOLDED : THREAD_OPEN;
}

static GArray *
rank_threads (const GPtrArray *threads)
{
  GArray *ranked = g_array_new (FALSE, FALSE, sizeof (Ranked));

  for (guint i = 0; i < threads->len; i++)
    {
      Ranked thread = { g_ptr_array_index (threads, i), weigh_thread (g_ptr_array_index (threads, i)) };

      g_array_append_val (ranked, thread);
    }
  sort_roughly (ranked);

  for (guint i = 0; i < ranked->len; i++)
    {
      Ranked *thread = &g_array_index (ranked, Ranked, i);

      thread->class = classify_thread (i, thread->weight, g_array_index (ranked, Ranked, 0).weight);
    }
  g_array_sort (ranked, compare_classes);
  return ranked;
}

static void
add_threads (const LullCapture *capture, LullRow *parent, const char *process_key, const GArray *threads)
{
  for (guint i = 0; i < threads->len; i++)
    {
      const Ranked *thread = &g_array_index (threads, Ranked, i);

      if (thread->class == THREAD_QUIET && parent->kind != LULL_ROW_QUIET_THREADS && i + 1 < threads->len)
        parent = add_folded_group (parent, LULL_ROW_QUIET_THREADS, process_key);
      add_thread (capture, parent, process_key, thread->item, thread->class != THREAD_OPEN);
    }
}

static void
add_loose_tracks (const LullCapture *capture, LullRow *parent, const char *owner_key, const GPtrArray *tracks)
{
  for (LullTrackKind kind = LULL_TRACK_CONTEXTS; kind < LULL_TRACK_COUNTER; kind++)
    add_kind (capture, parent, owner_key, tracks, kind);
  add_counters (capture, parent, owner_key, tracks);
}

static void
add_process (const Inventory *inventory, LullRow *root, const LullProcess *process, gboolean is_folded)
{
  const LullCapture *capture = inventory->capture;
  g_autofree char *key =
      g_strdup_printf ("process.%td.%" G_GINT64_FORMAT, process->source - capture->sources, process->pid);
  g_autoptr (GArray) threads = rank_threads (inventory->process_threads[process->index]);
  const GPtrArray *tracks = inventory->process_tracks[process->index];
  LullRow *parent = root;

  if (threads->len + tracks->len == 0)
    return;

  if (capture->n_processes > 1)
    {
      parent = add_row (root, LULL_ROW_PROCESS, g_strdup (key));
      parent->process = process;
      parent->is_usually_folded = is_folded;
    }
  add_threads (capture, parent, key, threads);
  add_loose_tracks (capture, parent, key, tracks);
}

/* Processes that use the GPU or mark ranges come first, each half in the capture's order, which is that of the ranks.
 */
static void
add_processes (const Inventory *inventory, LullRow *root)
{
  const LullCapture *capture = inventory->capture;
  g_autofree gboolean *is_active = g_new0 (gboolean, capture->n_processes + 1);
  guint n_active = 0;
  guint n_added = 0;

  for (guint i = 0; i < capture->n_threads; i++)
    if (weigh_thread (&capture->threads[i]) > 0)
      is_active[capture->threads[i].process->index] = TRUE;
  for (guint i = 0; i < capture->n_processes; i++)
    n_active += is_active[i];

  for (guint i = 0; i < capture->n_processes; i++)
    if (is_active[i])
      add_process (inventory, root, &capture->processes[i], n_added++ > 0 && n_active > MAX_OPEN_PROCESSES);
  for (guint i = 0; i < capture->n_processes; i++)
    if (!is_active[i])
      add_process (inventory, root, &capture->processes[i], n_added++ > 0);
}

/* The whole */

static GPtrArray **
new_lists (guint count)
{
  GPtrArray **lists = g_new0 (GPtrArray *, count + 1);

  for (guint i = 0; i < count; i++)
    lists[i] = g_ptr_array_new ();
  return lists;
}

static void
free_lists (GPtrArray **lists)
{
  for (guint i = 0; lists[i] != NULL; i++)
    g_ptr_array_unref (lists[i]);
  g_free (lists);
}

static void
take_inventory (Inventory *inventory, GPtrArray *loose)
{
  const LullCapture *capture = inventory->capture;

  for (guint i = 0; i < capture->n_tracks; i++)
    {
      const LullTrack *track = &capture->tracks[i];

      if (track->thread != NULL)
        continue;
      if (track->gpu != NULL)
        g_ptr_array_add (inventory->gpu_tracks[track->gpu->index], (gpointer) track);
      else
        g_ptr_array_add (track->process != NULL ? inventory->process_tracks[track->process->index] : loose,
                         (gpointer) track);
    }

  for (guint i = 0; i < capture->n_threads; i++)
    {
      const LullThread *thread = &capture->threads[i];
      const LullTrack *ranges = lull_thread_get_track (thread, LULL_TRACK_RANGES);
      guint *n_lanes = &inventory->range_lanes[thread->process->index];

      g_ptr_array_add (inventory->process_threads[thread->process->index], (gpointer) thread);
      if (ranges != NULL && lull_thread_get_track (thread, LULL_TRACK_CALLS) != NULL)
        *n_lanes = MAX (*n_lanes, ranges->n_lanes);
    }
}

LullRow *
lull_row_new_tree (const LullCapture *capture)
{
  LullRow *root = add_row (NULL, LULL_ROW_ROOT, g_strdup (""));
  g_autoptr (GPtrArray) loose = g_ptr_array_new ();
  Inventory inventory = {
    .capture = capture,
    .gpu_tracks = new_lists (capture->n_gpus),
    .process_tracks = new_lists (capture->n_processes),
    .process_threads = new_lists (capture->n_processes),
    .range_lanes = g_new0 (guint, capture->n_processes),
  };

  take_inventory (&inventory, loose);
  for (guint i = 0; i < capture->n_gpus; i++)
    add_gpu (&inventory, root, &capture->gpus[i]);
  add_kind (capture, root, "", loose, LULL_TRACK_LOG);
  add_processes (&inventory, root);
  add_loose_tracks (capture, root, "", loose);

  free_lists (inventory.gpu_tracks);
  free_lists (inventory.process_tracks);
  free_lists (inventory.process_threads);
  g_free (inventory.range_lanes);
  return root;
}
