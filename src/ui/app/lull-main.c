#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "ui/app/lull-application.h"
#include "ui/document/lull-job.h"

#define EXIT_USAGE 2

typedef struct
{
  GStrv paths;
  GStrv logs;
  char *log_offset;
  char *alignment;
} Arguments;

static void
arguments_clear (Arguments *arguments)
{
  g_strfreev (arguments->paths);
  g_strfreev (arguments->logs);
  g_free (arguments->log_offset);
  g_free (arguments->alignment);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, arguments_clear)

/* Launchers pass URIs, and the list of recent files needs whole paths. */
static void
resolve_paths (GStrv paths)
{
  for (guint i = 0; paths != NULL && paths[i] != NULL; i++)
    {
      g_autoptr (GFile) file = g_file_test (paths[i], G_FILE_TEST_EXISTS) ? g_file_new_for_path (paths[i])
                                                                          : g_file_new_for_commandline_arg (paths[i]);

      if (g_file_peek_path (file) == NULL)
        continue;
      g_free (paths[i]);
      paths[i] = g_file_get_path (file);
    }
}

/* `lull` documents these options, and passes them on. */
static gboolean
parse_arguments (int argc, char **argv, Arguments *arguments, LullOpenOptions *options, GError **error)
{
  const GOptionEntry entries[] = {
    { "log", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->logs },
    { "log-offset", 0, 0, G_OPTION_ARG_STRING, &arguments->log_offset },
    { "align", 0, 0, G_OPTION_ARG_STRING, &arguments->alignment },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->paths },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  resolve_paths (arguments->paths);
  resolve_paths (arguments->logs);
  *options = (LullOpenOptions){
    .paths = (const char *const *) arguments->paths,
    .logs = (const char *const *) arguments->logs,
    .has_log_offset = arguments->log_offset != NULL,
    .alignment = arguments->alignment != NULL && g_str_has_prefix (arguments->alignment, "start") ? LULL_ALIGN_STARTS
                                                                                                  : LULL_ALIGN_CLOCKS,
    .has_alignment = arguments->alignment != NULL,
  };
  return !options->has_log_offset || lull_time_parse (arguments->log_offset, &options->log_offset_ns, error);
}

int
main (int argc, char **argv)
{
  g_auto (Arguments) arguments = { 0 };
  g_autoptr (GApplication) application = NULL;
  g_autoptr (GError) error = NULL;
  LullOpenOptions options;
  LullLoader *loader = NULL;
  int status = EXIT_FAILURE;

  /* The locale and the environment must be settled before the loader's threads start. */
  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, LULL_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  lull_application_prepare ();

  if (!parse_arguments (argc, argv, &arguments, &options, &error))
    {
      g_printerr ("lull: %s\n", error->message);
      return EXIT_USAGE;
    }
  if (options.paths != NULL)
    loader = lull_loader_new (&options);

  if (gtk_init_check ())
    {
      application = lull_application_new (g_steal_pointer (&loader));
      status = g_application_run (application, 0, NULL);
    }
  else
    g_printerr ("lull: %s\n", _ ("There is no display to open the window on; “lull stalls FILE” needs none."));

  g_clear_object (&loader);
  lull_job_wait_for_all ();
  return status;
}
