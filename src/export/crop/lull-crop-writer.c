#include "export/crop/lull-crop-writer.h"

#include "export/lull-json-text.h"

#define FLUSH_BYTES ((gsize) 256 << 10)

gboolean
lull_crop_flush (LullCropWriter *self, gboolean is_due)
{
  GString *text = self->text;

  if (!is_due && text->len < FLUSH_BYTES)
    return self->sink->error == NULL;
  self->text = g_string_new (NULL);
  return lull_crop_sink_write (self->sink, lull_crop_sink_pack (self->sink, text));
}

static void
begin (LullCropWriter *self, const char *key)
{
  GString *text = self->text;

  if (text->len == 0 || (text->str[text->len - 1] != '{' && text->str[text->len - 1] != '['))
    g_string_append_c (text, ',');
  if (key == NULL)
    return;
  lull_json_append_quoted (text, key);
  g_string_append_c (text, ':');
}

void
lull_crop_open (LullCropWriter *self, const char *key, char bracket)
{
  begin (self, key);
  g_string_append_c (self->text, bracket);
}

void
lull_crop_open_line (LullCropWriter *self)
{
  begin (self, NULL);
  g_string_append (self->text, "\n{");
}

void
lull_crop_add_text (LullCropWriter *self, const char *key, const char *text)
{
  begin (self, key);
  lull_json_append_quoted (self->text, text);
}

void
lull_crop_add_integer (LullCropWriter *self, const char *key, gint64 number)
{
  begin (self, key);
  lull_json_append_number (self->text, number, 0);
}

void
lull_crop_add_real (LullCropWriter *self, const char *key, double number)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];

  begin (self, key);
  g_string_append (self->text, g_ascii_formatd (buffer, sizeof buffer, "%.15g", number));
}

void
lull_crop_add_microseconds (LullCropWriter *self, const char *key, gint64 time_ns)
{
  begin (self, key);
  lull_json_append_number (self->text, time_ns, 3);
}

void
lull_crop_add_true (LullCropWriter *self, const char *key)
{
  begin (self, key);
  g_string_append (self->text, "true");
}

void
lull_crop_add_known (LullCropWriter *self, const char *key, gint64 number, gint64 unknown)
{
  if (number != unknown)
    lull_crop_add_integer (self, key, number);
}

void
lull_crop_add_word (LullCropWriter *self, const char *key, const LullCropWords *words, guint value)
{
  const char *word = lull_crop_get_word (words, value);

  if (word != NULL)
    lull_crop_add_text (self, key, word);
}

void
lull_crop_add_privacy (LullCropWriter *self, LullPrivacy privacy)
{
  lull_crop_add_word (self, "privacy", &lull_crop_privacies,
                      lull_namer_withholds (self->namer, privacy) ? LULL_PRIVACY_VENDOR : privacy);
}
