#include "import/nsys/lull-report.h"

#include "import/lull-copy.h"
#include "import/nsys/lull-nsys-find.h"
#include "import/nsys/lull-nsys-run.h"
#include "model/lull-names.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_PROGRAMS 4
#define PATIENCE_S 60 /* and a second for each MB, as nsys is silent while it loads a report */
#define PREVIEW_FROM_BYTES 4000000
#define PREVIEW_FILTER "--times=/1s"

/* Returns: (transfer full): what to run where the capture was made. */
static char *
dup_command (const LullInput *report)
{
  g_autofree char *name = g_path_get_basename (report->name);
  g_autofree char *quoted = g_shell_quote (name);
  gboolean is_plain = g_regex_match_simple ("^\\w[\\w.+-]*$", name, 0, 0);

  return g_strconcat ("nsys export --type sqlite ", is_plain ? name : quoted, NULL);
}

static void
fail_without_nsys (const LullInput *report, GError **error)
{
  g_autofree char *command = dup_command (report);
  const char *setting = g_getenv ("LULL_NSYS");

  if (setting != NULL && setting[0] != '\0')
    g_set_error (error, LULL_ERROR, LULL_ERROR_TOOL,
                 _ ("“%s” needs nsys, but LULL_NSYS names no program; correct it, or run “%s” where the capture was "
                    "made and open the result."),
                 report->title, command);
  else
    g_set_error (error, LULL_ERROR, LULL_ERROR_TOOL,
                 _ ("“%s” needs nsys, which was not found; install Nsight Systems, or run “%s” where the capture was "
                    "made and open the result."),
                 report->title, command);
}

static void
fail_with_run (const LullInput *report, const LullNsysRun *run, GError **error)
{
  g_autofree char *command = dup_command (report);
  g_autofree char *words = run->state == LULL_NSYS_FAILED ? lull_nsys_run_dup_complaint (run) : g_strdup ("");
  g_autofree char *complaint = lull_clean_text (words);

  if (run->state == LULL_NSYS_HUNG)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                 _ ("nsys stopped responding while converting “%s”; run “%s” where the capture was made and open the "
                    "result."),
                 report->title, command);
  else if (g_regex_match_simple ("disk is full|no space left|quota exceeded", complaint, G_REGEX_CASELESS, 0))
    lull_set_no_room_error (error, report->title);
  else if (g_regex_match_simple ("\\bnewer\\b|too old|please (update|upgrade)", complaint, G_REGEX_CASELESS, 0))
    g_set_error (error, LULL_ERROR, LULL_ERROR_TOOL,
                 _ ("The nsys here is too old for “%s”; install Nsight Systems %s or newer, or run “%s” where the "
                    "capture was made and open the result."),
                 report->title, report->remark[0] != '\0' ? report->remark : "2021.4", command);
  else
    g_set_error (error, LULL_ERROR, LULL_ERROR_TOOL,
                 _ ("nsys could not convert “%s” (%s); if the file is whole, run “%s” where the capture was made and "
                    "open the result."),
                 report->title, complaint, command);
}

static guint
find_patience_s (const LullInput *report)
{
  const char *setting = g_getenv ("LULL_NSYS_TIMEOUT");
  guint64 seconds;

  if (setting != NULL && g_ascii_string_to_unsigned (setting, 10, 1, G_MAXINT32, &seconds, NULL))
    return seconds;
  return PATIENCE_S + report->size / 1000000;
}

/* Under a link, the report has a name that every nsys accepts, and nothing can be written beside the real one. */
static char *
link_report (LullScratch *scratch, const LullInput *report)
{
  const char *name = g_str_has_suffix (report->name, ".qdrep") ? "report.qdrep" : "report.nsys-rep";
  g_autofree char *link = g_build_filename (lull_scratch_get_folder (scratch), name, NULL);

  return symlink (report->path, link) == 0 ? g_steal_pointer (&link) : g_strdup (report->path);
}

