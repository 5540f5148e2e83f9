/* The commands that write a file: screenshot, report and export. */

#include <glib/gi18n.h>

#include "cli/lull-commands.h"
#include "cli/lull-console.h"
#include "cli/lull-subject.h"
#include "export/crop/lull-crop.h"
#include "export/lull-output.h"
#include "export/lull-report.h"
#include "export/lull-shared-notes.h"
#include "export/picture/lull-picture.h"

typedef gboolean (*SaveFunc) (LullSubject *subject, const char *const *inputs, GError **error);

/* Returns: (transfer container) */
static const char **
list_inputs (const LullOptions *options)
{
  GPtrArray *inputs = g_ptr_array_new ();

  for (char **path = options->operands; *path != NULL; path++)
    g_ptr_array_add (inputs, *path);
  for (char **path = options->logs; path != NULL && *path != NULL; path++)
    g_ptr_array_add (inputs, *path);
  g_ptr_array_add (inputs, NULL);
  return (const char **) g_ptr_array_free (inputs, FALSE);
}

static gboolean
run_saving (SaveFunc save, const LullOptions *options, GCancellable *cancellable, GError **error)
{
  g_autofree const char **inputs = list_inputs (options);
  g_autoptr (LullSubject) subject = NULL;

  /* Opening can take minutes, so check the output path first. */
  if (!lull_output_check (options->output, inputs, options->force, error))
    return FALSE;

  subject = lull_subject_open ((const char *const *) options->operands, options, cancellable, error);
  if (subject == NULL || !save (subject, inputs, error))
    return FALSE;

  lull_subject_warn (subject);
  if (options->json)
    {
      g_autoptr (LullJson) json = lull_json_new ();

      lull_json_take_text (json, "output", g_filename_display_basename (options->output));
      lull_subject_put_warnings (subject, json);
    }
  return TRUE;
}

static gboolean
fail_extension (const LullOptions *options, const char *extensions, GError **error)
{
  g_autofree char *name = g_filename_display_name (options->output);

  return lull_fail_usage (error, _ ("The name “%s” must end in one of: %s."), name, extensions);
}

static gboolean
save_screenshot (LullSubject *subject, const char *const *inputs, GError **error)
{
  const LullOptions *options = subject->options;
  g_autoptr (GArray) notes = lull_load_shared_notes (subject->capture, subject->namer);
  LullPicture picture = {
    .capture = subject->capture,
    .namer = subject->namer,
    .view = options->has_stretch ? lull_subject_get_complete_span (subject) : (LullSpan){ 0 },
    .width = options->width,
    .height = options->height,
    .theme = options->dark ? LULL_THEME_DARK : LULL_THEME_LIGHT,
    .title = options->title,
    .notes = (gconstpointer) notes->data,
    .n_notes = notes->len,
  };
  LullPictureFormat format = LULL_PICTURE_PNG;
  g_autoptr (GBytes) contents = NULL;
  guint finding = 0;

  /* Findings are numbered as `lull stalls` does for the same stretch. */
  if (!lull_subject_analyze (subject, options->finding > 0 ? options->stretch : LULL_SPAN_ALL, error)
      || (options->finding > 0 && !lull_subject_pick (subject, &finding, &picture.occurrence, error)))
    return FALSE;

  picture.analysis = subject->analysis;
  picture.finding = options->finding > 0 ? &subject->analysis->findings[finding] : NULL;
  lull_picture_format_from_path (options->output, &format);
  contents = lull_picture_encode (&picture, format, error);
  return contents != NULL && lull_output_save (options->output, inputs, contents, error);
}

gboolean
lull_run_screenshot (const LullOptions *options, GCancellable *cancellable, GError **error)
{
  LullPictureFormat format;

  if (!lull_picture_format_from_path (options->output, &format))
    return fail_extension (options, ".png, .svg, .pdf", error);
  return run_saving (save_screenshot, options, cancellable, error);
}

static gboolean
save_report (LullSubject *subject, const char *const *inputs, GError **error)
{
  const char *path = subject->options->output;
  LullReportFormat format;

  if (!lull_subject_analyze (subject, subject->options->stretch, error))
    return FALSE;
  lull_console_show_progress (_ ("Writing the report"), -1, NULL);
  lull_report_format_from_path (path, &format);
  return lull_report_save (subject->analysis, subject->namer, format, path, inputs, subject->cancellable, error);
}

gboolean
lull_run_report (const LullOptions *options, GCancellable *cancellable, GError **error)
{
  LullReportFormat format;

  if (!lull_report_format_from_path (options->output, &format))
    return fail_extension (options, ".html, .md", error);
  return run_saving (save_report, options, cancellable, error);
}

static gboolean
save_export (LullSubject *subject, const char *const *inputs, GError **error)
{
  const LullOptions *options = subject->options;
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (LullTrackId));
  LullCropOptions crop = { .span = options->stretch, .inputs = inputs };
  guint finding = 0;
  guint occurrence = 0;

  for (LullTrackId id = 0; subject->tracks != NULL && id < subject->capture->n_tracks; id++)
    if (lull_track_set_has (subject->tracks, id))
      g_array_append_val (tracks, id);
  crop.tracks = tracks->len > 0 ? &g_array_index (tracks, LullTrackId, 0) : NULL;
  crop.n_tracks = tracks->len;

  if (!lull_subject_analyze (subject, options->stretch, error)
      || (options->finding > 0 && !lull_subject_pick (subject, &finding, &occurrence, error)))
    return FALSE;
  crop.analysis = subject->analysis;
  crop.finding = options->finding > 0 ? &subject->analysis->findings[finding] : NULL;

  lull_console_show_progress (_ ("Writing the cropped capture"), -1, NULL);
  return lull_crop_write (subject->capture, &crop, subject->namer, options->output, subject->cancellable, error);
}

gboolean
lull_run_export (const LullOptions *options, GCancellable *cancellable, GError **error)
{
  if (!g_regex_match_simple ("\\.(json|gz)$", options->output, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return fail_extension (options, ".json.gz, .json", error);
  return run_saving (save_export, options, cancellable, error);
}
