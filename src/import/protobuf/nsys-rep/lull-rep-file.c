#include "import/protobuf/nsys-rep/lull-rep-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <lz4.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRAILER "U3w[END]"
#define EVENTS_MAGIC "QDTEXT00"
#define MAGIC_BYTES 8
#define TAIL_BYTES 64

#define MAX_MESSAGE_BYTES (256 << 20)
#define MAX_BLOCK_BYTES (256 << 20)
#define MAX_STRING_BYTES (1 << 30)
#define MAX_SCHEMA_BYTES (4 << 20)
#define MAX_STRINGS (1 << 24)
#define MAX_RECORDS_PER_BLOCK (1 << 20)
#define LZ4_BEST_RATIO 255
#define SMALLEST_BLOCK_BYTES 3

/* In the section of offsets. It counts from the end of EVENTS_MAGIC. */
#define OFFSET_OF_STRINGS 2

enum
{
  COUNT_EVENTS = 1,
  COUNT_STRINGS = 3,
  COUNT_THREADS = 5,
  COUNT_CODEC = 9,
  COUNT_GENERIC_EVENTS = 15,
};

/* What is left of a section. A failure sticks. */
typedef struct
{
  LullRepFile *file;
  guint64 at;
  guint64 end;
  gboolean is_damaged;
  gboolean is_too_large;
} Cursor;

/* Only a block tells where the next one starts. They are found as they are needed, since finding all of them first
 * would make the system read the whole file before anything is shown. */
struct _LullRepBlocks
{
  GMutex lock;
  GArray *found; /* LullRepBlock */
  Cursor rest;
  gboolean fills_rest; /* the last block must end where the cursor does */
};

static gboolean
read_at (const LullRepFile *self, guint64 offset, void *bytes, gsize size)
{
  for (gsize done = 0; done < size;)
    {
      gssize count = pread (self->fd, (guint8 *) bytes + done, size - done, (off_t) (offset + done));

      if (count <= 0)
        return FALSE;
      done += count;
    }
  return TRUE;
}

static gboolean
require (Cursor *cursor, gboolean condition)
{
  cursor->is_damaged |= !condition;
  return !cursor->is_damaged;
}

static gboolean
require_at_most (Cursor *cursor, guint64 amount, guint64 limit)
{
  cursor->is_too_large |= !cursor->is_damaged && amount > limit;
  return require (cursor, amount <= limit);
}

static guint64
read_varint (Cursor *cursor)
{
  guint8 bytes[LULL_WIRE_LONGEST_VARINT];
  LullWire wire = lull_wire_new (bytes, MIN (sizeof bytes, cursor->end - cursor->at));
  guint64 value = 0;

  if (!require (cursor, read_at (cursor->file, cursor->at, bytes, lull_wire_left (&wire))
                            && lull_wire_read_varint (&wire, &value)))
    return 0;
  cursor->at += wire.at - bytes;
  return value;
}

/* The file keeps the bytes. */
static LullWire
read_bytes (Cursor *cursor, guint64 size)
{
  if (!require (cursor, size <= cursor->end - cursor->at) || !require_at_most (cursor, size, MAX_MESSAGE_BYTES))
    return lull_wire_new (NULL, 0);

  guint8 *bytes = g_malloc (size);

  g_ptr_array_add (cursor->file->messages, bytes);
  if (!require (cursor, read_at (cursor->file, cursor->at, bytes, size)))
    return lull_wire_new (NULL, 0);
  cursor->at += size;
  return lull_wire_new (bytes, size);
}

static guint64
count_fields (LullWire *message)
{
  LullWireField field;
  guint64 count = 0;

  while (lull_wire_next (message, &field))
    count++;
  return count;
}

static LullWire
read_frame (Cursor *cursor)
{
  LullWire message = read_bytes (cursor, read_varint (cursor));
  LullWire rest = message;

  count_fields (&rest);
  require (cursor, !rest.damaged);
  return message;
}

static gboolean
equals (LullWire bytes, const char *text)
{
  return bytes.at != NULL && lull_wire_left (&bytes) == strlen (text) && memcmp (bytes.at, text, strlen (text)) == 0;
}

static LullRepBlock
pass_block (Cursor *cursor, guint64 limit)
{
  guint64 packed_size = read_varint (cursor);
  guint64 plain_size = read_varint (cursor);
  LullRepBlock block = { cursor->at, packed_size, plain_size };

  if (require (cursor, packed_size > 0 && packed_size <= cursor->end - cursor->at)
      && require (cursor, plain_size / LZ4_BEST_RATIO <= packed_size)
      && require_at_most (cursor, MAX (packed_size, plain_size), limit))
    cursor->at += packed_size;
  return block;
}

