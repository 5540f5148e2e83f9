#include "render/lull-track-state.h"

struct _LullTrackState
{
  GHashTable *rows; /* key → LullRowChoices */
  GString *filter;
  GString *top;
};

static const LullRowChoices no_choices;

LullTrackState *
lull_track_state_new (void)
{
  LullTrackState *self = g_new0 (LullTrackState, 1);

  self->rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->filter = g_string_new (NULL);
  self->top = g_string_new (NULL);
  return self;
}

LullTrackState *
lull_track_state_copy (const LullTrackState *self)
{
  LullTrackState *copy = lull_track_state_new ();
  GHashTableIter iter;
  gpointer key;
  gpointer choices;

  g_hash_table_iter_init (&iter, self->rows);
  while (g_hash_table_iter_next (&iter, &key, &choices))
    *lull_track_state_edit (copy, key) = *(const LullRowChoices *) choices;
  lull_track_state_set_filter (copy, self->filter->str);
  lull_track_state_set_top (copy, self->top->str);
  return copy;
}

void
lull_track_state_free (LullTrackState *self)
{
  g_hash_table_unref (self->rows);
  g_string_free (self->filter, TRUE);
  g_string_free (self->top, TRUE);
  g_free (self);
}

const LullRowChoices *
lull_track_state_get (const LullTrackState *self, const char *key)
{
  const LullRowChoices *choices = g_hash_table_lookup (self->rows, key);

  return choices != NULL ? choices : &no_choices;
}

LullRowChoices *
lull_track_state_edit (LullTrackState *self, const char *key)
{
  LullRowChoices *choices = g_hash_table_lookup (self->rows, key);

  if (choices == NULL)
    {
      choices = g_new0 (LullRowChoices, 1);
      g_hash_table_insert (self->rows, g_strdup (key), choices);
    }
  return choices;
}

const char *
lull_track_state_get_filter (const LullTrackState *self)
{
  return self->filter->str;
}

void
lull_track_state_set_filter (LullTrackState *self, const char *filter)
{
  g_string_assign (self->filter, filter);
}

const char *
lull_track_state_get_top (const LullTrackState *self)
{
  return self->top->str;
}

void
lull_track_state_set_top (LullTrackState *self, const char *key)
{
  g_string_assign (self->top, key);
}

static void
write_row (gpointer key, gpointer value, gpointer rows)
{
  const LullRowChoices *choices = value;
  JsonObject *row;

  if (memcmp (choices, &no_choices, sizeof no_choices) == 0)
    return;

  row = json_object_new ();
  if (choices->fold != LULL_FOLD_DEFAULT)
    json_object_set_boolean_member (row, choices->fold == LULL_FOLD_OPEN ? "open" : "folded", TRUE);
  if (choices->is_pinned)
    json_object_set_boolean_member (row, "pinned", TRUE);
  if (choices->is_hidden)
    json_object_set_boolean_member (row, "hidden", TRUE);
  if (choices->rank != 0)
    json_object_set_int_member (row, "rank", choices->rank);
  if (choices->size != 0)
    json_object_set_int_member (row, "size", choices->size);
  json_object_set_object_member (rows, key, row);
}

JsonNode *
lull_track_state_to_json (const LullTrackState *self)
{
  g_autoptr (JsonObject) root = json_object_new ();
  JsonObject *rows = json_object_new ();

  g_hash_table_foreach (self->rows, write_row, rows);
  json_object_set_object_member (root, "rows", rows);
  json_object_set_string_member (root, "top", self->top->str);
  return json_node_init_object (json_node_alloc (), root);
}

static JsonNode *
get_member (JsonNode *node, const char *name, GType type)
{
  JsonNode *member =
      node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_object_get_member (json_node_get_object (node), name) : NULL;

  return member != NULL && json_node_get_value_type (member) == type ? member : NULL;
}

static gboolean
read_flag (JsonNode *row, const char *name)
{
  JsonNode *member = get_member (row, name, G_TYPE_BOOLEAN);

  return member != NULL && json_node_get_boolean (member);
}

static int
read_number (JsonNode *row, const char *name, int lowest, int highest)
{
  JsonNode *member = get_member (row, name, G_TYPE_INT64);
  gint64 number = member != NULL ? json_node_get_int (member) : 0;

  return number >= lowest && number <= highest ? (int) number : 0;
}

static void
read_row (JsonObject *rows, const char *key, JsonNode *row, gpointer self)
{
  LullRowChoices *choices = lull_track_state_edit (self, key);

  if (read_flag (row, "open"))
    choices->fold = LULL_FOLD_OPEN;
  if (read_flag (row, "folded"))
    choices->fold = LULL_FOLD_CLOSED;
  choices->is_pinned = read_flag (row, "pinned");
  choices->is_hidden = read_flag (row, "hidden");
  choices->rank = read_number (row, "rank", 1, G_MAXINT);
  choices->size = read_number (row, "size", LULL_MIN_ROW_SIZE, LULL_MAX_ROW_SIZE);
}

LullTrackState *
lull_track_state_new_from_json (JsonNode *node)
{
  LullTrackState *self = lull_track_state_new ();
  JsonNode *rows = get_member (node, "rows", JSON_TYPE_OBJECT);
  JsonNode *top = get_member (node, "top", G_TYPE_STRING);

  if (rows != NULL)
    json_object_foreach_member (json_node_get_object (rows), read_row, self);
  if (top != NULL)
    lull_track_state_set_top (self, json_node_get_string (top));
  return self;
}
