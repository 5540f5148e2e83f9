/* What a crop's file holds, and what it must not. */

#include <json-glib/json-glib.h>

#include "crop-support.h"
#include "import/json/crop/lull-crop-format.h"
#include "import/open/lull-open.h"
#include "lull-scene.h"
#include "model/capture/lull-labels.h"
#include "model/capture/lull-links.h"

static LullAnalysis *
analyze_scene (LullScene *scene)
{
  g_autoptr (LullCapture) capture = lull_scene_finish (scene);

  return lull_analyze (capture, LULL_SPAN_ALL, NULL, NULL);
}

static char *
dup_crop_text (const LullAnalysis *analysis, const LullCropOptions *options, LullNamerMode mode)
{
  g_autofree char *path = write_crop (analysis, options, mode, ".json");
  char *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static void
test_every_value_has_a_word (void)
{
  for (guint role = LULL_ROLE_NONE + 1; role < LULL_N_ROLES; role++)
    g_assert_nonnull (lull_roles[role].id);
  for (guint kind = 0; kind < LULL_N_EVENT_KINDS; kind++)
    g_assert_true (lull_crop_get_word (&lull_crop_event_kinds, kind) != NULL || kind == LULL_EVENT_SYNC
                   || kind == LULL_EVENT_BUSY);
  for (guint kind = 0; kind < LULL_N_TRACK_KINDS; kind++)
    g_assert_true (lull_crop_get_word (&lull_crop_track_kinds, kind) != NULL || kind == LULL_TRACK_BUSY);
}

/* By a strict parser. Slices that overlap without nesting must be on different threads, or viewers drop them. */
static void
test_chrome_trace (void)
{
  const char *name = "<script>\"a|b\\ é";
  LullScene *scene = lull_scene_new ();
  g_autoptr (LullAnalysis) analysis = NULL;
  g_autoptr (JsonNode) root = NULL;
  g_autofree char *text = NULL;
  JsonObject *slices[2] = { NULL };
  JsonArray *events;
  guint n_slices = 0;

  lull_scene_launch (scene, 1, 7, name, 10, 30);
  lull_scene_launch (scene, 7, 7, name, 20, 40);
  analysis = analyze_scene (scene);
  text = dup_crop_text (analysis, &(LullCropOptions){ LULL_SPAN_ALL }, LULL_NAMER_SHARE);
  root = json_from_string (text, NULL);
  events = json_object_get_array_member (json_node_get_object (root), "traceEvents");

  for (guint i = 0; i < json_array_get_length (events); i++)
    {
      JsonObject *event = json_array_get_object_element (events, i);

      if (g_strcmp0 (json_object_get_string_member_with_default (event, "cat", ""), "kernel") == 0
          && g_str_equal (json_object_get_string_member (event, "name"), name))
        slices[n_slices++ % 2] = event;
    }
  g_assert_cmpuint (n_slices, ==, 2);
  g_assert_cmpfloat (json_object_get_double_member (slices[1], "ts"), ==, 20);
  g_assert_cmpfloat (json_object_get_double_member (slices[1], "dur"), ==, 20);
  g_assert_cmpint (json_object_get_int_member (slices[0], "tid"), !=, json_object_get_int_member (slices[1], "tid"));
}

static const char marked[] =
    "{\"host_name\":\"SECREThost\",\"username\":\"SECRETuser\",\"traceName\":\"SECRETfile\",\"WARNING\":[\"SECRET\"],"
    "\"traceEvents\":["
    "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"MINEprocess\"}},"
    "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":2,\"args\":{\"name\":\"MINEthread\"}},"
    "{\"ph\":\"C\",\"name\":\"MINEcounter\",\"pid\":1,\"ts\":1,\"args\":{\"MINEseries\":1}},"
    "{\"ph\":\"n\",\"cat\":\"MINEcategory\",\"name\":\"MINEmark\",\"id\":1,\"pid\":1,\"ts\":1},"
    "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"MINErange\",\"pid\":1,\"tid\":2,\"ts\":1,\"dur\":9,\"args\":{"
    "\"Input type\":\"MINEtype\",\"MINEkey\":1,\"token\":\"SECRETtoken\","
    "\"Call stack\":\"/home/SECRETuser/MINEfile.py(1): MINEfunction\"}},"
    "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"pid\":1,\"tid\":2,\"ts\":2,\"dur\":1,"
    "\"args\":{\"correlation\":1}},"
    "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"MINEkernel\",\"pid\":0,\"tid\":7,\"ts\":4,\"dur\":1,"
    "\"args\":{\"correlation\":1}}]}";

static void
test_privacy (void)
{
  static const char *const own[] = { "process", "thread", "counter", "series", "category", "mark",
                                     "range",   "type",   "key",     "file",   "function", "kernel" };
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), "SECRET.json", NULL);
  g_autoptr (LullAnalysis) analysis = NULL;
  g_autofree char *shared = NULL;
  g_autofree char *redacted = NULL;

  g_mkdir_with_parents (g_get_user_data_dir (), 0700);
  g_assert_true (g_file_set_contents (path, marked, -1, NULL));
  analysis = analyze_file (path);
  shared = dup_crop_text (analysis, &(LullCropOptions){ LULL_SPAN_ALL }, LULL_NAMER_SHARE);
  redacted = dup_crop_text (analysis, &(LullCropOptions){ LULL_SPAN_ALL }, LULL_NAMER_REDACT);

  for (gsize i = 0; i < G_N_ELEMENTS (own); i++)
    {
      g_autofree char *marker = g_strconcat ("MINE", own[i], NULL);

      g_assert_nonnull (strstr (shared, marker));
    }
  g_assert_null (strstr (shared, "SECRET"));
  g_assert_null (strstr (redacted, "SECRET"));
  g_assert_null (strstr (redacted, "MINE"));
  g_assert_nonnull (strstr (redacted, "cudaLaunchKernel"));
}

