/* The names of a Chrome trace's events. */

#include "import/json/chrome/lull-chrome-trace.h"
#include "import/vocabulary/lull-vocabulary.h"

/* Beyond this, names seldom repeat, and the builder holds them anyway. */
#define MAX_REMEMBERED_NAMES 100000

typedef struct
{
  LullJsonValue text;
  guint use; /* an event kind, or above those a privacy and a role */
  LullNameId id;
  guint8 direction;
  guint8 memory;
  gboolean is_mended;
  char bytes[];
} Name;

static guint
hash_name (gconstpointer key)
{
  const Name *name = key;

  return (guint) lull_json_hash (name->text) + name->use;
}

static gboolean
names_equal (gconstpointer a, gconstpointer b)
{
  const Name *x = a, *y = b;

  return x->use == y->use && x->text.length == y->text.length
         && (x->text.length == 0 || memcmp (x->text.text, y->text.text, x->text.length) == 0);
}

void
lull_chrome_names_init (LullChromeTrace *self)
{
  self->names = g_hash_table_new_full (hash_name, names_equal, g_free, NULL);
  self->ids = g_hash_table_new_full (hash_name, names_equal, g_free, NULL);
}

static Name *
find_name (GHashTable *table, LullJsonValue text, guint use)
{
  return g_hash_table_lookup (table, &(Name){ .text = text, .use = use });
}

static Name *
add_name (GHashTable *table, LullJsonValue text, guint use)
{
  Name *name = g_malloc0 (sizeof (Name) + text.length);

  if (text.length > 0)
    memcpy (name->bytes, text.text, text.length);
  name->text = (LullJsonValue){ name->bytes, text.length, text.type };
  name->use = use;
  g_hash_table_add (table, name);
  return name;
}

static Name *
remember (LullChromeTrace *self, LullJsonValue text, guint use)
{
  if (g_hash_table_size (self->names) >= MAX_REMEMBERED_NAMES)
    {
      g_hash_table_remove_all (self->names);
      memset (self->recent_names, 0, sizeof self->recent_names);
    }
  return add_name (self->names, text, use);
}

static LullDirection
read_direction (const char *text)
{
  static const char *const spellings[][6] = {
    [LULL_DIRECTION_TO_DEVICE] = { "HtoD", "H2D", "HostToDevice", "HOST_TO_DEVICE", "HtoA", "M2D" },
    [LULL_DIRECTION_TO_HOST] = { "DtoH", "D2H", "DeviceToHost", "DEVICE_TO_HOST", "AtoH", "D2M" },
    [LULL_DIRECTION_ON_DEVICE] = { "DtoD", "D2D", "DeviceToDevice", "DEVICE_TO_DEVICE", "AtoD", "DtoA" },
    [LULL_DIRECTION_PEER] = { "PtoP", "P2P" },
    [LULL_DIRECTION_ON_HOST] = { "HtoH", "H2H", "HostToHost", "HOST_TO_HOST" },
  };

  for (guint direction = 0; direction < G_N_ELEMENTS (spellings); direction++)
    for (guint i = 0; i < G_N_ELEMENTS (spellings[0]) && spellings[direction][i] != NULL; i++)
      if (strstr (text, spellings[direction][i]) != NULL)
        return direction;
  return LULL_DIRECTION_UNKNOWN;
}

static LullMemory
read_memory (const char *text)
{
  g_autofree char *lower = g_ascii_strdown (text, -1);

  /* To Intel's tools, M is memory that the driver did not allocate. */
  if (strstr (lower, "pageable") != NULL || strstr (text, "M2D") != NULL || strstr (text, "D2M") != NULL)
    return LULL_MEMORY_PAGEABLE;
  if (strstr (lower, "pinned") != NULL)
    return LULL_MEMORY_PINNED;
  return strstr (lower, "managed") != NULL ? LULL_MEMORY_MANAGED : LULL_MEMORY_UNKNOWN;
}

static const Name *
learn_event_name (LullChromeTrace *self, LullEventKind kind, LullJsonValue written)
{
  Name *name = remember (self, written, kind);
  g_autofree char *text = lull_json_dup_text (written, &name->is_mended);

  if (kind == LULL_EVENT_COPY)
    {
      name->direction = read_direction (text);
      name->memory = read_memory (text);
      name->id = lull_vocabulary_intern_copy (self->builder, name->direction, name->memory);
    }
  else
    name->id = lull_vocabulary_intern (self->builder, kind, text);
  return name;
}

void
lull_chrome_set_name (LullChromeTrace *self, LullChromeItem *item, LullEventKind kind, LullJsonValue text)
{
  /* In protobuf, equal names mostly lie in one place, which is quicker to hash than their text. */
  gsize place = self->file == NULL ? GPOINTER_TO_SIZE (text.text) + kind : kind;
  gconstpointer *recent = &self->recent_names[place % G_N_ELEMENTS (self->recent_names)];
  const Name *name = *recent;

  if (name == NULL || !names_equal (name, &(Name){ .text = text, .use = kind }))
    name = find_name (self->names, text, kind);
  if (name == NULL)
    name = learn_event_name (self, kind, text);
  *recent = name;
  self->is_mended |= name->is_mended;
  item->event.kind = kind;
  item->event.name = name->id;
  item->event.direction = name->direction;
  item->event.memory = name->memory;
}

/* Older crops mark every name in a vendor's namespace as public, so such names are classified again. */
static LullName
review_cropped (LullEventKind kind, LullName name)
{
  g_autofree char *storage = NULL;
  gboolean is_kernel_or_range = kind == LULL_EVENT_KERNEL || kind == LULL_EVENT_RANGE || kind == LULL_EVENT_MARK;

  if (name.privacy == LULL_PRIVACY_VENDOR && is_kernel_or_range && strstr (name.text, "::") != NULL)
    name.privacy = lull_vocabulary_classify (kind, name.text, &storage).privacy;
  return lull_vocabulary_add_noun (kind, name);
}

LullNameId
lull_chrome_intern_as (LullChromeTrace *self, LullJsonValue text, LullEventKind kind, LullPrivacy privacy,
                       LullRole role)
{
  guint use = LULL_N_EVENT_KINDS + (kind * (LULL_PRIVACY_PRIVATE + 1) + privacy) * LULL_N_ROLES + role;
  Name *name = find_name (self->names, text, use);

  if (name == NULL)
    {
      g_autofree char *decoded = NULL;

      name = remember (self, text, use);
      decoded = lull_json_dup_text (text, &name->is_mended);
      name->id = lull_builder_intern (self->builder, review_cropped (kind, (LullName){ decoded, privacy, role }));
    }
  self->is_mended |= name->is_mended;
  return name->id;
}

LullNameId
lull_chrome_intern (LullChromeTrace *self, LullJsonValue text, LullPrivacy privacy, LullRole role)
{
  /* A kind that has no noun, and whose names are taken as they are. */
  return lull_chrome_intern_as (self, text, LULL_EVENT_BUSY, privacy, role);
}

LullNameId
lull_chrome_intern_own (LullChromeTrace *self, const char *text)
{
  return lull_chrome_intern (self, lull_json_text (text), LULL_PRIVACY_VENDOR, LULL_ROLE_NONE);
}

gint64
lull_chrome_number_word (LullChromeTrace *self, LullJsonValue word)
{
  Name *name = find_name (self->ids, word, 0);

  if (name == NULL)
    {
      name = add_name (self->ids, word, 0);
      name->id = g_hash_table_size (self->ids);
    }
  return LULL_NO_ID - name->id;
}