static gboolean
find_block (const LullRepFile *self, guint number, LullRepBlock *block)
{
  LullRepBlocks *blocks = self->blocks;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&blocks->lock);

  while (blocks->found->len <= number)
    {
      LullRepBlock next = pass_block (&blocks->rest, MAX_BLOCK_BYTES);
      gboolean must_end = blocks->fills_rest && blocks->found->len + 1 == self->n_blocks;

      if (!require (&blocks->rest, !must_end || blocks->rest.at == blocks->rest.end))
        return FALSE;
      g_array_append_val (blocks->found, next);
    }
  *block = g_array_index (blocks->found, LullRepBlock, number);
  return TRUE;
}

/* All blocks but the last hold as many records as the first. */
static void
count_blocks (Cursor *cursor)
{
  LullRepFile *self = cursor->file;
  g_auto (LullRepBuffer) buffer = { 0 };
  guint64 size = cursor->end - cursor->at;

  if (self->n_records == 0 || !require (cursor, self->n_records / LZ4_BEST_RATIO <= size))
    return;

  LullWire records = lull_rep_file_get_records (self, 0, &buffer);

  cursor->is_too_large = self->blocks->rest.is_too_large;
  self->records_per_block = count_fields (&records);
  if (!require (cursor, !records.damaged && self->records_per_block > 0)
      || !require_at_most (cursor, self->records_per_block, MAX_RECORDS_PER_BLOCK))
    return;

  guint64 n_blocks = (self->n_records - 1) / self->records_per_block + 1;

  if (require (cursor, n_blocks <= MIN (size / SMALLEST_BLOCK_BYTES, G_MAXINT)))
    self->n_blocks = n_blocks;
}

/* What follows the blocks. */
static void
read_descriptions (Cursor *cursor)
{
  LullRepFile *self = cursor->file;
  guint64 n_threads = lull_wire_find_varint (self->counts, COUNT_THREADS, 0);

  self->strings = pass_block (cursor, MAX_STRING_BYTES);
  if (n_threads > 0)
    {
      LullWire threads = self->threads = read_frame (cursor);

      require (cursor, count_fields (&threads) == n_threads);
    }
  if (cursor->at < cursor->end)
    self->target = read_frame (cursor);

  /* Only details need what follows, so a report does without it. */
  Cursor rest = *cursor;
  LullRepBlock schemas = pass_block (&rest, MAX_SCHEMA_BYTES);

  if (!rest.is_damaged)
    self->schemas = schemas;
}

/* The oldest reports do not say where their strings are. */
static void
pass_records (Cursor *cursor, guint64 strings_at)
{
  LullRepFile *self = cursor->file;
  LullRepBlocks *blocks = self->blocks;
  LullRepBlock last;

  blocks->rest = *cursor;
  count_blocks (cursor);
  if (cursor->is_damaged || self->n_blocks == 0)
    return;

  blocks->fills_rest = self->n_blocks > 1 && strings_at > blocks->rest.at && strings_at < cursor->end;
  if (blocks->fills_rest)
    cursor->at = blocks->rest.end = strings_at;
  else
    {
      find_block (self, self->n_blocks - 1, &last);
      *cursor = blocks->rest;
    }
}

static void
read_events_section (Cursor *cursor, LullWire offsets)
{
  LullRepFile *self = cursor->file;

  require (cursor, equals (read_bytes (cursor, MAGIC_BYTES), EVENTS_MAGIC));

  guint64 strings_at = cursor->at + lull_wire_find_varint (offsets, OFFSET_OF_STRINGS, 0);

  self->session = read_frame (cursor);
  self->counts = read_frame (cursor);
  require (cursor, equals (lull_wire_find_message (self->counts, COUNT_CODEC), "lz4"));

  guint64 n_strings = lull_wire_find_varint (self->counts, COUNT_STRINGS, 0);

  self->n_strings = n_strings;
  self->n_generic_events = lull_wire_find_varint (self->counts, COUNT_GENERIC_EVENTS, 0);
  require (cursor, g_uint64_checked_add (&self->n_records, lull_wire_find_varint (self->counts, COUNT_EVENTS, 0),
                                         self->n_generic_events));
  require_at_most (cursor, n_strings, MAX_STRINGS);
  pass_records (cursor, strings_at);
  read_descriptions (cursor);
}

/* Returns: an empty cursor if there is no such section */
static Cursor
find_section (const Cursor *whole, LullWire directory, const char *name)
{
  LullWireField entry;

  while (lull_wire_next (&directory, &entry))
    {
      guint64 offset = lull_wire_find_varint (lull_wire_enter (&entry), 2, 0);
      guint64 size = lull_wire_find_varint (lull_wire_enter (&entry), 3, 0);

      if (equals (lull_wire_find_message (lull_wire_enter (&entry), 1), name) && offset <= whole->end
          && size <= whole->end - offset)
        return (Cursor){ whole->file, offset, offset + size };
    }
  return (Cursor){ whole->file };
}

