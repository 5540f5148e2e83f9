#include "query/lull-search.h"

/* GRegex wraps the same library, but allocates for every match, which takes several times as long as the match. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <glib/gi18n.h>
#include <pcre2.h>

#include "model/lull-parallel.h"
#include "query/lull-arguments.h"
#include "query/lull-walk.h"

typedef pcre2_code Pattern;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pattern, pcre2_code_free)

#define JOB_NAMES 16384

static const LullKindSet unnamed_kinds = LULL_KIND_BIT (LULL_EVENT_BUSY) | LULL_KIND_BIT (LULL_EVENT_SYNC)
                                         | LULL_KIND_BIT (LULL_EVENT_COUNTER) | LULL_KIND_BIT (LULL_EVENT_OFF_CPU);

typedef struct
{
  LullSearch *search;
  const pcre2_code *pattern; /* nullable */
  const char *whole;         /* nullable */
  GCancellable *cancellable;
  gboolean includes_keys;
  GMutex lock; /* of the argument hits */
} Matcher;

/* Tells events apart without their references, which the renderer does not have. */
typedef struct
{
  gint64 start_ns;
  guint64 detail;
  LullNameId name;
} ArgumentHit;

static gboolean
matches (const Matcher *matcher, const char *name, pcre2_match_data *scratch)
{
  if (matcher->pattern != NULL)
    return pcre2_match (matcher->pattern, (PCRE2_SPTR) name, PCRE2_ZERO_TERMINATED, 0, 0, scratch, NULL) >= 0;
  return matcher->whole == NULL || g_str_equal (name, matcher->whole);
}

static void
match_names (guint job, guint worker, gpointer data)
{
  const Matcher *matcher = data;
  LullSearch *search = matcher->search;
  LullNameId end = MIN (search->capture->n_names, ((guint64) job + 1) * JOB_NAMES);
  pcre2_match_data *scratch = pcre2_match_data_create (1, NULL);
  guint n_matching = 0;

  for (LullNameId id = job * JOB_NAMES; id < end && !g_cancellable_is_cancelled (matcher->cancellable); id++)
    {
      search->names[id] = matches (matcher, lull_capture_get_name (search->capture, id).text, scratch);
      n_matching += search->names[id];
    }
  g_atomic_int_add (&search->n_matching_names, n_matching);
  pcre2_match_data_free (scratch);
}

static gboolean
has_matching_argument (const Matcher *matcher, LullEventRef ref, pcre2_match_data *scratch)
{
  g_autoptr (GArray) arguments = lull_list_arguments (matcher->search->capture, ref, NULL);

  for (guint i = 0; i < arguments->len; i++)
    {
      const LullArgument *argument = &g_array_index (arguments, LullArgument, i);
      g_autofree char *pair = matcher->includes_keys ? g_strconcat (argument->key, "=", argument->value, NULL) : NULL;

      if (matches (matcher, pair != NULL ? pair : argument->value, scratch))
        return TRUE;
    }
  return FALSE;
}

static void
match_arguments (const LullEventBlock *block, guint worker, gpointer data)
{
  Matcher *matcher = data;
  const LullSearch *search = matcher->search;
  pcre2_match_data *scratch = pcre2_match_data_create (1, NULL);

  for (guint i = 0; i < block->n_events && !g_cancellable_is_cancelled (matcher->cancellable); i++)
    {
      LullEvent event;

      if (search->names[block->names[i]] || !lull_search_admits (search, block->kinds[i], block->durations[i])
          || !has_matching_argument (matcher, lull_event_block_get_ref (block, i), scratch))
        continue;
      lull_lane_get (block->lane, block->first.position + i, &event);
      g_mutex_lock (&matcher->lock);
      g_array_append_vals (search->argument_hits, &(ArgumentHit){ event.start_ns, event.detail, event.name }, 1);
      g_mutex_unlock (&matcher->lock);
    }
  pcre2_match_data_free (scratch);
}

static int
compare_argument_hits (gconstpointer first, gconstpointer second)
{
  const ArgumentHit *a = first;
  const ArgumentHit *b = second;

  if (a->start_ns != b->start_ns)
    return LULL_COMPARE (a->start_ns, b->start_ns);
  return a->detail != b->detail ? LULL_COMPARE (a->detail, b->detail) : LULL_COMPARE (a->name, b->name);
}

