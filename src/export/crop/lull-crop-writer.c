#include "export/crop/lull-crop-writer.h"

#define FLUSH_BYTES ((gsize) 256 << 10)

gboolean
lull_crop_flush (LullCropWriter *self, gboolean is_last)
{
  /* The last byte stays, since it tells whether a comma is due. */
  gsize size = self->text->len - !is_last;

  if (!is_last && self->text->len < FLUSH_BYTES)
    return self->error == NULL;
  if (self->error == NULL && !g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
    g_output_stream_write_all (self->stream, self->text->str, size, NULL, NULL, &self->error);
  g_string_erase (self->text, 0, (gssize) size);
  return self->error == NULL;
}

static void
append_quoted (GString *text, const char *raw)
{
  static const char special[] = "\"\\\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14"
                                "\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f";

  g_string_append_c (text, '"');
  for (;; raw++)
    {
      gsize plain = strcspn (raw, special);

      g_string_append_len (text, raw, (gssize) plain);
      raw += plain;
      if (*raw == '\0')
        break;
      if (*raw < ' ')
        g_string_append_printf (text, "\\u%04x", (guint) *raw);
      else
        g_string_append_c (g_string_append_c (text, '\\'), *raw);
    }
  g_string_append_c (text, '"');
}

static void
begin (LullCropWriter *self, const char *key)
{
  GString *text = self->text;

  if (text->len > 0 && text->str[text->len - 1] != '{' && text->str[text->len - 1] != '[')
    g_string_append_c (text, ',');
  if (key == NULL)
    return;
  append_quoted (text, key);
  g_string_append_c (text, ':');
}

/* printf() would take most of the time of an export. */
static void
append_number (GString *text, gint64 number, int decimals)
{
  char digits[24];
  char *at = digits + sizeof digits;
  guint64 rest = number < 0 ? -(guint64) number : (guint64) number;

  for (int place = 0; rest > 0 || place <= decimals; place++, rest /= 10)
    {
      if (place == decimals && place > 0)
        *--at = '.';
      *--at = (char) ('0' + rest % 10);
    }
  if (number < 0)
    *--at = '-';
  g_string_append_len (text, at, digits + sizeof digits - at);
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
  append_quoted (self->text, text);
}

void
lull_crop_add_integer (LullCropWriter *self, const char *key, gint64 number)
{
  begin (self, key);
  append_number (self->text, number, 0);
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
  append_number (self->text, time_ns, 3);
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
