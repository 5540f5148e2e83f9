#include "query/lull-derived.h"

#include "model/capture/lull-links.h"
#include "model/index/lull-builder.h"
#include "model/lull-sorted.h"

#define MAX_WORK 250000
#define READ_AT_ONCE 256

/* Beyond MAX_WORK, each stream is probed at evenly spaced times: fewer of them if there are many streams. */
#define MAX_PROBES 4096
#define MIN_PROBES 256
#define MAX_PROBES_IN_ALL 65536

/* How many calls back a launch is looked for. */
#define MIN_REACH 64
#define MAX_REACH 16384

/* How far a view may zoom into a sampled stretch before the probes show. */
#define MAX_SAMPLED_ZOOM 3

typedef struct
{
  guint64 link;
  gint64 time_ns;
  const LullThread *thread;
} Launch;

/* A range, while the work that it launched on one stream is being collected. */
typedef struct
{
  LullEventRef ref;
  LullEvent range;
  LullEvent projected;
} Open;

typedef struct
{
  gint64 time_ns;
  gint64 change;
} QueueStep;

typedef struct
{
  const LullCapture *capture;
  LullSpan span;
  guint n_probes; /* 0 to read all work */
  LullBatch *batch;
  GArray **launches; /* by the process's index: Launch, by link */
  GArray **steps;    /* by the GPU's index: QueueStep */

  const LullTrack *feeder; /* the calls that held the last launch that was looked up */
  LullTrackId projection;
  Open open[LULL_MAX_PROJECTED_LANES];
} Sweep;

static gboolean
is_stream (const LullTrack *track)
{
  return track->kind == LULL_TRACK_STREAM && track->process != NULL && track->gpu != NULL;
}

gboolean
lull_derived_is_affordable (const LullCapture *capture, LullSpan span)
{
  guint64 count = 0;

  for (guint i = 0; i < capture->n_tracks && count <= MAX_WORK; i++)
    for (guint lane = 0; is_stream (&capture->tracks[i]) && lane < capture->tracks[i].n_lanes; lane++)
      count += lull_lane_find_start (&capture->tracks[i].lanes[lane], span.end_ns)
               - lull_lane_find_start (&capture->tracks[i].lanes[lane], span.start_ns);
  return count <= MAX_WORK;
}

/* When the first work of the stretch was launched. */
static gint64
find_first_launch (const LullCapture *capture, LullSpan span)
{
  gint64 first_ns = span.start_ns;

  for (guint i = 0; i < capture->n_tracks; i++)
    {
      const LullTrack *track = &capture->tracks[i];
      LullEventRef work = { .track = i, .position = lull_lane_find (track->lanes, span.start_ns) };
      LullEventRef launch;
      LullEvent call;

      if (!is_stream (track) || work.position == track->lanes->n_events)
        continue;
      launch = lull_find_launch (capture, work);
      if (launch.track == LULL_NO_TRACK)
        continue;
      lull_capture_get_event (capture, launch, &call);
      first_ns = MIN (first_ns, call.start_ns);
    }
  return first_ns;
}

static void
collect_launches (Sweep *sweep, const LullTrack *track, const LullLane *lane, gint64 from_ns)
{
  guint64 position = lull_lane_find (lane, from_ns);
  guint64 end = lull_lane_find_start (lane, sweep->span.end_ns);
  LullEvent calls[READ_AT_ONCE];

  while (position < end)
    {
      guint n = lull_lane_read (lane, position, calls, (guint) MIN (end - position, READ_AT_ONCE));

      for (guint i = 0; i < n; i++)
        {
          Launch launch = { calls[i].link, calls[i].start_ns, track->thread };

          if (launch.link != 0)
            g_array_append_val (sweep->launches[track->process->index], launch);
        }
      position += n;
    }
}

static int
compare_launches (gconstpointer a, gconstpointer b)
{
  return LULL_COMPARE (((const Launch *) a)->link, ((const Launch *) b)->link);
}

static const Launch *
find_launch (const Sweep *sweep, const LullTrack *stream, guint64 link)
{
  const GArray *launches = sweep->launches[stream->process->index];
  Launch key = { .link = link };

  return launches->len > 0 ? bsearch (&key, launches->data, launches->len, sizeof key, compare_launches) : NULL;
}

static void
close_ranges (Sweep *sweep, guint from_depth)
{
  for (Open *open = &sweep->open[from_depth];
       open < sweep->open + LULL_MAX_PROJECTED_LANES && open->ref.track != LULL_NO_TRACK; open++)
    {
      open->projected.name = lull_batch_intern (sweep->batch, lull_capture_get_name (sweep->capture, open->range.name));
      lull_batch_add (sweep->batch, sweep->projection, &open->projected);
      open->ref = LULL_NO_EVENT;
    }
}

