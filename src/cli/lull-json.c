#include "cli/lull-json.h"

#include <math.h>
#include <yajl/yajl_gen.h>

#include "cli/lull-console.h"

#define FLUSH_BYTES 65536

/* json-glib would build a tree of every occurrence first, which takes longer than the rest of the command. */
struct _LullJson
{
  yajl_gen generator;
  guint n_rows; /* that are open */
};

static void
flush (LullJson *self, gsize least)
{
  const unsigned char *data = NULL;
  size_t size = 0;

  yajl_gen_get_buf (self->generator, &data, &size);
  if (size < least)
    return;
  lull_console_write ((const char *) data, size);
  yajl_gen_clear (self->generator);
}

static void
put_string (LullJson *self, const char *text)
{
  yajl_gen_string (self->generator, (const unsigned char *) text, strlen (text));
}

static void
put_key (LullJson *self, const char *key)
{
  if (key != NULL)
    put_string (self, key);
}

LullJson *
lull_json_new (void)
{
  LullJson *self = g_new0 (LullJson, 1);

  self->generator = yajl_gen_alloc (NULL);
  yajl_gen_config (self->generator, yajl_gen_beautify, 1);
  yajl_gen_config (self->generator, yajl_gen_indent_string, "  ");
  lull_json_begin_object (self, NULL);
  return self;
}

void
lull_json_free (LullJson *self)
{
  lull_json_end_object (self);
  flush (self, 1);
  yajl_gen_free (self->generator);
  g_free (self);
}

void
lull_json_begin_object (LullJson *self, const char *key)
{
  put_key (self, key);
  yajl_gen_map_open (self->generator);
}

void
lull_json_end_object (LullJson *self)
{
  yajl_gen_map_close (self->generator);
  flush (self, FLUSH_BYTES);
}

void
lull_json_begin_array (LullJson *self, const char *key)
{
  put_key (self, key);
  yajl_gen_array_open (self->generator);
}

void
lull_json_end_array (LullJson *self)
{
  yajl_gen_array_close (self->generator);
}

void
lull_json_begin_row (LullJson *self, const char *key)
{
  lull_json_begin_object (self, key);
  self->n_rows++;
  yajl_gen_config (self->generator, yajl_gen_beautify, 0);
}

void
lull_json_end_row (LullJson *self)
{
  lull_json_end_object (self);
  yajl_gen_config (self->generator, yajl_gen_beautify, --self->n_rows == 0);
}

void
lull_json_add_text (LullJson *self, const char *key, const char *text)
{
  g_autofree char *valid = text == NULL || g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);

  put_key (self, key);
  if (text != NULL)
    put_string (self, valid != NULL ? valid : text);
  else
    yajl_gen_null (self->generator);
}

void
lull_json_take_text (LullJson *self, const char *key, char *text)
{
  lull_json_add_text (self, key, text);
  g_free (text);
}

void
lull_json_add_texts (LullJson *self, const char *key, const char *const *texts)
{
  lull_json_begin_array (self, key);
  for (; texts != NULL && *texts != NULL; texts++)
    lull_json_add_text (self, NULL, *texts);
  lull_json_end_array (self);
}

void
lull_json_add_integer (LullJson *self, const char *key, gint64 value)
{
  put_key (self, key);
  yajl_gen_integer (self->generator, value);
}

void
lull_json_add_real (LullJson *self, const char *key, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  put_key (self, key);
  g_ascii_formatd (digits, sizeof digits, "%.10g", value);
  if (isfinite (value))
    yajl_gen_number (self->generator, digits, strlen (digits));
  else
    yajl_gen_null (self->generator);
}

void
lull_json_add_boolean (LullJson *self, const char *key, gboolean value)
{
  put_key (self, key);
  yajl_gen_bool (self->generator, value);
}

void
lull_json_add_optional (LullJson *self, const char *key, gboolean is_known, gint64 value)
{
  if (is_known)
    lull_json_add_integer (self, key, value);
  else
    lull_json_add_text (self, key, NULL);
}

void
lull_json_add_span (LullJson *self, LullSpan span)
{
  lull_json_add_integer (self, "start_ns", span.start_ns);
  lull_json_add_integer (self, "end_ns", span.end_ns);
}
