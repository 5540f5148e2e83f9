#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "cli/lull-commands.h"
#include "config.h"

#define WINDOW "lull-window"

/* In a build tree the window lies beside this program's folder. */
static char *
find_window (void)
{
  g_autofree char *self = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (self != NULL ? self : LULL_LIBEXECDIR);
  g_autofree char *built = g_build_filename (folder, "..", "ui", WINDOW, NULL);

  if (g_file_test (built, G_FILE_TEST_IS_EXECUTABLE))
    return g_steal_pointer (&built);
  return g_find_program_in_path (LULL_LIBEXECDIR "/" WINDOW);
}

static gboolean
has_display (void)
{
  static const char *const variables[] = { "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "GDK_BACKEND" };

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    if (g_getenv (variables[i]) != NULL && g_getenv (variables[i])[0] != '\0')
      return TRUE;
  return FALSE;
}

gboolean
lull_exec_window (char **argv, GError **error)
{
  g_autofree char *window = find_window ();
  g_autofree char *reason = NULL;

  if (window == NULL)
    reason = g_strdup (_ ("This installation of Lull has no window."));
  else if (!has_display ())
    reason = g_strdup (_ ("There is no display to open the window on."));
  else
    {
      int number;

      argv[0] = window;
      execv (window, argv);
      number = errno;
      reason = g_strdup_printf (_ ("Could not start the window: %s."), g_strerror (number));
    }

  g_set_error (error, LULL_ERROR, LULL_ERROR_TOOL,
               _ ("%s Use “lull stalls FILE” for the findings, or “lull report FILE -o report.html” to see them with "
                  "pictures."),
               reason);
  return FALSE;
}
