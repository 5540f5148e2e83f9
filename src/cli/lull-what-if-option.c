#include "cli/lull-what-if-option.h"
#include "import/vocabulary/lull-roles.h"

#include <glib/gi18n.h>

#include "query/lull-search.h"

/* Kernels' names are full of brackets and stars, so a pattern stands for itself as well as for its expression. */
static LullSearch *
search_names (const LullSubject *subject, const char *pattern, GError **error)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autofree char *literal = g_regex_escape_string (pattern, -1);
  g_autofree char *either = g_strconcat (literal, regex != NULL ? "|" : NULL, pattern, NULL);

  return lull_search_new (subject->capture, &(LullQuery){ .text = either, .is_regex = TRUE }, subject->cancellable,
                          error);
}

/* A call cannot be made shorter by itself. */
static gboolean
matches_work_or_range (const LullSearch *search)
{
  for (LullNameId id = 0; id < search->capture->n_names; id++)
    if (search->names[id] && !lull_is_gpu_function (lull_capture_get_name (search->capture, id).text))
      return TRUE;
  return FALSE;
}

gboolean
lull_subject_forecast (const LullSubject *subject, LullForecast *forecast, GError **error)
{
  const GArray *suppositions = subject->options->suppositions;
  g_autoptr (GPtrArray) searches = g_ptr_array_new_with_free_func ((GDestroyNotify) lull_search_unref);
  g_autofree LullChange *changes = g_new0 (LullChange, suppositions->len);

  for (guint i = 0; i < suppositions->len; i++)
    {
      const LullSupposition *supposition = &g_array_index (suppositions, LullSupposition, i);
      LullSearch *search = search_names (subject, supposition->pattern, error);

      if (search == NULL)
        return FALSE;
      g_ptr_array_add (searches, search);
      if (!matches_work_or_range (search))
        return lull_fail_usage (error, _ ("No kernel, copy or range has “%s” in its name."), supposition->pattern);
      changes[i] = (LullChange){ .names = search->names, .factor = supposition->factor };
    }
  return lull_analysis_what_if (subject->analysis, changes, suppositions->len, forecast, subject->cancellable, error);
}