static void
find_argument_hits (Matcher *matcher)
{
  LullSearch *search = matcher->search;
  LullWalk walk;

  search->argument_hits = g_array_new (FALSE, FALSE, sizeof (ArgumentHit));
  walk = lull_walk_for_search (search, LULL_SPAN_ALL);
  walk.search = NULL;
  g_mutex_init (&matcher->lock);
  lull_walk_run (&walk, match_arguments, matcher, matcher->cancellable, NULL);
  g_mutex_clear (&matcher->lock);
  g_array_sort (search->argument_hits, compare_argument_hits);
}

gboolean
lull_search_matches_beyond_name (const LullSearch *self, const LullEvent *event)
{
  if (!lull_search_admits (self, event->kind, event->end_ns - event->start_ns))
    return FALSE;
  if (self->link != 0 && event->link == self->link)
    return TRUE;
  return self->argument_hits != NULL
         && g_array_binary_search (self->argument_hits, &(ArgumentHit){ event->start_ns, event->detail, event->name },
                                   compare_argument_hits, NULL);
}

static pcre2_code *
compile (const char *text, gboolean is_regex, GError **error)
{
  guint32 options = PCRE2_CASELESS | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (is_regex ? PCRE2_UCP : PCRE2_LITERAL);
  PCRE2_UCHAR reason[256];
  PCRE2_SIZE offset;
  int code;
  pcre2_code *pattern = pcre2_compile ((PCRE2_SPTR) text, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);

  if (pattern == NULL)
    {
      pcre2_get_error_message (code, reason, sizeof reason);
      g_set_error (error, LULL_ERROR, LULL_ERROR_USAGE, _ ("This is not a regular expression: %s."), (char *) reason);
      return NULL;
    }
  pcre2_jit_compile (pattern, PCRE2_JIT_COMPLETE);
  return pattern;
}

LullSearch *
lull_search_new (const LullCapture *capture, const LullQuery *query, GCancellable *cancellable, GError **error)
{
  g_autoptr (LullSearch) self = g_atomic_rc_box_new0 (LullSearch);
  g_autoptr (Pattern) pattern = NULL;
  const char *text = query->text != NULL ? query->text : "";
  Matcher matcher;

  self->capture = lull_capture_ref (capture);
  self->names = g_malloc0 (capture->n_names);
  self->kinds = query->kinds != 0 ? query->kinds : ~unnamed_kinds;
  self->min_duration_ns = query->min_duration_ns;
  self->max_duration_ns = query->max_duration_ns != 0 ? MAX (query->max_duration_ns, 0) : G_MAXINT64;
  self->skips_projections = query->skips_projections;

  if (!query->is_whole && *text != '\0')
    {
      pattern = compile (text, query->is_regex, error);
      if (pattern == NULL)
        return NULL;
    }
  matcher = (Matcher){ self, pattern, query->is_whole ? text : NULL, cancellable, strchr (text, '=') != NULL };
  lull_parallel_for (capture->n_names / JOB_NAMES + 1, match_names, &matcher);

  if (!query->is_whole)
    g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT64, &self->link, NULL);
  if (query->reads_arguments && *text != '\0')
    find_argument_hits (&matcher);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

LullSearch *
lull_search_new_for_work (const LullCapture *capture, const GArray *names, const GArray *events)
{
  LullSearch *self = g_atomic_rc_box_new0 (LullSearch);

  self->capture = lull_capture_ref (capture);
  self->names = g_malloc0 (capture->n_names);
  self->n_matching_names = names->len;
  self->kinds = lull_track_kind_get_event_kinds (LULL_TRACK_STREAM);
  self->max_duration_ns = G_MAXINT64;
  for (guint i = 0; i < names->len; i++)
    self->names[g_array_index (names, LullNameId, i)] = TRUE;
  if (events == NULL)
    return self;

  self->argument_hits = g_array_sized_new (FALSE, FALSE, sizeof (ArgumentHit), events->len);
  for (guint i = 0; i < events->len; i++)
    {
      LullEvent event;

      lull_capture_get_event (capture, g_array_index (events, LullEventRef, i), &event);
      g_array_append_vals (self->argument_hits, &(ArgumentHit){ event.start_ns, event.detail, event.name }, 1);
    }
  g_array_sort (self->argument_hits, compare_argument_hits);
  return self;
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
  g_clear_pointer (&self->argument_hits, g_array_unref);
}

void
lull_search_unref (LullSearch *self)
{
  g_atomic_rc_box_release_full (self, search_clear);
}
