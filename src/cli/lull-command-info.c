#include <glib/gi18n.h>

#include "analysis/findings/lull-summary.h"
#include "cli/lull-commands.h"
#include "cli/lull-console.h"
#include "cli/lull-subject.h"
#include "model/capture/lull-labels.h"
#include "model/capture/lull-recorded.h"

#define USUAL_ROWS 16
#define EVENTS_PER_READ 256

static const struct
{
  LullEventKind kind;
  const char *key;
  const char *label;
} kinds[] = {
  { LULL_EVENT_KERNEL, "kernels", N_ ("Kernels") },
  { LULL_EVENT_COPY, "copies", N_ ("Copies") },
  { LULL_EVENT_MEMSET, "memsets", N_ ("Memsets") },
  { LULL_EVENT_GRAPH, "graphs", N_ ("Graphs") },
  { LULL_EVENT_CALL, "api_calls", N_ ("API calls") },
  { LULL_EVENT_RANGE, "ranges", N_ ("Ranges") },
  { LULL_EVENT_OS_CALL, "os_calls", N_ ("OS calls") },
  { LULL_EVENT_MARK, "marks", N_ ("Marks") },
  { LULL_EVENT_OVERHEAD, "overhead_records", N_ ("Overhead records") },
  { LULL_EVENT_OFF_CPU, "off_cpu", N_ ("Stretches off the CPU") },
  { LULL_EVENT_SAMPLE, "samples", N_ ("CPU samples") },
  { LULL_EVENT_RESIDENCY, "gpu_turns", N_ ("Turns of GPU contexts") },
  { LULL_EVENT_FAULT, "page_faults", N_ ("Page fault records") },
  { LULL_EVENT_COUNTER, "counter_readings", N_ ("Counter readings") },
  { LULL_EVENT_LOG, "log_lines", N_ ("Kernel log lines") },
};

/* What lies within --from and --to. */
typedef struct
{
  guint64 counts[LULL_N_EVENT_KINDS];
  gint64 kernel_ns;
} Contents;

static void
count_lane (Contents *contents, const LullLane *lane, LullSpan span)
{
  guint64 end = lull_lane_find_start (lane, span.end_ns);
  LullEvent events[EVENTS_PER_READ];

  for (guint64 position = lull_lane_find (lane, span.start_ns); position < end;)
    {
      guint n_events = lull_lane_read (lane, position, events, (guint) MIN (end - position, EVENTS_PER_READ));

      for (guint i = 0; i < n_events; i++)
        {
          contents->counts[events[i].kind]++;
          if (events[i].kind == LULL_EVENT_KERNEL)
            contents->kernel_ns += lull_span_length (lull_span_intersect (lull_event_span (&events[i]), span));
        }
      position += n_events;
    }
}

static Contents
count_contents (const LullSubject *subject)
{
  const LullCapture *capture = subject->capture;
  Contents contents = { 0 };

  if (!subject->options->has_stretch)
    {
      memcpy (contents.counts, capture->counts, sizeof contents.counts);
      contents.kernel_ns = capture->kernel_ns;
      return contents;
    }
  for (guint i = 0; i < capture->n_tracks; i++)
    for (guint lane = 0; lane < capture->tracks[i].n_lanes; lane++)
      count_lane (&contents, &capture->tracks[i].lanes[lane], subject->options->stretch);
  return contents;
}

static gint64
measure_busy_ns (const LullSubject *subject, const LullGpu *gpu)
{
  LullSummary summary = { 0 };

  if (gpu->busy != NULL)
    summary = lull_lane_summarize (&gpu->busy->lanes[0], lull_subject_get_span (subject));
  return summary.count > 0 ? summary.total : 0;
}