static gboolean
holds (const Open *open, const LullTrack *ranges, gint64 time_ns)
{
  return open->ref.track == ranges->id && time_ns >= open->range.start_ns && time_ns < open->range.end_ns;
}

static gboolean
open_range (Open *open, const LullTrack *ranges, guint lane, gint64 time_ns, gint64 work_start_ns)
{
  guint64 position = lull_lane_find (&ranges->lanes[lane], time_ns);

  if (position == ranges->lanes[lane].n_events)
    return FALSE;
  lull_lane_get (&ranges->lanes[lane], position, &open->range);
  if (open->range.start_ns > time_ns || open->range.end_ns <= time_ns)
    return FALSE;

  open->ref = (LullEventRef){ ranges->id, lane, position };
  open->projected = (LullEvent){ .kind = LULL_EVENT_RANGE,
                                 .start_ns = work_start_ns,
                                 .value = (gint64) position,
                                 .detail = (guint64) ranges->id << 32 | lane };
  return TRUE;
}

/* A thread has a track of ranges for each domain. The first that has a range around the launch is followed. */
static const LullTrack *
find_ranges (const Sweep *sweep, const Launch *launch)
{
  for (guint i = 0; launch->thread != NULL && i < launch->thread->n_tracks; i++)
    {
      const LullTrack *track = &launch->thread->tracks[i];
      Open trial;

      if (track->kind == LULL_TRACK_RANGES
          && (holds (&sweep->open[0], track, launch->time_ns) || open_range (&trial, track, 0, launch->time_ns, 0)))
        return track;
    }
  return NULL;
}

static void
project (Sweep *sweep, const Launch *launch, const LullEvent *work)
{
  const LullTrack *ranges = find_ranges (sweep, launch);

  for (guint depth = 0; depth < LULL_MAX_PROJECTED_LANES; depth++)
    {
      Open *open = &sweep->open[depth];

      if (ranges == NULL || !holds (open, ranges, launch->time_ns))
        {
          close_ranges (sweep, depth);
          if (ranges == NULL || depth >= ranges->n_lanes
              || !open_range (open, ranges, depth, launch->time_ns, work->start_ns))
            return;
        }
      open->projected.end_ns = work->end_ns;
    }
}

static void
enqueue (Sweep *sweep, const LullTrack *stream, const Launch *launch, const LullEvent *work)
{
  QueueStep steps[] = { { launch->time_ns, 1 }, { work->start_ns, -1 } };

  if (launch->time_ns < work->start_ns)
    g_array_append_vals (sweep->steps[stream->gpu->index], steps, G_N_ELEMENTS (steps));
}

/* Reads on beyond the stretch for as long as the work was launched within it. */
static void
sweep_lane (Sweep *sweep, const LullTrack *stream, const LullLane *lane)
{
  guint64 position = lull_lane_find (lane, sweep->span.start_ns);
  LullEvent work[READ_AT_ONCE];
  guint n;

  for (; (n = lull_lane_read (lane, position, work, READ_AT_ONCE)) > 0; position += n)
    for (guint i = 0; i < n; i++)
      {
        const Launch *launch = find_launch (sweep, stream, work[i].link);

        if (launch == NULL && work[i].start_ns >= sweep->span.end_ns)
          return;
        if (launch == NULL)
          continue;
        enqueue (sweep, stream, launch, &work[i]);
        if (lane == stream->lanes)
          project (sweep, launch, &work[i]);
      }
}

/* Searches back from the work's start, the nearest calls first. */
static gboolean
find_call (const LullTrack *calls, const LullEvent *work, Launch *launch)
{
  for (const LullLane *lane = calls->lanes; lane < calls->lanes + calls->n_lanes; lane++)
    {
      guint64 end = lull_lane_find_start (lane, work->start_ns + 1);

      for (guint64 reach = MIN_REACH; reach <= MAX_REACH && end > 0; reach *= 4)
        {
          guint64 first = end - MIN (end, reach);
          guint64 position = lull_lane_find_link_before (lane, first, end, work->link);
          LullEvent call;

          if (position < end)
            {
              lull_lane_get (lane, position, &call);
              *launch = (Launch){ call.link, call.start_ns, calls->thread };
              return TRUE;
            }
          end = first;
        }
    }
  return FALSE;
}

/* A stream is mostly fed by one thread, so the last one is tried first. */
static gboolean
look_up_launch (Sweep *sweep, const LullTrack *stream, guint64 position, Launch *launch)
{
  const LullCapture *capture = sweep->capture;
  LullEvent work;

  if (position >= stream->lanes->n_events)
    return FALSE;
  lull_lane_get (stream->lanes, position, &work);
  if (work.link == 0)
    return FALSE;
  if (sweep->feeder != NULL && sweep->feeder->process == stream->process && find_call (sweep->feeder, &work, launch))
    return TRUE;

  for (const LullTrack *track = capture->tracks; track < capture->tracks + capture->n_tracks; track++)
    if (track->kind == LULL_TRACK_CALLS && track->process == stream->process && find_call (track, &work, launch))
      {
        sweep->feeder = track;
        return TRUE;
      }
  return FALSE;
}

