#include "export/lull-digest-files.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "import/open/lull-archive.h"
#include "import/open/lull-gather.h"
#include "model/capture/lull-skew.h"
#include "model/lull-parallel.h"

#define HEAD_BYTES 256
#define PIECE_BYTES 65536
#define MAX_FILE_BYTES ((gsize) 256 << 20)
#define MAX_COLLECTIVES 30000000

/* How many collectives of each file its clock is set by. */
#define SKEW_COLLECTIVES 64

/* How many files, or members of an archive, are looked at to tell digests from captures. */
#define MAX_PROBES 8

/* One file, or one member of an archive. */
typedef LullDigestFile Part;

static void
clear_part (gpointer data)
{
  g_ptr_array_unref (((Part *) data)->digests);
}

static GPtrArray *
list_files (const char *const *paths)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (g_free);

  for (; *paths != NULL; paths++)
    {
      g_autoptr (GDir) folder = g_dir_open (*paths, 0, NULL);
      const char *name;

      if (folder == NULL)
        g_ptr_array_add (files, g_strdup (*paths));
      while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
        {
          g_autofree char *path = g_build_filename (*paths, name, NULL);

          if (name[0] != '.' && g_file_test (path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add (files, g_steal_pointer (&path));
        }
    }
  g_ptr_array_sort (files, lull_compare_naturally);
  return files;
}

static gsize
read_more (LullArchive *archive, GByteArray *bytes, gsize size)
{
  guint before = bytes->len;
  gsize n_read = lull_archive_read (archive, g_byte_array_set_size (bytes, before + size)->data + before, size);

  g_byte_array_set_size (bytes, before + n_read);
  return n_read;
}

static gboolean
begins_digest (LullArchive *archive, GByteArray *bytes)
{
  read_more (archive, bytes, HEAD_BYTES);
  return lull_begins_digests (bytes);
}

/* A pipe is left alone, since it can be read only once. */
static gboolean
holds_digest (const char *path)
{
  int fd = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_open (path, O_RDONLY | O_CLOEXEC, 0) : -1;
  LullArchive *archive = fd >= 0 ? lull_archive_new (fd) : NULL;
  g_autoptr (GByteArray) head = g_byte_array_new ();
  LullArchiveMember member;
  gboolean is_found = FALSE;

  if (archive == NULL)
    return FALSE;

  /* Stops at a large member: skipping it means decompressing it, and archives of digests hold only small files. */
  for (guint i = 0; i < MAX_PROBES && !is_found && head->len < PIECE_BYTES && lull_archive_next (archive, &member); i++)
    {
      is_found = begins_digest (archive, g_byte_array_set_size (head, 0));
      read_more (archive, head, PIECE_BYTES);
    }
  lull_archive_free (archive);
  close (fd);
  return is_found;
}

gboolean
lull_paths_hold_digests (const char *const *paths)
{
  g_autoptr (GPtrArray) files = list_files (paths);
  guint stride = files->len / MAX_PROBES + 1;

  for (guint i = 0; i < files->len; i += stride)
    if (holds_digest (files->pdata[i]))
      return TRUE;
  return FALSE;
}

typedef struct
{
  const char *path;
  char *title;
  GArray *parts;
  GError *error;
} File;

typedef struct
{
  const char *const *paths;
  File *files;
  LullNamerMode privacy;
  GCancellable *cancellable;
  gint n_collectives;
} Reading;

static gboolean
read_part (Reading *reading, File *file, LullArchive *archive, GByteArray *bytes, const char *name)
{
  Part *part;

  while (read_more (archive, bytes, PIECE_BYTES) > 0)
    if (bytes->len > MAX_FILE_BYTES)
      {
        g_set_error (&file->error, LULL_ERROR, LULL_ERROR_LIMIT,
                     _ ("“%s” is too large; write it for a stretch, with --from and --to."), name);
        return FALSE;
      }

  g_array_append_vals (file->parts,
                       &(Part){ 0, g_ptr_array_new_with_free_func ((GDestroyNotify) lull_rank_digest_free) }, 1);
  part = &g_array_index (file->parts, Part, file->parts->len - 1);
  if (!lull_parse_digests (part, bytes, reading->privacy, name, &file->error))
    return FALSE;

  for (guint i = 0; i < part->digests->len; i++)
    g_atomic_int_add (&reading->n_collectives, ((LullRankDigest *) part->digests->pdata[i])->collectives->len);
  if (g_atomic_int_get (&reading->n_collectives) > MAX_COLLECTIVES)
    {
      g_set_error (&file->error, LULL_ERROR, LULL_ERROR_LIMIT,
                   _ ("With “%s”, the digests hold over 30 million collectives; write them for a stretch, with --from "
                      "and --to."),
                   name);
      return FALSE;
    }
  return TRUE;
}

/* In a folder or an archive, other files are passed over. */
static void
read_file (guint job, guint worker, gpointer data)
{
  Reading *reading = data;
  File *file = &reading->files[job];
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  LullArchiveMember member;
  LullArchive *archive;
  int fd;

  if (g_cancellable_is_cancelled (reading->cancellable) || g_atomic_int_get (&reading->n_collectives) > MAX_COLLECTIVES)
    return;
  fd = g_open (file->path, O_RDONLY | O_CLOEXEC, 0);
  if (fd < 0)
    {
      g_set_error (&file->error, LULL_ERROR, LULL_ERROR_NOT_A_CAPTURE, _ ("“%s” cannot be read."), file->title);
      return;
    }

  archive = lull_archive_new (fd);
  while (file->error == NULL && lull_archive_next (archive, &member))
    if (begins_digest (archive, g_byte_array_set_size (bytes, 0)))
      read_part (reading, file, archive, bytes, *member.name != '\0' ? member.name : file->title);
  if (file->error == NULL && lull_archive_is_damaged (archive))
    g_set_error (&file->error, LULL_ERROR, LULL_ERROR_DAMAGED, _ ("“%s” is cut off or damaged."), file->title);
  else if (file->error == NULL && file->parts->len == 0 && g_strv_contains (reading->paths, file->path))
    g_set_error (&file->error, LULL_ERROR, LULL_ERROR_NOT_A_CAPTURE,
                 _ ("“%s” is not a digest. Give either digests or captures."), file->title);
  lull_archive_free (archive);
  close (fd);
}

/* Clocks */

static GArray *
list_first_ends (const Part *part)
{
  const LullRankDigest *digest = part->digests->len > 0 ? part->digests->pdata[0] : NULL;
  GArray *ends = g_array_new (FALSE, FALSE, sizeof (LullEvent));

  for (guint i = 0; digest != NULL && i < digest->collectives->len && ends->len < SKEW_COLLECTIVES; i++)
    {
      const LullCollective *collective = &g_array_index (digest->collectives, LullCollective, i);
      LullEvent end = { .start_ns = collective->span.start_ns,
                        .end_ns = collective->span.end_ns,
                        .value = collective->communicator,
                        .name = g_str_hash (digest->names->pdata[collective->name]) };

      if (collective->ends_together)
        g_array_append_val (ends, end);
    }
  return ends;
}

static void
shift_part (const Part *part, gint64 offset_ns)
{
  for (guint i = 0; i < part->digests->len; i++)
    lull_rank_digest_shift (part->digests->pdata[i],
                            CLAMP (offset_ns, -LULL_MAX_DIGEST_TIME_NS, LULL_MAX_DIGEST_TIME_NS));
}

static void
correct_skew (guint job, guint worker, gpointer data)
{
  const GPtrArray *parts = data;
  g_autoptr (GArray) reference = list_first_ends (parts->pdata[0]);
  g_autoptr (GArray) own = list_first_ends (parts->pdata[job + 1]);
  gint64 skew_ns = 0;

  if (lull_estimate_skew (reference, own, &skew_ns))
    shift_part (parts->pdata[job + 1], skew_ns);
}

/* Shifts all parts onto the first part's clock. */
static void
align_parts (GPtrArray *parts)
{
  for (guint i = 1; i < parts->len; i++)
    shift_part (parts->pdata[i], ((Part *) parts->pdata[i])->zero_ns - ((Part *) parts->pdata[0])->zero_ns);
  lull_parallel_for (MAX (parts->len, 1) - 1, correct_skew, parts);
}

static GPtrArray *
gather_digests (File *files, guint n_files, GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  GPtrArray *digests;

  for (File *file = files; file < files + n_files; file++)
    {
      if (file->error != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&file->error));
          return NULL;
        }
      for (guint i = 0; i < file->parts->len; i++)
        g_ptr_array_add (parts, &g_array_index (file->parts, Part, i));
    }

  align_parts (parts);
  digests = g_ptr_array_new_with_free_func ((GDestroyNotify) lull_rank_digest_free);
  for (guint i = 0; i < parts->len; i++)
    g_ptr_array_extend_and_steal (digests, g_ptr_array_ref (((Part *) parts->pdata[i])->digests));
  return digests;
}

GPtrArray *
lull_read_digests (const char *const *paths, LullNamerMode privacy, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) names = list_files (paths);
  g_autofree File *files = g_new0 (File, names->len);
  GPtrArray *digests = NULL;

  for (guint i = 0; i < names->len; i++)
    {
      files[i] = (File){ names->pdata[i], g_filename_display_basename (names->pdata[i]),
                         g_array_new (FALSE, FALSE, sizeof (Part)) };
      g_array_set_clear_func (files[i].parts, clear_part);
    }
  lull_parallel_for (names->len, read_file, &(Reading){ paths, files, privacy, cancellable });
  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    digests = gather_digests (files, names->len, error);

  for (guint i = 0; i < names->len; i++)
    {
      g_array_unref (files[i].parts);
      g_clear_error (&files[i].error);
      g_free (files[i].title);
    }
  return digests;
}
