/* Everything that a capture knows about an event or a stretch. */

#include <glib/gi18n.h>

#include "model/capture/lull-labels.h"
#include "model/capture/lull-links.h"
#include "query/lull-counters.h"
#include "query/lull-occupancy.h"
#include "query/lull-stats.h"
#include "render/lull-readings.h"
#include "ui/panels/lull-dossier.h"
#include "ui/widgets/lull-widgets.h"

#define MAX_LAUNCHED 12
#define MAX_COUNTERS 60
#define MAX_HEADING_CHARS 110

typedef struct
{
  LullDossier *dossier;
  const LullCapture *capture;
  const LullTrack *track;
  LullEventRef ref;
  LullEvent event;
  LullEventRef call_ref; /* the launch of GPU work, or LULL_NO_EVENT */
  LullEvent call;
} Subject;

static void
add_span (LullDossier *dossier, LullSpan span)
{
  gint64 length = lull_span_length (span);

  lull_dossier_add (dossier, length > 0 ? _ ("Start") : _ ("Time"), "%s", lull_format_time (span.start_ns, 1).text);
  if (length == 0)
    return;

  lull_dossier_add (dossier, _ ("End"), "%s", lull_format_time (span.end_ns, 1).text);
  if (length < LULL_US)
    lull_dossier_add (dossier, _ ("Duration"), "%s", lull_format_duration (length).text);
  else
    lull_dossier_add (dossier, _ ("Duration"), "%s (%s\u00a0ns)", lull_format_duration (length).text,
                      lull_format_count (length).text);
}

static void
add_timing (const Subject *subject)
{
  g_autofree char *path = lull_track_dup_path (subject->capture, subject->track, NULL);
  LullDossier *dossier = subject->dossier;

  lull_dossier_begin (dossier, lull_event_kind_label (subject->event.kind), LULL_SECTION_NARROW);
  lull_dossier_add (dossier, _ ("Track"), "%s", path);
  add_span (dossier, lull_event_span (&subject->event));
  if (subject->event.flags & LULL_EVENT_UNFINISHED)
    lull_dossier_add (dossier, NULL, "%s", _ ("The capture ended before this did."));
  if (subject->event.flags & LULL_EVENT_FAILED)
    lull_dossier_add (dossier, NULL, "%s", _ ("The call returned an error."));
}

static void
add_transfer (LullDossier *dossier, const LullEvent *event)
{
  gint64 length = lull_span_length (lull_event_span (event));
  g_autofree char *size = g_format_size_full (MAX (event->value, 0), G_FORMAT_SIZE_LONG_FORMAT);

  lull_dossier_add (dossier, _ ("Size"), "%s", size);
  if (length > 0 && event->value > 0)
    {
      g_autofree char *rate = lull_dup_bandwidth ((double) event->value * LULL_SECOND / (double) length);

      lull_dossier_add (dossier, _ ("Bandwidth"), "%s", rate);
    }
  if (event->direction != LULL_DIRECTION_UNKNOWN)
    lull_dossier_add (dossier, _ ("Direction"), "%s", lull_direction_label (event->direction));
  if (event->memory != LULL_MEMORY_UNKNOWN)
    lull_dossier_add (dossier, _ ("Host memory"), "%s", lull_memory_label (event->memory));
}

static void
add_value (const Subject *subject)
{
  const LullEvent *event = &subject->event;
  LullDossier *dossier = subject->dossier;

  switch (event->kind)
    {
    case LULL_EVENT_COPY:
    case LULL_EVENT_MEMSET:
      add_transfer (dossier, event);
      break;
    case LULL_EVENT_COUNTER:
      lull_dossier_add (dossier, _ ("Reading"), "%.10g %s", (double) event->value * subject->track->scale,
                        subject->track->unit != NULL ? subject->track->unit : "");
      break;
    case LULL_EVENT_RESIDENCY:
      lull_dossier_add (dossier, _ ("Process"), "%" G_GINT64_FORMAT, event->value);
      break;
    case LULL_EVENT_FAULT:
      lull_dossier_add (dossier, _ ("Faults"), "%s", lull_format_count (event->value).text);
      break;
    default:
      break;
    }
}