/* Ten launches of 1 ms each, all made at the start, and a second process on another GPU. */
static LullAnalysis *
analyze_queue (void)
{
  LullScene *scene = lull_scene_new ();

  lull_scene_add (scene, LULL_TRACK_RANGES, LULL_EVENT_RANGE, "submit", LULL_ROLE_NONE, 0, 200);
  for (gint64 i = 0; i < 10; i++)
    lull_scene_launch (scene, 10 * i, 7, "queued", 100 + 1000 * i, 1100 + 1000 * i);
  scene->gpu = 1;
  scene->process = scene->thread = 2;
  lull_scene_launch (scene, 5000, 7, "elsewhere", 5010, 5020);
  return analyze_scene (scene);
}

static void
test_work_keeps_its_launches (void)
{
  g_autoptr (LullAnalysis) whole = analyze_queue ();
  g_autoptr (LullAnalysis) part = reopen (whole, &(LullCropOptions){ { 5 * LULL_MS, 6 * LULL_MS } }, LULL_NAMER_SHARE);
  const LullCapture *capture = part->capture;

  g_assert_cmpuint (capture->counts[LULL_EVENT_KERNEL], ==, capture->counts[LULL_EVENT_CALL]);
  g_assert_cmpuint (capture->counts[LULL_EVENT_RANGE], ==, 1);
  for (const LullTrack *track = capture->tracks; track < capture->tracks + capture->n_tracks; track++)
    for (guint64 i = 0; track->kind == LULL_TRACK_STREAM && i < track->n_events; i++)
      g_assert_cmpuint (lull_find_launch (capture, (LullEventRef){ track->id, 0, i }).track, !=, LULL_NO_TRACK);
}

static void
test_choice_of_tracks (void)
{
  g_autoptr (LullAnalysis) whole = analyze_queue ();
  LullTrackId second_gpu = whole->capture->gpus[1].busy->id;
  LullTrackId ranges = lull_thread_get_track (&whole->capture->threads[0], LULL_TRACK_RANGES)->id;
  g_autoptr (LullAnalysis) gpu = reopen (whole, &(LullCropOptions){ LULL_SPAN_ALL, &second_gpu, 1 }, LULL_NAMER_SHARE);
  g_autoptr (LullAnalysis) names = reopen (whole, &(LullCropOptions){ LULL_SPAN_ALL, &ranges, 1 }, LULL_NAMER_SHARE);

  g_assert_cmpuint (gpu->capture->n_gpus, ==, 1);
  g_assert_cmpint (gpu->capture->gpus[0].id, ==, 1);
  g_assert_cmpuint (gpu->capture->counts[LULL_EVENT_CALL], ==, 1);
  g_assert_cmpuint (gpu->capture->counts[LULL_EVENT_RANGE], ==, 0);
  g_assert_cmpuint (names->capture->n_tracks, ==, 1);
}