static void
put_gpus (const LullSubject *subject, LullJson *json)
{
  lull_json_begin_array (json, "gpus");
  for (guint i = 0; i < subject->capture->n_gpus; i++)
    {
      const LullGpu *gpu = &subject->capture->gpus[i];

      lull_json_begin_object (json, NULL);
      lull_json_add_text (json, "name", lull_namer_apply_product (subject->namer, gpu->facts.name));
      lull_json_add_integer (json, "busy_ns", measure_busy_ns (subject, gpu));
      lull_json_add_integer (json, "id", gpu->number);
      lull_json_take_text (json, "label", lull_gpu_dup_label (subject->capture, gpu, subject->namer));
      lull_json_add_optional (json, "memory_bytes", gpu->facts.memory_bytes > 0, gpu->facts.memory_bytes);
      lull_json_add_optional (json, "multiprocessors", gpu->facts.multiprocessors > 0, gpu->facts.multiprocessors);
      lull_json_end_object (json);
    }
  lull_json_end_array (json);
}

static void
put_processes (const LullSubject *subject, LullJson *json)
{
  lull_json_begin_array (json, "processes");
  for (guint i = 0; i < subject->capture->n_processes; i++)
    {
      const LullProcess *process = &subject->capture->processes[i];

      lull_json_begin_object (json, NULL);
      lull_json_add_integer (json, "pid", process->pid);
      lull_json_add_text (json, "name", lull_subject_get_name (subject, process->name));
      lull_json_add_integer (json, "threads", process->n_threads);
      lull_json_end_object (json);
    }
  lull_json_end_array (json);
}

static void
print_json (const LullSubject *subject, const Contents *contents)
{
  const LullCapture *capture = subject->capture;
  g_autoptr (LullJson) json = lull_json_new ();
  g_auto (GStrv) unrecorded = lull_list_unrecorded (capture);

  lull_json_add_text (json, "format", capture->sources[0].format);
  lull_json_take_text (json, "zero_ns", g_strdup_printf ("%" G_GINT64_FORMAT, capture->zero_ns));
  lull_json_add_span (json, lull_subject_get_span (subject));
  lull_json_begin_object (json, "counts");
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    lull_json_add_integer (json, kinds[i].key, (gint64) contents->counts[kinds[i].kind]);
  lull_json_end_object (json);
  lull_json_add_integer (json, "kernel_ns", contents->kernel_ns);
  lull_json_add_integer (json, "skipped", (gint64) capture->skipped);
  put_gpus (subject, json);
  put_processes (subject, json);
  lull_subject_put_sources (subject, json);
  lull_subject_put_warnings (subject, json);
  lull_json_add_texts (json, "not_recorded", (const char *const *) unrecorded);
}

static void
add_facts (const LullSubject *subject, const LullStory *story)
{
  g_autoptr (LullTable) facts = lull_table_new_for_facts ();
  LullSpan span = lull_subject_get_span (subject);

  lull_table_take_fact (facts, _ ("Format"), g_strdup (subject->capture->sources[0].format));
  lull_table_take_fact (facts, _ ("Time"), lull_dup_span_text (span));
  lull_story_list_facts (story, facts);
  lull_page_add_heading (story->page, LULL_HEADING_SECTION, _ ("Recording"));
  lull_page_add_table (story->page, facts);
}

