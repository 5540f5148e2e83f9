#include "import/json/syntax/lull-json-file.h"

#include "import/lull-text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define SMALL_BYTES ((gsize) 4096)
#define LEAST_READ_BYTES ((gsize) 32768)

static gboolean
fail_with_errno (int code, GError **error)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("The file cannot be read: %s."), g_strerror (code));
  return FALSE;
}

/* Swaps the file for a nameless copy in UTF-8. */
static gboolean
narrow (LullJsonFile *self, GError **error)
{
  g_autoptr (GMappedFile) wide = g_mapped_file_new_from_fd (self->fd, FALSE, error);
  g_autofree char *text = NULL;
  g_autofree char *path = NULL;
  gsize length;

  if (wide != NULL)
    text = lull_text_narrow (g_mapped_file_get_contents (wide), g_mapped_file_get_length (wide), &length, error);
  close (self->fd);
  self->fd = text != NULL ? g_file_open_tmp ("lull-XXXXXX", &path, error) : -1;
  if (self->fd < 0)
    return FALSE;
  g_unlink (path);
  for (gssize done = 0, count; done < (gssize) length; done += count)
    {
      count = write (self->fd, text + done, length - done);
      if (count < 0)
        return fail_with_errno (errno, error);
    }
  return TRUE;
}

LullJsonFile *
lull_json_file_open (const char *path, GError **error)
{
  g_autoptr (LullJsonFile) self = g_new0 (LullJsonFile, 1);
  guint8 head[3] = { 0 };
  gssize size;

  self->fd = open (path, O_RDONLY | O_CLOEXEC);
  size = self->fd >= 0 ? pread (self->fd, head, sizeof head, 0) : -1;
  if (size < 0)
    {
      fail_with_errno (errno, error);
      return NULL;
    }
  if (lull_text_is_wide (head, size) && !narrow (self, error))
    return NULL;

  if (pread (self->fd, head, sizeof head, 0) == sizeof head && memcmp (head, "\xef\xbb\xbf", sizeof head) == 0)
    self->start = sizeof head;
  size = lseek (self->fd, 0, SEEK_END);
  self->size = MAX (size, 0);
  return g_steal_pointer (&self);
}

void
lull_json_file_free (LullJsonFile *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

void
lull_json_window_clear (LullJsonWindow *self)
{
  g_clear_pointer (&self->bytes, g_free);
  self->capacity = self->length = 0;
}

static void
refill (LullJsonWindow *self, gsize size)
{
  guint64 left = self->file->size - MIN (self->position, self->file->size);

  size = MIN (MAX (size, LEAST_READ_BYTES), left);
  if (self->capacity <= size)
    {
      g_free (self->bytes);
      self->capacity = size + 1;
      self->bytes = g_malloc (self->capacity);
    }
  self->offset = self->position;
  for (self->length = 0; self->length < size;)
    {
      gssize got = pread (self->file->fd, self->bytes + self->length, size - self->length,
                          (off_t) (self->offset + self->length));

      if (got < 0 && errno == EINTR)
        continue;
      if (got < 0)
        self->read_errno = errno;
      if (got <= 0)
        break;
      self->length += got;
    }
  self->is_last = self->length < size || size == left;
}

LullJsonCursor
lull_json_window_load (LullJsonWindow *self, gsize size)
{
  guint64 end = self->offset + self->length;

  if (self->bytes == NULL || self->position < self->offset || self->position > end
      || (self->position + size > end && !self->is_last))
    refill (self, size);
  return (LullJsonCursor){ self->bytes + (self->position - self->offset), self->bytes + self->length };
}

gboolean
lull_json_window_check (const LullJsonWindow *self, GError **error)
{
  return self->read_errno == 0 || fail_with_errno (self->read_errno, error);
}

char
lull_json_window_peek (LullJsonWindow *self)
{
  char mark;

  do
    {
      LullJsonCursor cursor = lull_json_window_load (self, 1);

      mark = lull_json_peek (&cursor);
      self->position = lull_json_window_offset_of (self, cursor.at);
    }
  while (mark == '\0' && !self->is_last);
  return mark;
}

gboolean
lull_json_window_accept (LullJsonWindow *self, char mark)
{
  if (lull_json_window_peek (self) != mark)
    return FALSE;
  self->position++;
  return TRUE;
}

char *
lull_json_window_next_key (LullJsonWindow *self)
{
  LullJsonCursor cursor;
  LullJsonValue key;
  gboolean has_key;

  lull_json_window_peek (self);
  cursor = lull_json_window_load (self, SMALL_BYTES);
  has_key = lull_json_next_key (&cursor, &key);
  if (!cursor.failed)
    self->position = lull_json_window_offset_of (self, cursor.at);
  return has_key ? lull_json_dup_text (key, NULL) : NULL;
}

gboolean
lull_json_window_next_element (LullJsonWindow *self)
{
  lull_json_window_accept (self, ',');
  return !lull_json_window_accept (self, ']') && strchr (",:}", lull_json_window_peek (self)) == NULL;
}

LullJsonValue
lull_json_window_read (LullJsonWindow *self)
{
  lull_json_window_peek (self);
  for (gsize size = SMALL_BYTES; size <= LULL_JSON_MAX_VALUE_BYTES; size *= 4)
    {
      LullJsonCursor start = lull_json_window_load (self, size);
      LullJsonCursor cursor = start;
      LullJsonValue value = lull_json_read (&cursor);

      if (cursor.at == cursor.end && !self->is_last)
        continue;
      if (cursor.failed)
        {
          cursor = start;
          cursor.lenient = TRUE;
          value = lull_json_read (&cursor);
        }
      if (cursor.failed)
        break;
      self->position = lull_json_window_offset_of (self, cursor.at);
      return value;
    }
  lull_json_window_skip (self);
  return (LullJsonValue){ 0 };
}

typedef struct
{
  guint64 depth;
  gboolean in_string;
  gboolean is_escaped;
} Nesting;

/* Returns: (nullable): where the value ends, if it does before the cursor's end. */
static const char *
follow_nesting (Nesting *nesting, LullJsonCursor cursor)
{
  for (const char *at = cursor.at; at < cursor.end; at++)
    {
      if (nesting->is_escaped)
        nesting->is_escaped = FALSE;
      else if (*at == '"')
        nesting->in_string = !nesting->in_string;
      else if (nesting->in_string)
        nesting->is_escaped = *at == '\\';
      else if (*at == '[' || *at == '{')
        nesting->depth++;
      else if (*at == ',' && nesting->depth == 0)
        return at;
      else if ((*at == ']' || *at == '}') && nesting->depth-- <= 1)
        return nesting->depth == 0 ? at + 1 : at;
    }
  return NULL;
}

void
lull_json_window_skip (LullJsonWindow *self)
{
  Nesting nesting = { 0 };
  const char *end;

  do
    {
      LullJsonCursor cursor = lull_json_window_load (self, 1);

      end = follow_nesting (&nesting, cursor);
      self->position = lull_json_window_offset_of (self, end != NULL ? end : cursor.end);
    }
  while (end == NULL && !self->is_last);
}

gboolean
lull_json_window_find (LullJsonWindow *self, const char *text)
{
  gsize length = strlen (text);

  for (;;)
    {
      LullJsonCursor cursor = lull_json_window_load (self, 2 * length);
      const char *found = memmem (cursor.at, cursor.end - cursor.at, text, length);

      if (found == NULL && self->is_last)
        return FALSE;
      self->position = lull_json_window_offset_of (self, found != NULL ? found : cursor.end - length);
      if (found != NULL)
        return TRUE;
    }
}
