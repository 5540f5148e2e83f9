#include <glib/gstdio.h>
#include <unistd.h>

#include "export/lull-output.h"
#include "lull-test.h"

static void
enter_empty_folder (void)
{
  g_assert_cmpint (g_mkdir_with_parents (g_get_home_dir (), 0700), ==, 0);
  g_assert_cmpint (g_chdir (g_get_home_dir ()), ==, 0);
}

static void
put_file (const char *path, const char *text)
{
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

static void
assert_holds (const char *path, const char *text)
{
  g_autofree char *contents = NULL;

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, text);
}

static guint
count_files (void)
{
  g_autoptr (GDir) folder = g_dir_open (".", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder) != NULL)
    count++;
  return count;
}

static gboolean
save (const char *path, const char *input, GError **error)
{
  g_autoptr (GBytes) contents = g_bytes_new_static ("new", 3);
  const char *inputs[] = { "missing", input, NULL };

  return lull_output_save (path, inputs, contents, error);
}

static void
assert_refused (const char *path, const char *input)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (save (path, input, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS);
  assert_holds (path, "capture");
}

static void
test_nothing_changes_before_commit (void)
{
  LullOutput *output;

  enter_empty_folder ();
  put_file ("out", "old");
  output = lull_output_new ("out", NULL, NULL);
  g_assert_true (lull_output_write (output, "half", 4, NULL));
  assert_holds ("out", "old");
  lull_output_free (output);
  assert_holds ("out", "old");
  g_assert_cmpuint (count_files (), ==, 1);
}

static void
test_replacing_keeps_permissions (void)
{
  GStatBuf file;

  enter_empty_folder ();
  put_file ("out", "old");
  g_chmod ("out", 0600);
  g_assert_true (save ("out", NULL, NULL));
  assert_holds ("out", "new");
  g_assert_cmpint (g_stat ("out", &file), ==, 0);
  g_assert_cmpint (file.st_mode & 0777, ==, 0600);
  g_assert_cmpuint (count_files (), ==, 1);
}

static void
test_links_are_followed (void)
{
  enter_empty_folder ();
  g_mkdir ("folder", 0700);
  g_assert_cmpint (symlink ("../target", "folder/link"), ==, 0);
  g_assert_true (save ("folder/link", NULL, NULL));
  assert_holds ("target", "new");
  g_assert_true (g_file_test ("folder/link", G_FILE_TEST_IS_SYMLINK));
}

static void
test_never_over_an_input (void)
{
  enter_empty_folder ();
  g_mkdir ("ranks", 0700);
  g_mkdir ("links", 0700);
  put_file ("ranks/0.json", "capture");
  put_file ("named.png", "capture");
  g_assert_cmpint (symlink ("ranks/0.json", "soft.png"), ==, 0);
  g_assert_cmpint (symlink ("../ranks/0.json", "links/first"), ==, 0);
  g_assert_cmpint (symlink (".", "links/loop"), ==, 0);
  g_assert_cmpint (link ("ranks/0.json", "hard.png"), ==, 0);

  assert_refused ("named.png", "named.png");
  assert_refused ("./ranks/../ranks/0.json", "ranks/0.json");
  assert_refused ("soft.png", "ranks/0.json");
  assert_refused ("ranks/0.json", "soft.png");
  assert_refused ("hard.png", "ranks/0.json");
  assert_refused ("ranks/0.json", "ranks");
  assert_refused ("soft.png", "ranks");
  assert_refused ("ranks/0.json", "links");

  put_file ("ranks/report.html", "old");
  g_assert_true (save ("ranks/report.html", "ranks", NULL));
}

static void
test_failures_name_the_file (void)
{
  static const char *const paths[] = { "no/such/folder", "folder", "/dev/full" };

  enter_empty_folder ();
  g_mkdir ("folder", 0700);
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (save (paths[i], NULL, &error));
      g_assert_nonnull (strstr (error->message, paths[i]));
    }
  g_assert_cmpuint (count_files (), ==, 1);
}

static gboolean
write_then_fail (GOutputStream *stream, gpointer data, GError **error)
{
  g_assert_true (g_output_stream_write_all (stream, "half", 4, NULL, NULL, NULL));
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Cancelled");
  return FALSE;
}

static void
test_failed_writer_leaves_nothing (void)
{
  g_autoptr (GError) error = NULL;

  enter_empty_folder ();
  g_assert_false (lull_output_save_with ("out", NULL, write_then_fail, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (count_files (), ==, 0);
}

int
main (int argc, char **argv)
{
  lull_test_init (&argc, &argv);
  g_test_add_func ("/output/nothing-changes-before-commit", test_nothing_changes_before_commit);
  g_test_add_func ("/output/replacing-keeps-permissions", test_replacing_keeps_permissions);
  g_test_add_func ("/output/links-are-followed", test_links_are_followed);
  g_test_add_func ("/output/never-over-an-input", test_never_over_an_input);
  g_test_add_func ("/output/failures-name-the-file", test_failures_name_the_file);
  g_test_add_func ("/output/failed-writer-leaves-nothing", test_failed_writer_leaves_nothing);
  return g_test_run ();
}
