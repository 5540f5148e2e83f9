/* The gates on reports that Lull can read only in part. This is in C because the writer of reports is. */

#include <gio/gio.h>

#include "lull-rep-writer.h"

#define ONE_KERNEL                                                                                                     \
  "string k\n"                                                                                                         \
  "event 1:79 107{1:20 2:30 3:1 4:0 6:7 7:3 8:0x1000000 101{1:0 10:1 13:1}}\n"                                         \
  "event 1:48 108{1:11 2:17 3:1 6:0 7:0 13:0x1000001}\n"

static void
assert_status (const char *const *argv, int status)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GSubprocess) process = NULL;
  g_autofree char *complaint = NULL;

  g_subprocess_launcher_setenv (launcher, "LC_ALL", "C.UTF-8", TRUE);
  g_subprocess_launcher_setenv (launcher, "XDG_CACHE_HOME", g_get_user_cache_dir (), TRUE);
  g_subprocess_launcher_setenv (launcher, "XDG_DATA_HOME", g_get_user_data_dir (), TRUE);
  g_subprocess_launcher_setenv (launcher, "LULL_NSYS", "/nonexistent", TRUE);
  process = g_subprocess_launcher_spawnv (launcher, argv, NULL);
  g_assert_true (g_subprocess_communicate_utf8 (process, NULL, NULL, NULL, &complaint, NULL));
  g_test_message ("%s", complaint);
  g_assert_cmpint (g_subprocess_get_exit_status (process), ==, status);
  g_assert_cmpint (strstr (complaint, "GPU work that Lull cannot read") != NULL, ==, status == 1);
}

static void
assert_gates (const char *text, int status)
{
  g_autoptr (GBytes) bytes = lull_rep_write (text);
  g_autofree char *path = g_build_filename (g_get_home_dir (), "run.nsys-rep", NULL);
  const char *lull = g_getenv ("LULL");

  g_assert_cmpint (g_mkdir_with_parents (g_get_home_dir (), 0700), ==, 0);
  g_assert_true (g_file_set_contents (path, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes), NULL));
  assert_status ((const char *[]){ lull, "stalls", path, "--fail-above", "100", NULL }, status);
  assert_status ((const char *[]){ lull, "compare", path, path, "--fail-above", "100", NULL }, status);
}

static void
test_unknown_work (void)
{
  assert_gates (ONE_KERNEL "event 1:200 107{1:40 2:50 3:3 4:0 6:7 7:20 8:0x1000000}\n", 1);
}

static void
test_network_metrics (void)
{
  assert_gates (ONE_KERNEL "event 1:121 160{1:5}\n", 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/gates/reports/unknown-work", test_unknown_work);
  g_test_add_func ("/gates/reports/network-metrics", test_network_metrics);
  return g_test_run ();
}