static gboolean
was_launched (Sweep *sweep, const LullTrack *stream, guint64 position, gint64 time_ns)
{
  Launch launch;

  return look_up_launch (sweep, stream, position, &launch) && launch.time_ns <= time_ns;
}

/* A stream runs its work in the order of the launches, so the end of its queue is found by bisection. */
static gint64
count_queued (Sweep *sweep, const LullTrack *stream, gint64 time_ns)
{
  guint64 first = lull_lane_find_start (stream->lanes, time_ns + 1);
  guint64 at_least = 0;
  guint64 too_many = 1;

  for (; was_launched (sweep, stream, first + too_many - 1, time_ns); too_many *= 2)
    at_least = too_many;
  while (too_many - at_least > 1)
    {
      guint64 middle = (at_least + too_many) / 2;

      if (was_launched (sweep, stream, first + middle - 1, time_ns))
        at_least = middle;
      else
        too_many = middle;
    }
  return (gint64) at_least;
}

/* The ranges around the launch of the slice's first work stand for all its work. */
static void
project_slice (Sweep *sweep, const LullTrack *stream, LullSpan slice)
{
  guint64 first = lull_lane_find (stream->lanes, slice.start_ns);
  guint64 end = lull_lane_find_start (stream->lanes, slice.end_ns);
  LullEvent work;
  LullEvent last;
  Launch launch;

  if (first >= end || !look_up_launch (sweep, stream, first, &launch))
    return;
  lull_lane_get (stream->lanes, first, &work);
  lull_lane_get (stream->lanes, end - 1, &last);
  work.start_ns = MAX (work.start_ns, slice.start_ns);
  work.end_ns = MIN (last.end_ns, slice.end_ns);
  project (sweep, &launch, &work);
}

static void
probe_stream (Sweep *sweep, const LullTrack *stream)
{
  gint64 step_ns = lull_span_length (sweep->span) / sweep->n_probes + 1;
  gint64 depth = 0;

  for (gint64 time_ns = sweep->span.start_ns; time_ns < sweep->span.end_ns + step_ns; time_ns += step_ns)
    {
      QueueStep step = { time_ns, count_queued (sweep, stream, time_ns) - depth };

      depth += step.change;
      g_array_append_val (sweep->steps[stream->gpu->index], step);
      project_slice (sweep, stream, (LullSpan){ time_ns, time_ns + step_ns });
    }
}

static void
sweep_stream (Sweep *sweep, const LullTrack *stream)
{
  LullTrackKey key = { .kind = LULL_TRACK_GPU_RANGES, .gpu = stream->gpu->index, .process = 0, .id = stream->id };

  sweep->projection = lull_batch_track (sweep->batch, &key);
  for (guint depth = 0; depth < LULL_MAX_PROJECTED_LANES; depth++)
    sweep->open[depth].ref = LULL_NO_EVENT;

  if (sweep->n_probes > 0)
    probe_stream (sweep, stream);
  for (guint lane = 0; lane < stream->n_lanes && sweep->n_probes == 0; lane++)
    sweep_lane (sweep, stream, &stream->lanes[lane]);
  close_ranges (sweep, 0);
}

static int
compare_steps (gconstpointer a, gconstpointer b)
{
  return LULL_COMPARE (((const QueueStep *) a)->time_ns, ((const QueueStep *) b)->time_ns);
}

static void
add_queue (Sweep *sweep, guint gpu)
{
  LullTrackKey key = { .kind = LULL_TRACK_COUNTER, .gpu = gpu, .process = LULL_NO_ID, .id = LULL_NO_ID };
  LullTrackId track = lull_batch_track (sweep->batch, &key);
  GArray *steps = sweep->steps[gpu];
  LullEvent reading = { .kind = LULL_EVENT_COUNTER };

  g_array_sort (steps, compare_steps);
  for (guint i = 0; i < steps->len; i++)
    {
      const QueueStep *step = &g_array_index (steps, QueueStep, i);

      reading.start_ns = reading.end_ns = step->time_ns;
      reading.value += step->change;
      if (i + 1 == steps->len || step[1].time_ns != step->time_ns)
        lull_batch_add (sweep->batch, track, &reading);
    }
}

static GArray **
new_arrays (guint count, guint item_size)
{
  GArray **arrays = g_new0 (GArray *, count + 1);

  for (guint i = 0; i < count; i++)
    arrays[i] = g_array_new (FALSE, FALSE, item_size);
  return arrays;
}

