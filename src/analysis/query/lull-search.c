#include "analysis/query/lull-search.h"

#include "model/lull-parallel.h"

#define JOB_NAMES 16384

static const LullKindSet unnamed_kinds = LULL_KIND_BIT (LULL_EVENT_BUSY) | LULL_KIND_BIT (LULL_EVENT_SYNC)
                                         | LULL_KIND_BIT (LULL_EVENT_COUNTER) | LULL_KIND_BIT (LULL_EVENT_OFF_CPU);

typedef struct
{
  LullSearch *search;
  const char *text;
  gboolean is_whole;
  GRegex *regex; /* NULL where comparing bytes will do */
  GCancellable *cancellable;
} Matcher;

static gboolean
matches (const Matcher *matcher, const char *name)
{
  if (matcher->regex != NULL)
    return g_regex_match (matcher->regex, name, 0, NULL);
  if (matcher->is_whole)
    return g_str_equal (name, matcher->text);
  return strcasestr (name, matcher->text) != NULL;
}

static void
match_names (guint job, guint worker, gpointer data)
{
  const Matcher *matcher = data;
  LullSearch *search = matcher->search;
  LullNameId end = MIN (search->capture->n_names, ((guint64) job + 1) * JOB_NAMES);
  guint n_matching = 0;

  if (g_cancellable_is_cancelled (matcher->cancellable))
    return;
  for (LullNameId id = job * JOB_NAMES; id < end; id++)
    {
      search->names[id] = matches (matcher, lull_capture_get_name (search->capture, id).text);
      n_matching += search->names[id];
    }
  g_atomic_int_add (&search->n_matching_names, n_matching);
}

static GRegex *
compile (const char *text, gboolean is_regex, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *pattern = is_regex ? g_strdup (valid) : g_regex_escape_string (valid, -1);
  g_autoptr (GError) reason = NULL;
  GRegex *regex = g_regex_new (pattern, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, &reason);

  if (regex == NULL)
    g_set_error_literal (error, LULL_ERROR, LULL_ERROR_USAGE, reason->message);
  return regex;
}

LullSearch *
lull_search_new (const LullCapture *capture, const LullQuery *query, GCancellable *cancellable, GError **error)
{
  g_autoptr (LullSearch) self = g_atomic_rc_box_new0 (LullSearch);
  g_autoptr (GRegex) regex = NULL;
  const char *text = query->text != NULL ? query->text : "";

  self->capture = lull_capture_ref (capture);
  self->names = g_malloc0 (capture->n_names);
  self->kinds = query->kinds != 0 ? query->kinds : ~unnamed_kinds;
  self->min_duration_ns = query->min_duration_ns;
  self->max_duration_ns = query->max_duration_ns != 0 ? MAX (query->max_duration_ns, 0) : G_MAXINT64;
  self->skips_projections = query->skips_projections;

  if (!query->is_whole && (query->is_regex || !g_str_is_ascii (text)))
    {
      regex = compile (text, query->is_regex, error);
      if (regex == NULL)
        return NULL;
    }

  lull_parallel_for (capture->n_names / JOB_NAMES + 1, match_names,
                     &(Matcher){ self, text, query->is_whole, regex, cancellable });
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

LullSearch *
lull_search_ref (const LullSearch *self)
{
  return g_atomic_rc_box_acquire ((LullSearch *) self);
}

static void
search_clear (gpointer data)
{
  LullSearch *self = data;

  lull_capture_unref ((LullCapture *) self->capture);
  g_free (self->names);
}

void
lull_search_unref (LullSearch *self)
{
  g_atomic_rc_box_release_full (self, search_clear);
}