static void
add_occupancy (const Subject *subject, const LullDetails *details)
{
  LullOccupancy occupancy = { 0 };
  g_autofree char *text = NULL;

  if (subject->track->gpu != NULL)
    occupancy = lull_compute_occupancy (&subject->track->gpu->facts, details);
  if (occupancy.blocks == 0)
    return;
  text = lull_occupancy_dup_text (&occupancy);
  lull_dossier_add (subject->dossier, _ ("Theoretical occupancy"), "%s", text);
}

static void
add_fields (const Subject *subject, const LullDetails *details)
{
  LullDossier *dossier = subject->dossier;

  lull_dossier_begin (dossier, _ ("Recorded"), LULL_SECTION_NARROW);
  add_value (subject);
  if (details->grid[0] > 0)
    lull_dossier_add (dossier, _ ("Grid"), "%" G_GUINT64_FORMAT " × %" G_GUINT64_FORMAT " × %" G_GUINT64_FORMAT,
                      details->grid[0], details->grid[1], details->grid[2]);
  if (details->block[0] > 0)
    lull_dossier_add (dossier, _ ("Block"), "%u × %u × %u", details->block[0], details->block[1], details->block[2]);
  if (details->registers_per_thread > 0)
    lull_dossier_add (dossier, _ ("Registers per thread"), "%u", details->registers_per_thread);
  if (details->shared_bytes > 0)
    lull_dossier_add (dossier, _ ("Shared memory"), "%s\u00a0B", lull_format_count (details->shared_bytes).text);
  add_occupancy (subject, details);

  for (guint i = 0; i < details->fields->len; i++)
    {
      const LullField *field = &g_array_index (details->fields, LullField, i);
      gboolean is_ours = field->label_privacy == LULL_PRIVACY_VENDOR && field->label[0] != '\0';

      lull_dossier_add (dossier, is_ours ? _ (field->label) : field->label, "%s", field->value);
    }
}

static void
add_launched (const Subject *subject)
{
  g_autoptr (GArray) work = lull_find_launched (subject->capture, subject->ref);

  for (guint i = 0; i < MIN (work->len, MAX_LAUNCHED); i++)
    lull_dossier_add_link (subject->dossier, _ ("Launched"), subject->capture, g_array_index (work, LullEventRef, i));
  if (work->len > MAX_LAUNCHED)
    lull_dossier_add (subject->dossier, _ ("In all"), "%s", lull_format_count (work->len).text);
}

static void
add_enclosing (const Subject *subject, LullEventRef ref, const LullEvent *event, const char *label)
{
  const LullThread *thread = subject->capture->tracks[ref.track].thread;
  g_autoptr (GArray) ranges = NULL;

  if (thread == NULL)
    return;

  ranges = lull_find_enclosing (subject->capture, thread, lull_event_span (event));
  for (guint i = ranges->len; i-- > 0;)
    if (!lull_event_ref_equal (g_array_index (ranges, LullEventRef, i), ref))
      {
        lull_dossier_add_link (subject->dossier, label, subject->capture, g_array_index (ranges, LullEventRef, i));
        label = _ ("within");
      }
}

static void
add_relations (const Subject *subject)
{
  LullDossier *dossier = subject->dossier;

  lull_dossier_begin (dossier, _ ("Related"), LULL_SECTION_NARROW);
  if (subject->call_ref.track != LULL_NO_TRACK)
    {
      lull_dossier_add (dossier, _ ("Launch latency"), "%s",
                        lull_format_duration (subject->event.start_ns - subject->call.start_ns).text);
      lull_dossier_add_link (dossier, _ ("Launched by"), subject->capture, subject->call_ref);
      add_enclosing (subject, subject->call_ref, &subject->call, _ ("within"));
      return;
    }

  if (subject->event.kind == LULL_EVENT_CALL)
    add_launched (subject);
  add_enclosing (subject, subject->ref, &subject->event, _ ("Within"));
}

