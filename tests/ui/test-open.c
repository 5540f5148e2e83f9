/* Getting captures into windows, and out of them again. */

#include <glib/gstdio.h>
#include <malloc.h>

#include "lull-driver.h"
#include "model/cache/lull-cache.h"
#include "ui/document/lull-job.h"

#define SEMAPHORE "semaphore.sqlite.zst"

static void
drop (LullWindow *window, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (find_type (window, ADW_TYPE_TOAST_OVERLAY));
  g_autoptr (GObject) target = NULL;
  g_auto (GValue) value = G_VALUE_INIT;
  gboolean is_taken;

  for (guint i = 0; !GTK_IS_DROP_TARGET (target); i++)
    {
      g_clear_object (&target);
      target = g_list_model_get_item (controllers, i);
      g_assert_nonnull (target);
    }
  g_value_take_boxed (g_value_init (&value, GDK_TYPE_FILE_LIST), gdk_file_list_new_from_array (&file, 1));
  g_signal_emit_by_name (target, "drop", &value, 0.0, 0.0, &is_taken);
  g_assert_true (is_taken);
  desktop_settle ();
}

static void
test_example_and_recent (void)
{
  LullWindow *window = open_welcome ();

  g_assert_null (find_text (window, "Recent"));
  click_text (window, "Try the Example");
  wait_until_done (window);
  g_assert_cmpuint (lull_document_get_analysis (get_document (window))->n_findings, >, 1);
  close_window (window);

  window = open_welcome ();
  click_text (window, "example.sqlite.zst");
  wait_until_done (window);
  g_assert_nonnull (get_timeline (window));
}

static void
test_chooser_and_second_window (void)
{
  g_autofree char *first = desktop_scratch_path ("a <b> & c_d.zst");
  g_autofree char *second = lull_test_capture_path ("healthy.sqlite.zst");
  LullWindow *window = open_welcome ();
  LullWindow *other;

  copy_capture (SEMAPHORE, first);
  desktop_press ("ctrl+o");
  choose_file (first);
  wait_until_done (window);
  wait_for_text (window, "a <b> & c_d.zst");

  drop (window, second);
  other = LULL_WINDOW (wait_for_window (LULL_TYPE_WINDOW, window));
  wait_until_done (other);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (other)), ==, "healthy.sqlite.zst");
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "a <b> & c_d.zst");
}

static void
test_bad_input (void)
{
  static const char *const contents[] = { NULL, "", "<b>no capture</b>", "SQLite format 3" };
  g_autofree char *good = lull_test_capture_path (SEMAPHORE);
  LullWindow *window = open_welcome ();

  for (guint i = 0; i < G_N_ELEMENTS (contents); i++)
    {
      g_autofree char *name = g_strdup_printf ("bad <%u>", i);
      g_autofree char *path = desktop_scratch_path (name);

      if (contents[i] != NULL)
        g_assert_true (g_file_set_contents (path, contents[i], -1, NULL));
      drop (window, path);
      wait_for_text (window, "Cannot Open the Capture");
      g_assert_nonnull (find_text (find_type (window, ADW_TYPE_STATUS_PAGE), name));
    }

  drop (window, good);
  wait_until_done (window);
  g_assert_null (find_window (LULL_TYPE_WINDOW, window));
}

/* The converter says that it has started, and then never ends by itself. */
static void
test_cancel (void)
{
  g_autofree char *report = desktop_scratch_path ("slow.nsys-rep");
  g_autofree char *tool = desktop_scratch_path ("nsys");
  g_autofree char *pid_path = desktop_scratch_path ("nsys.pid");
  g_autofree char *pid = NULL;
  LullWindow *window = open_welcome ();
  GtkWidget *button;

  g_assert_true (g_file_set_contents (report, "NVIDIA Tegra Profiler Report 2025@3@2@0", -1, NULL));
  g_assert_true (g_file_set_contents (
      tool, "#!/bin/sh\necho $$ >\"$0.new\"; mv \"$0.new\" \"$0.pid\"; exec sleep 1000\n", -1, NULL));
  g_chmod (tool, 0700);

  lull_window_open (window, (const char *const[]){ report, NULL });
  WAIT_FOR (g_file_get_contents (pid_path, &pid, NULL, NULL));
  button = gtk_widget_get_ancestor (wait_for_text (window, "Cancel"), GTK_TYPE_BUTTON);
  g_signal_emit_by_name (button, "clicked");
  wait_for_text (window, "Try the Example");
  lull_job_wait_for_all ();
  WAIT_FOR (kill ((pid_t) g_ascii_strtoll (pid, NULL, 10), 0) != 0);
}

