#include "import/json/chrome/lull-chrome-record.h"

#define NS_DECIMALS 3

const LullChromeRecord lull_chrome_blank_record = {
  .thread = LULL_NO_ID,
  .correlation = LULL_NO_ID,
  .device = LULL_NO_ID,
  .context = LULL_NO_ID,
  .stream = LULL_NO_ID,
  .bytes = LULL_NO_ID,
  .sequence = LULL_NO_ID,
  .forward_thread = LULL_NO_ID,
};

typedef struct
{
  const char *text;
  guint32 length;
  LullCategory category;
  gboolean is_kineto;
} CategoryName;

#define NAMED(text) text, sizeof (text) - 1

/* The most frequent first. */
static const CategoryName category_names[] = {
  { NAMED ("cpu_op"), LULL_CATEGORY_OPERATOR, TRUE },
  { NAMED ("python_function"), LULL_CATEGORY_FRAME, TRUE },
  { NAMED ("cuda_runtime"), LULL_CATEGORY_CALL, TRUE },
  { NAMED ("kernel"), LULL_CATEGORY_KERNEL },
  { NAMED ("cuda_driver"), LULL_CATEGORY_CALL, TRUE },
  { NAMED ("gpu_memcpy"), LULL_CATEGORY_COPY, TRUE },
  { NAMED ("gpu_memset"), LULL_CATEGORY_MEMSET, TRUE },
  { NAMED ("user_annotation"), LULL_CATEGORY_OPERATOR, TRUE },
  { NAMED ("gpu_user_annotation"), LULL_CATEGORY_GPU_RANGE, TRUE },
  { NAMED ("cuda_sync"), LULL_CATEGORY_SYNC, TRUE },
  { NAMED ("cuda_event"), LULL_CATEGORY_EVENT_RECORD, TRUE },
  { NAMED ("cuda_profiler_range"), LULL_CATEGORY_GPU_RANGE, TRUE },
  { NAMED ("xpu_runtime"), LULL_CATEGORY_CALL, TRUE },
  { NAMED ("xpu_driver"), LULL_CATEGORY_CALL, TRUE },
  { NAMED ("xpu_sync"), LULL_CATEGORY_SYNC, TRUE },
  { NAMED ("xpu_scope_profiler"), LULL_CATEGORY_GPU_RANGE, TRUE },
  { NAMED ("privateuse1_runtime"), LULL_CATEGORY_CALL, TRUE },
  { NAMED ("privateuse1_driver"), LULL_CATEGORY_CALL, TRUE },
  { NAMED ("graph_event_node"), LULL_CATEGORY_GPU_RANGE, TRUE },
  { NAMED ("graph_host_node"), LULL_CATEGORY_GPU_RANGE, TRUE },
  { NAMED ("overhead"), LULL_CATEGORY_OVERHEAD },
  { NAMED ("Runtime"), LULL_CATEGORY_CALL },
  { NAMED ("Kernel"), LULL_CATEGORY_KERNEL },
  { NAMED ("Memcpy"), LULL_CATEGORY_COPY },
  { NAMED ("Memset"), LULL_CATEGORY_MEMSET },
  { NAMED ("Trace"), LULL_CATEGORY_PROFILE },
};

void
lull_chrome_record_classify (LullChromeRecord *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (category_names); i++)
    {
      const CategoryName *name = &category_names[i];

      if (name->length == self->cat.length && memcmp (name->text, self->cat.text, name->length) == 0)
        {
          self->category = name->category;
          self->is_kineto |= name->is_kineto;
          return;
        }
    }
  if (self->is_gpu_call)
    self->category = LULL_CATEGORY_CALL;
}

typedef enum
{
  KEY_OTHER,
  KEY_CORRELATION,
  KEY_DEVICE,
  KEY_AGENT,
  KEY_CONTEXT,
  KEY_STREAM,
  KEY_BYTES,
  KEY_EXTERNAL_ID,
  KEY_SYNC_KIND,
  KEY_GROUP,
  KEY_BEGIN_NS,
  KEY_STACK,
  KEY_SEQUENCE,
  KEY_FORWARD_THREAD,
  KEY_SHAPES,
  KEY_TYPES,
  KEY_SCALARS,
  KEY_STEP_NUMBER,
} Key;

/* The arguments that most events have, under each tool's name. A dialect looks up any others itself. */
static inline Key
find_key (LullJsonValue key)
{
  if (lull_json_is (key, "correlation") || lull_json_is (key, "correlation_id") || lull_json_is (key, "corr_id"))
    return KEY_CORRELATION;
  if (lull_json_is (key, "device"))
    return KEY_DEVICE;
  if (lull_json_is (key, "agent"))
    return KEY_AGENT;
  if (lull_json_is (key, "context") || lull_json_is (key, "context id"))
    return KEY_CONTEXT;
  if (lull_json_is (key, "stream") || lull_json_is (key, "stream id"))
    return KEY_STREAM;
  if (lull_json_is (key, "bytes"))
    return KEY_BYTES;
  if (lull_json_is (key, "Sequence number"))
    return KEY_SEQUENCE;
  if (lull_json_is (key, "Fwd thread id"))
    return KEY_FORWARD_THREAD;
  if (lull_json_is (key, "Input Dims") || lull_json_is (key, "Input dims"))
    return KEY_SHAPES;
  if (lull_json_is (key, "Input type"))
    return KEY_TYPES;
  if (lull_json_is (key, "Concrete Inputs"))
    return KEY_SCALARS;
  if (lull_json_is (key, "External id") || lull_json_is (key, "external id"))
    return KEY_EXTERNAL_ID;
  if (lull_json_is (key, "cuda_sync_kind"))
    return KEY_SYNC_KIND;
  if (lull_json_is (key, "Process Group Name"))
    return KEY_GROUP;
  if (lull_json_is (key, "step_num"))
    return KEY_STEP_NUMBER;
  if (lull_json_is (key, "BeginNs"))
    return KEY_BEGIN_NS;
  return lull_json_is (key, "Call stack") ? KEY_STACK : KEY_OTHER;
}