static void
add_reason (const Subject *subject, const LullAnalysis *analysis)
{
  const LullEvent *event = &subject->event;
  gboolean is_call = event->kind == LULL_EVENT_CALL;
  gint64 time_ns = is_call ? event->start_ns + (event->end_ns - event->start_ns) / 2 : event->start_ns - 1;
  g_autoptr (LullFinding) finding = NULL;
  g_autoptr (LullWords) words = NULL;

  if (analysis != NULL && (is_call || subject->track->kind == LULL_TRACK_STREAM))
    finding = lull_analysis_explain (analysis, subject->ref.track, time_ns);
  if (finding == NULL || finding->cause == LULL_CAUSE_LATENCY)
    return;

  words = lull_finding_describe (finding, 0, subject->capture, NULL);
  lull_dossier_begin (subject->dossier, is_call ? _ ("Why It Took This Long") : _ ("Why It Did Not Start Sooner"),
                      LULL_SECTION_WIDE);
  lull_dossier_add (subject->dossier, lull_finding_get_label (finding), "%s", words->explanation);
}

static void
add_stack (LullDossier *dossier, const char *title, const LullDetails *details)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < details->stack->len; i++)
    {
      const LullFrame *frame = &g_array_index (details->stack, LullFrame, i);

      g_string_append_printf (text, "%s%2u  %s", i > 0 ? "\n" : "", i, frame->symbol);
      if (frame->module[0] != '\0')
        g_string_append_printf (text, "  (%s)", frame->module);
    }
  lull_dossier_begin (dossier, title, LULL_SECTION_CODE);
  if (text->len > 0)
    lull_dossier_add (dossier, NULL, "%s", text->str);
}

static char *
dup_heading (const char *name, const LullEvent *event)
{
  g_autofree char *short_name = NULL;
  g_autofree char *start = NULL;

  if (g_utf8_strlen (name, -1) <= MAX_HEADING_CHARS)
    return g_strdup (name[0] != '\0' ? name : lull_event_kind_label (event->kind));

  short_name = lull_shorten_name (name);
  start = g_utf8_substring (short_name, 0, MIN (g_utf8_strlen (short_name, -1), MAX_HEADING_CHARS));
  return g_strconcat (start, "…", NULL);
}

LullDossier *
lull_describe_event (const LullCapture *capture, const LullAnalysis *analysis, LullEventRef ref)
{
  g_autoptr (LullDetails) details = lull_capture_load_details (capture, ref);
  Subject subject = { .capture = capture, .track = &capture->tracks[ref.track], .ref = ref, .call_ref = LULL_NO_EVENT };
  g_autofree char *heading = NULL;
  const char *name;

  lull_capture_get_event (capture, ref, &subject.event);
  if (subject.track->kind == LULL_TRACK_STREAM)
    subject.call_ref = lull_find_launch (capture, ref);
  if (subject.call_ref.track != LULL_NO_TRACK)
    lull_capture_get_event (capture, subject.call_ref, &subject.call);

  name = lull_capture_get_name (capture, subject.event.name).text;
  heading = dup_heading (name, &subject.event);
  subject.dossier = lull_dossier_new (heading);
  subject.dossier->heading_is_name = TRUE;
  add_reason (&subject, analysis);
  add_timing (&subject);
  add_relations (&subject);
  add_fields (&subject, details);
  if (g_utf8_strlen (name, -1) > MAX_HEADING_CHARS)
    {
      lull_dossier_begin (subject.dossier, _ ("Full Name"), LULL_SECTION_CODE);
      lull_dossier_add (subject.dossier, NULL, "%s", name);
    }
  add_stack (subject.dossier, _ ("Call Stack"), details);

  if (details->stack->len == 0 && (subject.call.flags & LULL_EVENT_HAS_STACK))
    {
      g_autoptr (LullDetails) launch = lull_capture_load_details (capture, subject.call_ref);

      add_stack (subject.dossier, _ ("Call Stack of the Launch"), launch);
    }
  return subject.dossier;
}

