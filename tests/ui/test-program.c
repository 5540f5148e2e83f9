/* The real program with GTK's own file chooser. GTK leaks in that, and in every process that sees it take the
 * selection, so this runs without the leak check. */

#include "lull-driver.h"

#define SEMAPHORE "semaphore.sqlite.zst"

static void
focus_titled (const char *title)
{
  desktop_xdotool ("search --sync --onlyvisible --name %s windowfocus --sync", title);
}

/* From start to picture, by keys alone. Return takes the name that the chooser suggests. */
static void
test_start_to_picture (void)
{
  g_autofree char *capture = lull_test_capture_path (SEMAPHORE);
  g_autofree char *folder = desktop_scratch_path (NULL);
  g_autofree char *picture = desktop_scratch_path ("semaphore.png");
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GSubprocess) program = NULL;
  g_autoptr (GDataInputStream) errors = NULL;
  g_autoptr (GdkTexture) texture = NULL;
  g_autofree char *line = NULL;

  g_subprocess_launcher_set_cwd (launcher, folder);
  g_subprocess_launcher_setenv (launcher, "HOME", folder, TRUE);
  g_subprocess_launcher_set_child_setup (launcher, desktop_end_with_parent, NULL, NULL);
  g_subprocess_launcher_setenv (launcher, "LULL_DEBUG", "timing", TRUE);
  program = g_subprocess_launcher_spawn (launcher, NULL, g_getenv ("LULL_TEST_WINDOW"), capture, NULL);
  errors = g_data_input_stream_new (g_subprocess_get_stderr_pipe (program));
  do
    {
      g_free (line);
      line = read_line (errors);
    }
  while (!g_str_has_prefix (line, "analysed"));

  focus_titled ("^semaphore");
  desktop_press ("o ctrl+s");
  focus_titled ("^Picture$");
  desktop_press ("ctrl+s");
  focus_titled ("^Save.As$");
  desktop_press ("Return");
  WAIT_FOR (g_file_test (picture, G_FILE_TEST_EXISTS));
  texture = gdk_texture_new_from_filename (picture, NULL);
  g_assert_cmpint (gdk_texture_get_width (texture), ==, 1400);

  g_subprocess_send_signal (program, SIGTERM);
  g_assert_true (g_subprocess_wait_check (program, NULL, NULL));
}

int
main (int argc, char **argv)
{
  desktop_init (&argc, &argv);
  desktop_add ("/program/start-to-picture", test_start_to_picture);
  return desktop_run ();
}