/* The file ends with the offset of its directory, and a mark. Tools that take it for text add a line break to that. */
static gboolean
find_directory (LullRepFile *self, guint64 size, Cursor *directory)
{
  guint8 tail[TAIL_BYTES];
  gsize length = MIN (size, sizeof tail);
  guint64 tail_offset = size - length;
  guint64 offset;

  if (!read_at (self, tail_offset, tail, length))
    return FALSE;
  while (length > 0 && g_ascii_isspace (tail[length - 1]))
    length--;
  if (length < sizeof offset + MAGIC_BYTES || memcmp (tail + length - MAGIC_BYTES, TRAILER, MAGIC_BYTES) != 0)
    return FALSE;

  length -= sizeof offset + MAGIC_BYTES;
  memcpy (&offset, tail + length, sizeof offset);
  *directory = (Cursor){ self, MIN (GUINT64_FROM_LE (offset), tail_offset + length), tail_offset + length };
  return TRUE;
}

LullRepFile *
lull_rep_file_open (const char *path, const char *title, GError **error)
{
  g_autoptr (LullRepFile) self = g_new0 (LullRepFile, 1);
  struct stat status;
  Cursor whole;

  self->title = g_strdup (title);
  self->blocks = g_new0 (LullRepBlocks, 1);
  self->blocks->found = g_array_new (FALSE, FALSE, sizeof (LullRepBlock));
  g_mutex_init (&self->blocks->lock);
  self->messages = g_ptr_array_new_with_free_func (g_free);
  self->fd = open (path, O_RDONLY | O_CLOEXEC);
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    {
      int number = errno;

      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number), _ ("“%s” cannot be read: %s."), title,
                   g_strerror (number));
      return NULL;
    }
  if (!find_directory (self, status.st_size, &whole))
    {
      g_set_error (error, LULL_ERROR, LULL_ERROR_DAMAGED,
                   _ ("“%s” is cut off before the end of its report; copy it again."), title);
      return NULL;
    }

  LullWire directory = read_bytes (&whole, whole.end - whole.at);
  Cursor events = find_section (&whole, directory, "Raw Sampling Data");
  Cursor offsets = find_section (&whole, directory, "Sampling Data Offsets");
  Cursor clocks = find_section (&whole, directory, "Time Conversion Data");
  Cursor recorder = find_section (&whole, directory, "UI Data");

  self->clocks = read_bytes (&clocks, clocks.end - clocks.at);
  self->recorder = read_bytes (&recorder, recorder.end - recorder.at);
  read_events_section (&events, read_bytes (&offsets, offsets.end - offsets.at));
  if (!events.is_damaged)
    return g_steal_pointer (&self);

  if (events.is_too_large)
    lull_rep_file_fail_with_limit (self, error);
  else
    lull_rep_file_fail (self, error);
  return NULL;
}

void
lull_rep_file_free (LullRepFile *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_ptr_array_unref (self->messages);
  g_mutex_clear (&self->blocks->lock);
  g_array_unref (self->blocks->found);
  g_free (self->blocks);
  g_free (self->title);
  g_free (self);
}

LullWire
lull_rep_file_unpack (const LullRepFile *self, const LullRepBlock *block, LullRepBuffer *buffer)
{
  gsize size = (gsize) block->plain_size + block->packed_size;
  LullWire message;

  if (buffer->size < size)
    {
      g_free (buffer->bytes);
      *buffer = (LullRepBuffer){ g_malloc (size), size };
    }

  char *packed = (char *) buffer->bytes + block->plain_size;
  LullWire frame = lull_wire_new (buffer->bytes, block->plain_size);

  if (!read_at (self, block->offset, packed, block->packed_size)
      || LZ4_decompress_safe (packed, (char *) buffer->bytes, (int) block->packed_size, (int) block->plain_size)
             != (int) block->plain_size
      || !lull_wire_read_delimited (&frame, &message) || lull_wire_left (&frame) != 0)
    return (LullWire){ .damaged = TRUE };
  return message;
}

LullWire
lull_rep_file_get_records (const LullRepFile *self, guint block, LullRepBuffer *buffer)
{
  LullRepBlock found;

  if (!find_block (self, block, &found))
    return (LullWire){ .damaged = TRUE };
  return lull_rep_file_unpack (self, &found, buffer);
}

guint
lull_rep_file_count_records (const LullRepFile *self, guint block)
{
  return MIN (self->records_per_block, self->n_records - (guint64) block * self->records_per_block);
}

gboolean
lull_rep_file_fail (const LullRepFile *self, GError **error)
{
  g_set_error (error, LULL_ERROR, LULL_ERROR_DAMAGED,
               _ ("“%s” is damaged, or is a newer kind of report than Lull knows; copy it again, or open its export "
                  "from “nsys export --type sqlite”."),
               self->title);
  return FALSE;
}

gboolean
lull_rep_file_fail_with_limit (const LullRepFile *self, GError **error)
{
  g_set_error (error, LULL_ERROR, LULL_ERROR_LIMIT,
               _ ("A part of “%s” is too large for Lull; open its export from “nsys export --type sqlite”."),
               self->title);
  return FALSE;
}

void
lull_rep_buffer_clear (LullRepBuffer *self)
{
  g_clear_pointer (&self->bytes, g_free);
  self->size = 0;
}
