#include "cli/lull-json.h"

#include <math.h>
#include <yajl/yajl_gen.h>

#include "cli/lull-console.h"

#define FLUSH_BYTES 65536

/* Streamed, since json-glib would first build a tree of every occurrence. */
struct _LullJson
{
  yajl_gen generator;
  GString *pending;
  guint n_rows; /* that are open */
};

static void
append (void *pending, const char *text, size_t length)
{
  g_string_append_len (pending, text, (gssize) length);
}

static void
flush (LullJson *self)
{
  lull_console_write (self->pending->str, self->pending->len);
  g_string_truncate (self->pending, 0);
}

/* yajl would spread an empty array or object over three lines. */
static void
close_container (LullJson *self, yajl_gen_status (*close) (yajl_gen))
{
  GString *pending = self->pending;
  gboolean is_empty = pending->len >= 2 && pending->str[pending->len - 1] == '\n';

  if (is_empty)
    {
      g_string_truncate (pending, pending->len - 1);
      yajl_gen_config (self->generator, yajl_gen_beautify, 0);
    }
  close (self->generator);
  yajl_gen_config (self->generator, yajl_gen_beautify, self->n_rows == 0);
  if (pending->len >= FLUSH_BYTES)
    flush (self);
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
  self->pending = g_string_new (NULL);
  yajl_gen_config (self->generator, yajl_gen_print_callback, append, self->pending);
  yajl_gen_config (self->generator, yajl_gen_beautify, 1);
  yajl_gen_config (self->generator, yajl_gen_indent_string, "  ");
  lull_json_begin_object (self, NULL);
  return self;
}

void
lull_json_free (LullJson *self)
{
  lull_json_end_object (self);
  flush (self);
  g_string_free (self->pending, TRUE);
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
  close_container (self, yajl_gen_map_close);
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
  close_container (self, yajl_gen_array_close);
}

void
lull_json_begin_row (LullJson *self, const char *key)
{
  lull_json_begin_object (self, key);
  if (self->n_rows++ == 0)
    g_string_truncate (self->pending, self->pending->len - 1);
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
