#include "ui/pages/lull-event-columns.h"

#include <glib/gi18n.h>

#include "model/capture/lull-links.h"
#include "query/lull-arguments.h"
#include "ui/pages/lull-figures.h"
#include "ui/widgets/lull-widgets.h"

/* How many events are read to learn their arguments' keys, and how many keys are offered. */
#define MAX_SAMPLED_EVENTS 600
#define MAX_OFFERED_KEYS 100

#define MIN_ARGUMENT_CHARS 14
#define MAX_ARGUMENT_CHARS 30

static gboolean
moves_data (const LullEvent *event)
{
  return event->kind == LULL_EVENT_COPY || event->kind == LULL_EVENT_MEMSET;
}

static char *
dup_size (const LullCapture *capture, LullEventRef ref, const LullEvent *event)
{
  return moves_data (event) ? g_format_size (MAX (event->value, 0)) : NULL;
}

static char *
dup_bandwidth (const LullCapture *capture, LullEventRef ref, const LullEvent *event)
{
  gint64 length_ns = lull_span_length (lull_event_span (event));

  if (!moves_data (event) || length_ns == 0)
    return NULL;
  return lull_dup_bandwidth ((double) event->value * LULL_SECOND / (double) length_ns);
}

static char *
dup_latency (const LullCapture *capture, LullEventRef ref, const LullEvent *event)
{
  LullEventRef launch =
      capture->tracks[ref.track].kind == LULL_TRACK_STREAM ? lull_find_launch (capture, ref) : LULL_NO_EVENT;
  LullEvent call;

  if (launch.track == LULL_NO_TRACK)
    return NULL;
  lull_capture_get_event (capture, launch, &call);
  return lull_dup_duration (event->start_ns - call.start_ns);
}

static char *
dup_correlation (const LullCapture *capture, LullEventRef ref, const LullEvent *event)
{
  return event->link != 0 ? g_strdup_printf ("%" G_GUINT64_FORMAT, event->link) : NULL;
}

typedef struct
{
  LullGridColumn column;
  char *(*dup_text) (const LullCapture *capture, LullEventRef ref, const LullEvent *event);
} OwnColumn;

static const OwnColumn own_columns[] = {
  { { N_ ("Size"), 10, LULL_GRID_NUMERIC }, dup_size },
  { { N_ ("Bandwidth"), 11, LULL_GRID_NUMERIC | LULL_GRID_UNSORTED }, dup_bandwidth },
  { { N_ ("Launch latency"), 14, LULL_GRID_NUMERIC | LULL_GRID_UNSORTED }, dup_latency },
  { { N_ ("Correlation ID"), 13, LULL_GRID_NUMERIC | LULL_GRID_UNSORTED }, dup_correlation },
};

static const OwnColumn *
find_own_column (const char *key)
{
  for (gsize i = 0; i < G_N_ELEMENTS (own_columns); i++)
    if (g_str_equal (own_columns[i].column.title, key))
      return &own_columns[i];
  return NULL;
}

LullGridColumn
lull_event_column_describe (const char *key)
{
  const OwnColumn *own = find_own_column (key);
  int width_chars = (int) CLAMP (g_utf8_strlen (key, -1) + 1, MIN_ARGUMENT_CHARS, MAX_ARGUMENT_CHARS);

  if (own != NULL)
    return own->column;
  return (LullGridColumn){ key, width_chars, LULL_GRID_UNSORTED | LULL_GRID_EXPANDS, width_chars };
}

void
lull_event_columns_read (const LullCapture *capture, LullEventRef ref, const char *const *keys, GPtrArray *cells)
{
  g_autoptr (GArray) arguments = NULL;
  LullEvent event;

  lull_capture_get_event (capture, ref, &event);
  for (; *keys != NULL; keys++)
    {
      const OwnColumn *own = find_own_column (*keys);

      if (own == NULL && arguments == NULL)
        arguments = lull_list_arguments (capture, ref, NULL);
      g_ptr_array_add (cells, own != NULL ? own->dup_text (capture, ref, &event)
                                          : g_strdup (lull_find_argument (arguments, *keys)));
    }
}

static void
offer (GPtrArray *keys, const char *key)
{
  if (*key != '\0' && keys->len < MAX_OFFERED_KEYS && !g_ptr_array_find_with_equal_func (keys, key, g_str_equal, NULL))
    g_ptr_array_add (keys, g_strdup (key));
}

/* Events of one name mostly have the same keys, so one of each is read. */
static void
sample_page (const LullEventList *list, guint page, GHashTable *names, GPtrArray *keys, GCancellable *cancellable)
{
  const LullCapture *capture = lull_event_list_get_capture (list);
  g_autoptr (GArray) refs = lull_event_list_read_page (list, page, cancellable, NULL);

  for (guint i = 0; refs != NULL && i < refs->len && g_hash_table_size (names) < MAX_SAMPLED_EVENTS; i++)
    {
      LullEventRef ref = g_array_index (refs, LullEventRef, i);
      g_autoptr (GArray) arguments = NULL;
      LullEvent event;

      lull_capture_get_event (capture, ref, &event);
      if (!g_hash_table_add (names, GUINT_TO_POINTER (event.name)) || g_cancellable_is_cancelled (cancellable))
        continue;
      arguments = lull_list_arguments (capture, ref, NULL);
      for (guint j = 0; j < arguments->len; j++)
        offer (keys, g_array_index (arguments, LullArgument, j).key);
    }
}

void
lull_event_columns_discover (const LullEventList *list, GPtrArray *keys, GCancellable *cancellable)
{
  static const char *const launch_keys[] = { "Grid", "Block" };
  guint64 length = lull_event_list_get_length (list);
  guint index;

  for (gsize i = 0; i < G_N_ELEMENTS (own_columns); i++)
    offer (keys, own_columns[i].column.title);
  for (gsize i = 0; i < G_N_ELEMENTS (launch_keys); i++)
    offer (keys, launch_keys[i]);

  /* The start of a capture is often all set-up, and says little about the rest. */
  for (guint half = 0; half < 2 && length > 0; half++)
    {
      g_autoptr (GHashTable) names = g_hash_table_new (NULL, NULL);
      guint page = lull_event_list_locate (list, half * length / 2, &index);

      if (half == 0 || page > 0)
        sample_page (list, page, names, keys, cancellable);
    }
}
