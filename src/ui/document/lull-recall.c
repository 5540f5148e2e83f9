#include "ui/document/lull-recall.h"

#include <glib/gi18n.h>

#include "notes/lull-setup.h"

LullOpenOptions *
lull_open_options_copy (const LullOpenOptions *options)
{
  LullOpenOptions *copy = g_memdup2 (options, sizeof *options);

  copy->paths = (const char *const *) g_strdupv ((GStrv) options->paths);
  copy->logs = (const char *const *) g_strdupv ((GStrv) options->logs);
  return copy;
}

void
lull_open_options_free (LullOpenOptions *options)
{
  g_strfreev ((GStrv) options->paths);
  g_strfreev ((GStrv) options->logs);
  g_free (options);
}

static gboolean
has_logs (const char *const *logs)
{
  return logs != NULL && logs[0] != NULL;
}

static gboolean
are_defaults (const LullOpenOptions *options)
{
  return !has_logs (options->logs) && !options->has_log_offset && options->alignment == LULL_ALIGN_CLOCKS;
}

static void
remember (const LullCapture *capture, const LullOpenOptions *options, char **warning)
{
  LullSetup setup = { (GStrv) options->logs, options->has_log_offset, options->log_offset_ns, options->alignment };
  g_autoptr (GError) error = NULL;

  if (!lull_setup_store (capture, &setup, &error) && !are_defaults (options) && *warning == NULL)
    *warning = g_strdup_printf (_ ("The kernel log and the alignment will not be remembered. %s"), error->message);
}

LullCapture *
lull_open_anew (const LullOpenOptions *options, char **warning, GCancellable *cancellable, GError **error)
{
  LullCapture *capture = lull_open (options, cancellable, error);

  if (capture != NULL)
    remember (capture, options, warning);
  return capture;
}

static void
set_logs (LullOpenOptions *options, GStrv logs)
{
  g_strfreev ((GStrv) options->logs);
  options->logs = (const char *const *) logs;
}

/* An offset belongs to its logs, so other logs do not inherit it. Returns whether anything changed. */
static gboolean
fill_in (LullOpenOptions *options, const LullCapture *capture)
{
  LullSetup setup = lull_setup_load (capture);
  g_auto (GStrv) logs = setup.logs;
  gboolean takes_logs = !has_logs (options->logs) && has_logs ((const char *const *) logs);
  gboolean takes_offset = !has_logs (options->logs) && !options->has_log_offset && setup.has_log_offset;
  gboolean takes_alignment =
      !options->has_alignment && options->alignment == LULL_ALIGN_CLOCKS && setup.alignment != LULL_ALIGN_CLOCKS;

  if (takes_logs)
    set_logs (options, g_steal_pointer (&logs));
  if (takes_offset)
    {
      options->has_log_offset = TRUE;
      options->log_offset_ns = setup.log_offset_ns;
    }
  if (takes_alignment)
    options->alignment = setup.alignment;
  return takes_logs || takes_offset || takes_alignment;
}

LullCapture *
lull_open_as_before (LullOpenOptions *options, char **warning, GCancellable *cancellable, GError **error)
{
  g_autoptr (LullCapture) capture = lull_open (options, cancellable, error);
  g_autoptr (GError) failure = NULL;
  gboolean has_news = !are_defaults (options) || options->has_alignment;
  gboolean has_own_logs = has_logs (options->logs);

  /* What came through a pipe has no key, and cannot be read again. */
  if (capture != NULL && capture->cache_key != NULL && fill_in (options, capture))
    {
      options->on_partial = NULL;
      g_clear_pointer (&capture, lull_capture_unref);
      capture = lull_open (options, cancellable, has_own_logs ? error : &failure);
    }

  /* The remembered log could not be read. Keep remembering it, since its disk may be mounted again later. */
  if (failure != NULL)
    {
      *warning = g_strdup_printf (_ ("The kernel log from last time was left out: %s"), failure->message);
      set_logs (options, NULL);
      return lull_open (options, cancellable, error);
    }
  if (capture != NULL && has_news)
    remember (capture, options, warning);
  return g_steal_pointer (&capture);
}