/* Returns: (transfer full) (nullable): the path of the database. */
static char *export(LullStep *step, LullScratch *scratch, const char *program, GError **error)
{
  g_autoptr (GPtrArray) runs = g_ptr_array_new_with_free_func ((GDestroyNotify) lull_nsys_run_free);
  g_autofree char *report = link_report (scratch, step->input);
  LullNsysRun *run = lull_nsys_run_new (scratch, program, report, NULL, find_patience_s (step->input));

  g_ptr_array_add (runs, run);
  while (lull_nsys_runs_poll (runs))
    {
      if (g_cancellable_set_error_if_cancelled (step->cancellable, error))
        return NULL;
      lull_step_advance (step, 0.999 * run->fraction);
    }

  if (run->state == LULL_NSYS_DONE)
    return g_strdup (run->output);
  fail_with_run (step->input, run, error);
  return NULL;
}

static gboolean
keep (LullStep *step, const char *path, const char *key, GError **error)
{
  g_autofree char *kept = NULL;
  LullScratch *scratch;

  if (key != NULL)
    {
      lull_opening_note_cache_growth (step->opening);
      if (lull_cache_adopt (path, key) && lull_input_use_entry (step->input, key))
        return TRUE;
    }
  else if ((scratch = lull_opening_get_scratch (step->opening, NULL)) != NULL
           && rename (path, kept = lull_scratch_dup_new_path (scratch)) == 0)
    {
      lull_input_use_scratch (step->input, scratch, kept);
      return TRUE;
    }

  lull_set_no_room_error (error, step->input->title);
  return FALSE;
}

static gboolean
has_room (const LullScratch *scratch, const LullInput *report)
{
  int fd = open (lull_scratch_get_folder (scratch), O_RDONLY | O_CLOEXEC);
  gboolean result = fd >= 0 && lull_disk_has_room (fd, report->size);

  if (fd >= 0)
    close (fd);
  return result;
}

/* Without a @key, the export is temporary. */
static gboolean
convert_in (LullStep *step, const char *program, const char *key, GError **error)
{
  g_autoptr (LullScratch) scratch = lull_scratch_new (key != NULL ? LULL_SCRATCH_IN_CACHE : LULL_SCRATCH_IN_TMP, NULL);
  g_autofree char *path = NULL;

  if (scratch == NULL || !has_room (scratch, step->input))
    {
      lull_set_no_room_error (error, step->input->title);
      return FALSE;
    }
  return (path = export(step, scratch, program, error)) != NULL && keep (step, path, key, error);
}

static gboolean
convert_with (LullStep *step, const char *program, const char *key, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (convert_in (step, program, key, &failure))
    return TRUE;
  if (key != NULL && g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
    return convert_in (step, program, NULL, error);

  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* The one on PATH is often the CUDA toolkit's, and older than another on the same machine. */
static void
convert (LullStep *step, const char *key)
{
  g_autoptr (GPtrArray) programs = lull_nsys_find ();
  g_autoptr (GError) first_error = NULL;

  lull_step_advance (step, 0);
  for (guint i = 0; i < MIN (programs->len, MAX_PROGRAMS); i++)
    {
      g_autoptr (GError) error = NULL;
      gboolean may_retry;

      if (convert_with (step, programs->pdata[i], key, &error))
        return;

      may_retry = g_error_matches (error, LULL_ERROR, LULL_ERROR_TOOL);
      if (first_error == NULL)
        first_error = g_steal_pointer (&error);
      if (!may_retry)
        break;
    }

  if (first_error == NULL)
    fail_without_nsys (step->input, &first_error);
  step->input->error = g_steal_pointer (&first_error);
}

void
lull_report_convert (LullStep *step)
{
  LullInput *input = step->input;
  g_autofree char *key = input->identity != NULL ? g_strconcat ("export ", input->identity, NULL) : NULL;

  if (key == NULL || !lull_input_use_entry (input, key))
    convert (step, key);
  if (input->content == LULL_CONTENT_REPORT || lull_input_is (input, LULL_CONTENT_CAPTURE))
    return;

  if (key != NULL)
    lull_cache_remove (key);
  g_clear_error (&input->error);
  g_set_error (&input->error, LULL_ERROR, LULL_ERROR_TOOL, _ ("What nsys made of “%s” is no database."), input->title);
}