static void
test_ranks_keep_their_labels (void)
{
  LullScene *ranks[] = { lull_scene_new (), lull_scene_new () };
  g_autoptr (LullCapture) capture = NULL;
  g_autoptr (LullAnalysis) whole = NULL;
  g_autoptr (LullAnalysis) once = NULL;
  g_autoptr (LullAnalysis) twice = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (ranks); i++)
    {
      lull_builder_set_fact (ranks[i]->builder, LULL_FACT_RANK, i == 0 ? "3" : "17", LULL_PRIVACY_VENDOR);
      lull_scene_launch (ranks[i], 1, 7, "step", 10, 30);
    }
  capture = lull_scene_join (ranks, G_N_ELEMENTS (ranks), LULL_ALIGN_CLOCKS);
  whole = lull_analyze (capture, LULL_SPAN_ALL, NULL, NULL);
  once = reopen (whole, &(LullCropOptions){ LULL_SPAN_ALL }, LULL_NAMER_SHARE);
  twice = reopen (once, &(LullCropOptions){ LULL_SPAN_ALL }, LULL_NAMER_SHARE);

  g_assert_cmpuint (twice->capture->n_tracks, ==, capture->n_tracks);
  for (guint i = 0; i < capture->n_tracks; i++)
    {
      g_autofree char *before = lull_track_dup_path (capture, &capture->tracks[i], NULL);
      g_autofree char *after = lull_track_dup_path (twice->capture, &twice->capture->tracks[i], NULL);

      g_assert_true (g_str_has_prefix (before, "Rank "));
      g_assert_cmpstr (after, ==, before);
    }
}

static void
test_cycles_keep_their_pauses (void)
{
  LullScene *cycles[] = { lull_scene_new (), lull_scene_new () };
  g_autoptr (LullCapture) capture = NULL;
  g_autoptr (LullAnalysis) whole = NULL;
  g_autoptr (LullAnalysis) once = NULL;
  g_autoptr (LullAnalysis) twice = NULL;

  cycles[1]->link = 50;
  for (gsize i = 0; i < G_N_ELEMENTS (cycles); i++)
    lull_builder_set_fact (cycles[i]->builder, LULL_FACT_TOOL, LULL_TOOL_NSYS, LULL_PRIVACY_VENDOR);
  lull_scene_launch (cycles[0], 100, 7, "step", 110, 130);
  lull_scene_launch (cycles[1], 9000, 7, "step", 9010, 9030);
  capture = lull_scene_join (cycles, G_N_ELEMENTS (cycles), LULL_ALIGN_CLOCKS);
  whole = lull_analyze (capture, LULL_SPAN_ALL, NULL, NULL);
  once = reopen (whole, &(LullCropOptions){ LULL_SPAN_ALL }, LULL_NAMER_REDACT);
  twice = reopen (once, &(LullCropOptions){ LULL_SPAN_ALL }, LULL_NAMER_REDACT);

  g_assert_cmpuint (capture->n_unrecorded, ==, 1);
  g_assert_cmpmem (twice->capture->unrecorded, twice->capture->n_unrecorded * sizeof (LullSpan), capture->unrecorded,
                   sizeof (LullSpan));
}

static void
test_log_lines_stay_evidence (void)
{
  LullScene *scene = lull_scene_new ();
  LullTrackKey log = { LULL_TRACK_LOG, LULL_NO_NAME, LULL_NO_ID, LULL_NO_ID, LULL_NO_ID };
  LullName line = { "ctxsw timeout error", LULL_PRIVACY_USER, LULL_ROLE_GPU_FAULT };
  g_autoptr (LullAnalysis) whole = NULL;
  g_autoptr (LullAnalysis) part = NULL;

  lull_scene_launch (scene, 0, 7, "before", 10, 20);
  lull_scene_launch (scene, 100000, 7, "held", 900000, 900010);
  lull_batch_add (scene->batch, lull_batch_track (scene->batch, &log),
                  &(LullEvent){ 800 * LULL_MS, 800 * LULL_MS, .name = lull_builder_intern (scene->builder, line),
                                .kind = LULL_EVENT_LOG });
  whole = analyze_scene (scene);
  part = reopen (whole, &(LullCropOptions){ { 200 * LULL_MS, 300 * LULL_MS } }, LULL_NAMER_REDACT);

  g_assert_cmpuint (part->n_findings, ==, 1);
  g_assert_cmpint (part->findings[0].cause, ==, LULL_CAUSE_GPU_FAULT);
}