static const LullTrack *
find_log (LullWindow *window)
{
  const LullCapture *capture = lull_document_get_capture (get_document (window));

  for (guint i = 0; i < capture->n_tracks; i++)
    if (capture->tracks[i].kind == LULL_TRACK_LOG)
      return &capture->tracks[i];
  return NULL;
}

static void
test_kernel_log (void)
{
  g_autofree char *log = desktop_scratch_path ("dmesg.txt");
  g_autofree char *junk = desktop_scratch_path ("junk.txt");
  LullWindow *window = open_capture (SEMAPHORE);

  g_assert_true (g_file_set_contents (log,
                                      "[900000.000000] NVRM: Xid (PCI:0000:01:00): 109, CTX SWITCH TIMEOUT\n"
                                      "[900000.250000] nvgpu: ctxsw timeout error\n",
                                      -1, NULL));
  drop (window, log);
  wait_until_done (window);
  g_assert_null (find_window (LULL_TYPE_WINDOW, window));

  click_text (window, "Set Offset…");
  answer_prompt (window, "1.2s");
  wait_until_done (window);
  g_assert_cmpuint (find_log (window)->n_events, ==, 2);
  g_assert_cmpint (find_log (window)->span.start_ns, ==, 1200 * LULL_MS);

  g_assert_true (g_file_set_contents (junk, "no log at all", -1, NULL));
  desktop_press ("ctrl+l");
  choose_file (junk);
  wait_for_text (window, "junk.txt");
  wait_until_done (window);
  g_assert_cmpuint (find_log (window)->n_events, ==, 2);
}

static void
test_align_starts (void)
{
  g_autofree char *first = lull_test_capture_path ("free.sqlite.zst");
  g_autofree char *second = lull_test_capture_path ("serial.sqlite.zst");
  LullWindow *window = open_paths ((const char *const[]){ first, second, NULL });
  const LullCapture *capture;

  click_text (window, "Align Their Starts");
  wait_until_done (window);
  capture = lull_document_get_capture (get_document (window));
  g_assert_cmpint (capture->sources[0].span.start_ns, ==, capture->sources[1].span.start_ns);
  assert_same_span (lull_document_get_view (get_document (window)), capture->span);

  gtk_widget_activate_action (GTK_WIDGET (window), "win.page", "s", "statistics");
  wait_for_text (window, "--align starts");
}

static void
test_clear_cache (void)
{
  LullWindow *window;

  close_window (open_capture (SEMAPHORE));
  g_assert_cmpuint (lull_cache_get_size (), >, 0);
  window = open_welcome ();
  activate (window, "app.clear-cache");
  wait_for_text (window, "Freed");
  g_assert_cmpuint (lull_cache_get_size (), ==, 0);
}

static void
test_close_at_any_stage (void)
{
  g_autofree char *path = lull_test_capture_path ("tiny.sqlite.zst");

  for (guint n_turns = 0; n_turns < 200; n_turns = n_turns * 2 + 1)
    {
      LullLoader *loader;
      LullWindow *window;

      lull_cache_clear ();
      loader = lull_loader_new (&(LullOpenOptions){ .paths = (const char *const[]){ path, NULL } });
      window = lull_window_new (desktop_get_application (), loader);
      g_object_add_weak_pointer (G_OBJECT (loader), (gpointer *) &loader);
      g_object_unref (loader);
      gtk_window_present (GTK_WINDOW (window));
      for (guint i = 0; i < n_turns; i++)
        desktop_turn (g_get_monotonic_time (), "");
      close_window (window);
      WAIT_FOR (loader == NULL);
    }
}