char *
lull_describe_rank (const LullCapture *capture, LullEventRef ref, GCancellable *cancellable)
{
  LullRank rank;

  if (!lull_rank_event (capture, ref, &rank, cancellable, NULL) || rank.count == 0)
    return g_strdup ("");
  if (rank.count == 1)
    return g_strdup (_ ("The only one of this name"));

  /* Translators: as in "No. 3 of 1,200 by duration; median 40 µs" */
  return g_strdup_printf (_ ("No.\u00a0%s of %s by duration; median %s"), lull_format_count (rank.place).text,
                          lull_format_count (rank.count).text, lull_format_duration (rank.median_ns).text);
}

static void
add_average (LullDossier *dossier, const LullCapture *capture, const LullTrack *track, const LullCounterLevel *level)
{
  gboolean is_ambiguous = capture->n_gpus > 1 || capture->n_sources > 1;
  g_autofree char *label =
      is_ambiguous ? lull_track_dup_path (capture, track, NULL) : lull_track_dup_label (capture, track, NULL);
  g_autofree char *mean = lull_format_reading (track, level->mean);
  g_autofree char *highest = lull_format_reading (track, (double) level->highest);

  if (level->lowest == level->highest)
    lull_dossier_add (dossier, label, "%s", mean);
  else
    /* Translators: a counter's average and its highest reading, as in "61 % (up to 98 %)" */
    lull_dossier_add (dossier, label, _ ("%s (up to %s)"), mean, highest);
}

static void
add_averages (LullDossier *dossier, const LullCapture *capture, LullSpan range, const LullTrackSet *tracks)
{
  g_autoptr (GPtrArray) counters = lull_list_counters (capture, tracks);
  guint n_added = 0;

  lull_dossier_begin (dossier, _ ("Averages of Counters"), LULL_SECTION_WIDE);
  for (guint i = 0; i < counters->len && !lull_counter_is_empty (counters->pdata[i]); i++)
    {
      LullCounterLevel level;

      if (n_added == MAX_COUNTERS)
        {
          lull_dossier_add (dossier, NULL, "%s", _ ("Select fewer tracks to see the other counters."));
          return;
        }
      if (lull_counter_measure (counters->pdata[i], range, &level))
        {
          add_average (dossier, capture, counters->pdata[i], &level);
          n_added++;
        }
    }
}

LullDossier *
lull_describe_range (const LullCapture *capture, LullSpan range, const LullTrackSet *tracks)
{
  LullDossier *dossier = lull_dossier_new (_ ("Measured Range"));

  lull_dossier_begin (dossier, _ ("Time"), LULL_SECTION_NARROW);
  add_span (dossier, range);

  lull_dossier_begin (dossier, _ ("Busy Within It"), LULL_SECTION_NARROW);
  for (guint i = 0; i < capture->n_gpus; i++)
    if (capture->gpus[i].busy != NULL)
      {
        g_autofree char *label = lull_gpu_dup_label (capture, &capture->gpus[i], NULL);
        LullSummary summary = lull_lane_summarize (capture->gpus[i].busy->lanes, range);
        gint64 busy_ns = summary.count > 0 ? summary.total : 0;

        lull_dossier_add (dossier, label, "%s" LULL_SEPARATOR "%s", lull_format_duration (busy_ns).text,
                          lull_format_part (busy_ns, lull_span_length (range)).text);
      }

  lull_dossier_begin (dossier, _ ("More"), LULL_SECTION_NARROW);
  lull_dossier_add (dossier, NULL, "%s",
                    _ ("Statistics has totals by name for this range. Press L to list its stalls."));
  add_averages (dossier, capture, range, tracks);
  return dossier;
}