static void
test_failures_leave_no_file (void)
{
  g_autoptr (LullAnalysis) whole = analyze_queue ();
  g_autofree char *path = write_crop (whole, &(LullCropOptions){ LULL_SPAN_ALL }, LULL_NAMER_SHARE, ".json");
  g_autofree char *other = g_strconcat (path, ".gz", NULL);
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_assert_false (lull_crop_write (whole->capture, &(LullCropOptions){ { LULL_SECOND, 2 * LULL_SECOND } }, NULL, other,
                                   NULL, &error));
  g_assert_error (error, LULL_ERROR, LULL_ERROR_USAGE);
  g_clear_error (&error);

  g_cancellable_cancel (cancelled);
  g_assert_false (
      lull_crop_write (whole->capture, &(LullCropOptions){ LULL_SPAN_ALL }, NULL, other, cancelled, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (g_file_test (other, G_FILE_TEST_EXISTS));

  g_assert_false (lull_crop_write (whole->capture,
                                   &(LullCropOptions){ LULL_SPAN_ALL, .inputs = (const char *[]){ path, NULL } }, NULL,
                                   path, NULL, NULL));
}

/* Users keep crops, so this file must open for ever, and must never be written anew. */
static void
test_version_1 (void)
{
  g_autofree char *path = lull_test_capture_path ("../crop/version-1.json.gz");
  g_autoptr (LullAnalysis) analysis = analyze_file (path);
  const LullCapture *capture = analysis->capture;
  const LullOccurrence *wait = &analysis->findings[0].occurrences[0];
  g_autoptr (LullDetails) details = lull_capture_load_details (capture, wait->chain[0].event);

  g_assert_cmpuint (capture->skipped, ==, 0);
  g_assert_cmpint (capture->zero_ns, ==, 0);
  g_assert_cmpuint (capture->counts[LULL_EVENT_KERNEL], ==, 211);
  g_assert_cmpstr (capture->gpus[0].facts.name, ==, "NVIDIA H100 80GB HBM3");
  g_assert_cmpint (analysis->findings[0].cause, ==, LULL_CAUSE_EXTERNAL_SEMAPHORE);
  g_assert_cmpint (wait->span.end_ns, ==, 1311919633);
  g_assert_cmpint (capture->tracks[wait->track].stream_kind, ==, LULL_STREAM_NON_BLOCKING);
  g_assert_cmpuint (details->block[0], >, 0);
}

static void
test_newer_version (void)
{
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), "newer.json", NULL);
  g_autoptr (GError) error = NULL;

  g_mkdir_with_parents (g_get_user_data_dir (), 0700);
  g_assert_true (g_file_set_contents (path, "{\"lull\":{\"version\":2},\"traceEvents\":[]}", -1, NULL));
  g_assert_null (lull_open (&(LullOpenOptions){ .paths = (const char *[]){ path, NULL } }, NULL, &error));
  g_assert_nonnull (strstr (error->message, "newer Lull"));
}

int
main (int argc, char **argv)
{
  lull_test_init (&argc, &argv);
  g_test_add_func ("/format/words", test_every_value_has_a_word);
  g_test_add_func ("/format/chrome-trace", test_chrome_trace);
  g_test_add_func ("/format/privacy", test_privacy);
  g_test_add_func ("/format/version-1", test_version_1);
  g_test_add_func ("/format/newer-version", test_newer_version);
  g_test_add_func ("/format/ranks", test_ranks_keep_their_labels);
  g_test_add_func ("/format/cycles", test_cycles_keep_their_pauses);
  g_test_add_func ("/choice/launches", test_work_keeps_its_launches);
  g_test_add_func ("/choice/log", test_log_lines_stay_evidence);
  g_test_add_func ("/choice/tracks", test_choice_of_tracks);
  g_test_add_func ("/choice/failures", test_failures_leave_no_file);
  return g_test_run ();
}