static guint
count_open_files (void)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir) != NULL)
    count++;
  return count;
}

static void
open_use_and_close (const char *path)
{
  LullWindow *window = lull_window_new (desktop_get_application (), NULL);
  LullDocument *document;

  lull_window_open (window, (const char *const[]){ path, NULL });
  gtk_window_present (GTK_WINDOW (window));
  wait_until_done (window);
  document = get_document (window);
  lull_document_focus (document, 0, 0);
  lull_document_select (document, find_event (window, "conv2d"));
  desktop_settle ();

  g_object_add_weak_pointer (G_OBJECT (document), (gpointer *) &document);
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  close_window (window);
  WAIT_FOR (document == NULL && window == NULL);
}

/* Under AddressSanitizer mallinfo2() reads zero, and LeakSanitizer takes over. */
static void
test_no_growth (void)
{
  g_autofree char *path = lull_test_capture_path (SEMAPHORE);
  guint n_files = 0;
  gint64 n_bytes = 0;

  for (guint i = 0; i < 100; i++)
    {
      open_use_and_close (path);
      if (i == 19)
        {
          n_files = count_open_files ();
          n_bytes = (gint64) mallinfo2 ().uordblks;
        }
    }
  g_test_message ("Grew by %" G_GINT64_FORMAT " bytes", (gint64) mallinfo2 ().uordblks - n_bytes);
  g_assert_cmpuint (count_open_files (), <=, n_files);
  g_assert_cmpint ((gint64) mallinfo2 ().uordblks - n_bytes, <, 2000000);
}

/* Standard error holds the three milestones and nothing else, such as a warning. */
static void
check_program (const char *variable, const char *value)
{
  g_autofree char *path = lull_test_capture_path (SEMAPHORE);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GSubprocess) program = NULL;
  g_autoptr (GDataInputStream) errors = NULL;

  g_subprocess_launcher_unsetenv (launcher, "GSETTINGS_SCHEMA_DIR");
  g_subprocess_launcher_unsetenv (launcher, "GSETTINGS_BACKEND");
  g_subprocess_launcher_set_child_setup (launcher, desktop_end_with_parent, NULL, NULL);
  g_subprocess_launcher_setenv (launcher, "LULL_DEBUG", "timing", TRUE);
  g_subprocess_launcher_setenv (launcher, variable, value, TRUE);
  program = g_subprocess_launcher_spawn (launcher, NULL, g_getenv ("LULL_TEST_WINDOW"), "--", path, NULL);
  errors = g_data_input_stream_new (g_subprocess_get_stderr_pipe (program));

  for (guint i = 0; i < 3; i++)
    {
      char *line = read_line (errors);

      if (!g_regex_match_simple ("^(first-frame|loaded|analysed) \\d+\\.\\d{3}$", line, 0, 0))
        g_error ("The window printed: %s", line);
      *strchr (line, ' ') = '\0';
      g_assert_true (g_hash_table_add (seen, line));
    }

  g_subprocess_send_signal (program, SIGTERM);
  g_assert_null (g_data_input_stream_read_line (errors, NULL, NULL, NULL));
  g_assert_true (g_subprocess_wait_check (program, NULL, NULL));
}

static void
test_program (void)
{
  check_program ("GDK_SCALE", "2");
  check_program ("ADW_DEBUG_HIGH_CONTRAST", "1");
}

int
main (int argc, char **argv)
{
  desktop_init (&argc, &argv);
  desktop_add ("/open/example-and-recent", test_example_and_recent);
  desktop_add ("/open/chooser-and-second-window", test_chooser_and_second_window);
  desktop_add ("/open/bad-input", test_bad_input);
  desktop_add ("/open/cancel", test_cancel);
  desktop_add ("/open/kernel-log", test_kernel_log);
  desktop_add ("/open/align-starts", test_align_starts);
  desktop_add ("/open/clear-cache", test_clear_cache);
  desktop_add ("/open/close-at-any-stage", test_close_at_any_stage);
  desktop_add ("/open/no-growth", test_no_growth);
  desktop_add ("/open/program", test_program);
  return desktop_run ();
}