static void
free_arrays (GArray **arrays)
{
  for (guint i = 0; arrays[i] != NULL; i++)
    g_array_unref (arrays[i]);
  g_free (arrays);
}

static guint
count_probes (const LullCapture *capture)
{
  guint n_streams = 0;

  for (guint i = 0; i < capture->n_tracks; i++)
    n_streams += is_stream (&capture->tracks[i]);
  return CLAMP (MAX_PROBES_IN_ALL / MAX (n_streams, 1), MIN_PROBES, MAX_PROBES);
}

static void
derive (const LullCapture *capture, LullSpan span, gboolean is_sampled, LullBuilder *builder)
{
  g_autoptr (LullBatch) batch = lull_batch_new (builder);
  gint64 first_launch_ns = find_first_launch (capture, span);
  Sweep sweep = {
    .capture = capture,
    .span = is_sampled ? lull_span_intersect (span, capture->span) : span,
    .n_probes = is_sampled ? count_probes (capture) : 0,
    .batch = batch,
    .launches = new_arrays (capture->n_processes, sizeof (Launch)),
    .steps = new_arrays (capture->n_gpus, sizeof (QueueStep)),
  };

  for (const LullTrack *track = capture->tracks; !is_sampled && track < capture->tracks + capture->n_tracks; track++)
    for (guint lane = 0; track->kind == LULL_TRACK_CALLS && track->process != NULL && lane < track->n_lanes; lane++)
      collect_launches (&sweep, track, &track->lanes[lane], first_launch_ns);
  for (guint i = 0; i < capture->n_processes; i++)
    g_array_sort (sweep.launches[i], compare_launches);

  for (guint i = 0; i < capture->n_tracks && lull_builder_check (builder, NULL); i++)
    if (is_stream (&capture->tracks[i]))
      sweep_stream (&sweep, &capture->tracks[i]);
  for (guint i = 0; i < capture->n_gpus; i++)
    add_queue (&sweep, i);

  free_arrays (sweep.launches);
  free_arrays (sweep.steps);
}

LullDerived *
lull_derived_new (const LullCapture *capture, LullSpan span, GCancellable *cancellable)
{
  g_autoptr (LullBuilder) builder = lull_builder_new (-1, cancellable);
  g_autoptr (LullIndex) index = NULL;
  LullSourceInfo source = { .title = "", .has_offset = TRUE };
  gboolean is_sampled = !lull_derived_is_affordable (capture, span);
  LullDerived *self;
  gboolean stored;

  lull_builder_set_format (builder, "derived");
  derive (capture, span, is_sampled, builder);
  source.index = index = lull_builder_finish (builder, &stored, NULL);
  if (index == NULL)
    return NULL;

  self = g_new0 (LullDerived, 1);
  self->source = lull_capture_ref (capture);
  self->span = span;
  self->is_sampled = is_sampled;
  self->tracks = lull_capture_new (&(LullCaptureInfo){ .sources = &source, .n_sources = 1 });
  return self;
}

void
lull_derived_free (LullDerived *self)
{
  lull_capture_unref (self->source);
  lull_capture_unref (self->tracks);
  g_free (self);
}

const LullTrack *
lull_derived_get_projection (const LullDerived *self, const LullTrack *stream)
{
  for (const LullTrack *track = self->tracks->tracks; track < self->tracks->tracks + self->tracks->n_tracks; track++)
    if (track->kind == LULL_TRACK_GPU_RANGES && track->stream == stream->id)
      return track;
  return NULL;
}

const LullTrack *
lull_derived_get_queue (const LullDerived *self, const LullGpu *gpu)
{
  for (const LullTrack *track = self->tracks->tracks; track < self->tracks->tracks + self->tracks->n_tracks; track++)
    if (track->kind == LULL_TRACK_COUNTER && track->gpu->id == gpu->index)
      return track;
  return NULL;
}

LullEventRef
lull_derived_get_origin (const LullEvent *event)
{
  return (LullEventRef){ (LullTrackId) (event->detail >> 32), (guint32) event->detail, (guint64) event->value };
}

gboolean
lull_derived_covers (const LullDerived *self, LullSpan span)
{
  if (self == NULL)
    return FALSE;

  span = lull_span_intersect (span, self->source->span);
  return self->span.start_ns <= span.start_ns && self->span.end_ns >= span.end_ns;
}

gboolean
lull_derived_serves (const LullDerived *self, LullSpan span)
{
  if (!lull_derived_covers (self, span))
    return FALSE;
  return !self->is_sampled || lull_span_length (span) >= lull_span_length (self->span) / MAX_SAMPLED_ZOOM;
}