static void
add_counts (const LullSubject *subject, const Contents *contents, LullPage *page)
{
  g_autoptr (LullTable) table = lull_table_new ();

  lull_table_add_column (table, LULL_COLUMN_TEXT, NULL);
  lull_table_add_column (table, LULL_COLUMN_NUMBER, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (contents->counts[kinds[i].kind] > 0 || kinds[i].kind == LULL_EVENT_KERNEL)
      {
        lull_table_add (table, _ (kinds[i].label));
        lull_table_add_count (table, contents->counts[kinds[i].kind]);
      }
  lull_table_add (table, _ ("Skipped records"));
  lull_table_add_count (table, subject->capture->skipped);
  lull_page_add_heading (page, LULL_HEADING_SECTION, _ ("Events"));
  lull_page_add_table (page, table);
}

static void
add_section (LullPage *page, const char *heading, const LullTable *table, guint n_all)
{
  if (n_all == 0)
    return;
  lull_page_add_heading (page, LULL_HEADING_SECTION, heading);
  lull_page_add_table (page, table);
  lull_story_add_rest (page, lull_table_count_rows (table), n_all);
}

static void
add_gpus (const LullSubject *subject, LullPage *page, guint n_rows)
{
  g_autoptr (LullTable) table = lull_table_new ();

  lull_table_add_column (table, LULL_COLUMN_TEXT, _ ("GPU"));
  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("Busy"));
  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("Share"));
  lull_table_add_column (table, LULL_COLUMN_TEXT, _ ("Model"));
  for (guint i = 0; i < MIN (n_rows, subject->capture->n_gpus); i++)
    {
      const LullGpu *gpu = &subject->capture->gpus[i];
      gint64 busy_ns = measure_busy_ns (subject, gpu);
      double share =
          lull_share (busy_ns, lull_measure_recorded (subject->capture, gpu->run, lull_subject_get_span (subject)));

      lull_table_take (table, lull_gpu_dup_label (subject->capture, gpu, subject->namer));
      lull_table_add_duration (table, busy_ns);
      lull_table_add (table, lull_format_share (share).text);
      lull_table_add (table, lull_namer_apply_product (subject->namer, gpu->facts.name));
    }
  add_section (page, _ ("GPUs"), table, subject->capture->n_gpus);
}

static void
add_processes (const LullSubject *subject, LullPage *page, guint n_rows)
{
  g_autoptr (LullTable) table = lull_table_new ();

  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("Threads"));
  lull_table_add_column (table, LULL_COLUMN_NAME, _ ("Process"));
  for (guint i = 0; i < MIN (n_rows, subject->capture->n_processes); i++)
    {
      const LullProcess *process = &subject->capture->processes[i];

      lull_table_add_count (table, process->n_threads);
      lull_table_take (table, lull_process_dup_label (subject->capture, process, subject->namer));
    }
  add_section (page, _ ("Processes"), table, subject->capture->n_processes);
}

static void
add_files (const LullSubject *subject, LullPage *page, guint n_rows)
{
  g_autoptr (LullTable) table = lull_table_new ();

  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("Start"));
  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("Length"));
  lull_table_add_column (table, LULL_COLUMN_TEXT, _ ("Format"));
  lull_table_add_column (table, LULL_COLUMN_NAME, _ ("File"));
  for (guint i = 0; i < MIN (n_rows, subject->capture->n_sources); i++)
    {
      const LullSource *source = &subject->capture->sources[i];

      lull_table_add (table, lull_format_start (source->span).text);
      lull_table_add_duration (table, lull_span_length (source->span));
      lull_table_add (table, source->format);
      lull_table_add (table, lull_namer_apply_user (subject->namer, source->title));
    }
  add_section (page, _ ("Files"), table, subject->capture->n_sources);
}

static void
print_text (const LullSubject *subject, const Contents *contents)
{
  g_autoptr (LullPage) page = lull_console_new_page (subject->options->all);
  LullStory story = lull_subject_get_story (subject, page);
  guint n_rows = lull_options_count_rows (subject->options, USUAL_ROWS);

  lull_story_add_heading (&story);
  add_facts (subject, &story);
  add_counts (subject, contents, page);
  add_gpus (subject, page, n_rows);
  add_processes (subject, page, n_rows);
  if (subject->capture->n_sources > 1)
    add_files (subject, page, n_rows);
  lull_story_add_caveats (&story);
  lull_console_print_page (page);
}

gboolean
lull_run_info (const LullOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (LullSubject) subject =
      lull_subject_open ((const char *const *) options->operands, options, cancellable, error);
  Contents contents;

  if (subject == NULL)
    return FALSE;

  contents = count_contents (subject);
  if (options->json)
    print_json (subject, &contents);
  else
    print_text (subject, &contents);
  return TRUE;
}
