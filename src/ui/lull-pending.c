/* Lets the window link until the timeline and the analysis exist. Real definitions take precedence. */

#include <gtk/gtk.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define WEAK __attribute__ ((weak))
#define GIVES(name, value) WEAK gconstpointer name (void) { return value; }
#define PENDING(name) GIVES (name, NULL)

WEAK gpointer
lull_analyze (gpointer capture, gint64 start, gint64 end, gpointer cancellable, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "This build has no analysis.");
  return NULL;
}

GIVES (lull_list_unrecorded, g_new0 (char *, 1))
PENDING (lull_analysis_compare_step)
PENDING (lull_analysis_dup_verdict)
PENDING (lull_analysis_explain)
PENDING (lull_analysis_ref)
PENDING (lull_analysis_unref)
PENDING (lull_cause_get_family)
PENDING (lull_cause_get_id)
PENDING (lull_cause_get_label)
PENDING (lull_confidence_get_label)
PENDING (lull_finding_describe)
PENDING (lull_finding_free)
PENDING (lull_part_get_label)
PENDING (lull_words_free)
PENDING (lull_analysis_get_waits)