gboolean
lull_chrome_record_notes (LullJsonValue key)
{
  return find_key (key) != KEY_OTHER;
}

/* Returns: (nullable): where the value goes, if it matters. */
static inline gint64 *
note_key (LullChromeRecord *self, Key key)
{
  switch (key)
    {
    case KEY_CORRELATION:
      return &self->correlation;
    case KEY_DEVICE:
    case KEY_AGENT:
      return &self->device;
    case KEY_CONTEXT:
      return &self->context;
    case KEY_STREAM:
      return &self->stream;
    case KEY_BYTES:
      return &self->bytes;
    case KEY_EXTERNAL_ID:
      self->is_kineto = TRUE;
      break;
    case KEY_SYNC_KIND:
      self->category = LULL_CATEGORY_SYNC;
      break;
    case KEY_GROUP:
      self->has_group = TRUE;
      break;
    case KEY_STEP_NUMBER:
      self->has_step_number = TRUE;
      break;
    case KEY_BEGIN_NS:
      self->has_begin_ns = TRUE;
      break;
    case KEY_SEQUENCE:
      return &self->sequence;
    case KEY_FORWARD_THREAD:
      return &self->forward_thread;
    default:
      break;
    }
  return NULL;
}

void
lull_chrome_read_agent (LullJsonValue agent, gint64 *number)
{
  const char *dash = agent.length > 0 ? memrchr (agent.text, '-', agent.length) : NULL;

  lull_json_to_integer (dash != NULL ? lull_json_span (dash + 1, agent.text + agent.length - dash - 1) : agent, number);
}

void
lull_chrome_record_note_text (LullChromeRecord *self, LullJsonValue key, LullJsonValue value)
{
  Key known = find_key (key);
  gint64 *number = note_key (self, known);

  if (known == KEY_AGENT)
    lull_chrome_read_agent (value, &self->device);
  else if (number != NULL)
    lull_json_to_integer (value, number);
  else if (known == KEY_STACK)
    self->has_stack = value.length > 0;
  else if (known == KEY_SHAPES)
    self->shapes = (guint32) lull_json_hash (value) | 1;
  else if (known == KEY_TYPES)
    self->types = (guint32) lull_json_hash (value);
  else if (known == KEY_SCALARS)
    self->scalars = (guint32) lull_json_hash (value);
}

void
lull_chrome_record_note_number (LullChromeRecord *self, LullJsonValue key, gint64 value)
{
  gint64 *number = note_key (self, find_key (key));

  if (number != NULL)
    *number = value;
}

static void
parse_arguments (LullChromeRecord *self, LullJsonCursor *cursor)
{
  const char *start = cursor->at++;
  LullJsonValue key, value;

  while (lull_json_next_member (cursor, &key, &value))
    lull_chrome_record_note_text (self, key, value);
  self->args = (LullJsonValue){ start, cursor->at - start, LULL_JSON_OBJECT, cursor->lenient };
}

static inline void
note_member (LullChromeRecord *self, LullJsonValue key, LullJsonValue value)
{
  if (lull_json_is (key, "ph") && value.length > 0)
    self->phase = value.text[0];
  else if (lull_json_is (key, "ts"))
    self->has_start = lull_json_to_fixed (value, NS_DECIMALS, &self->start_ns);
  else if (lull_json_is (key, "dur"))
    self->has_duration = lull_json_to_fixed (value, NS_DECIMALS, &self->duration_ns);
  else if (lull_json_is (key, "pid"))
    self->pid = value;
  else if (lull_json_is (key, "tid"))
    self->tid = value;
  else if (lull_json_is (key, "cat"))
    self->cat = value;
  else if (lull_json_is (key, "name"))
    self->name = value;
  else if (lull_json_is (key, "id") || lull_json_is (key, "id2"))
    self->id = value;
  else if (lull_json_is (key, "s") && value.length > 0)
    self->scope = value.text[0];
  else if (lull_json_is (key, "lull"))
    self->lull = value;
}

LullJsonVerdict
lull_chrome_record_parse (LullJsonCursor *cursor, gpointer record)
{
  LullChromeRecord *self = record;
  LullJsonValue key = { 0 };

  *self = lull_chrome_blank_record;
  while (lull_json_next_key (cursor, &key))
    {
      if (lull_json_is (key, "args") && lull_json_peek (cursor) == '{')
        parse_arguments (self, cursor);
      else
        note_member (self, key, lull_json_read (cursor));
    }
  if (self->phase == '\0')
    return key.type == LULL_JSON_ABSENT ? LULL_JSON_EMPTY : LULL_JSON_FOREIGN;
  lull_chrome_record_classify (self);
  return LULL_JSON_RECORD;
}

gboolean
lull_chrome_record_from_value (LullChromeRecord *self, LullJsonValue value)
{
  LullJsonCursor cursor = lull_json_enter (value, LULL_JSON_OBJECT);

  return lull_chrome_record_parse (&cursor, self) == LULL_JSON_RECORD;
}
