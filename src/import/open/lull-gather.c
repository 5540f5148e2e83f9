#include "import/open/lull-gather.h"

#include "import/open/lull-copy.h"
#include "import/open/lull-pipe.h"
#include "import/open/lull-unpack.h"

#include <dirent.h>
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct
{
  GCancellable *cancellable;
  GPtrArray *inputs;
  GHashTable *visited; /* folders, by device and inode */
  guint n_files;
} Walk;

int
lull_compare_naturally (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(const char *const *) a, *(const char *const *) b);
}

static int
compare_inputs (gconstpointer a, gconstpointer b)
{
  return strverscmp ((*(LullInput *const *) a)->name, (*(LullInput *const *) b)->name);
}

/* Hidden files, and what SQLite keeps beside a database. */
static gboolean
is_passed_over (const char *name)
{
  return name[0] == '.' || g_str_has_suffix (name, "-wal") || g_str_has_suffix (name, "-shm")
         || g_str_has_suffix (name, "-journal");
}

static GPtrArray *
list_folder (const char *path)
{
  DIR *folder = opendir (path);
  GPtrArray *paths;
  const struct dirent *entry;

  if (folder == NULL)
    return NULL;

  paths = g_ptr_array_new_with_free_func (g_free);
  while (paths->len <= LULL_MAX_FILES && (entry = readdir (folder)) != NULL)
    if (!is_passed_over (entry->d_name))
      g_ptr_array_add (paths, g_build_filename (path, entry->d_name, NULL));
  closedir (folder);
  g_ptr_array_sort (paths, lull_compare_naturally);
  return paths;
}

static gboolean
visit_once (Walk *self, const struct stat *status)
{
  return g_hash_table_add (self->visited,
                           g_strdup_printf ("%ju %ju", (uintmax_t) status->st_dev, (uintmax_t) status->st_ino));
}

/* Only lists the files, so that a tree past the limit is refused before any is read. */
static void
walk_folder (Walk *self, const char *path, guint depth)
{
  g_autoptr (GPtrArray) paths = list_folder (path);

  if (paths == NULL)
    {
      int number = errno;

      g_ptr_array_add (self->inputs, lull_input_new (path));
      lull_input_fail_with_errno (self->inputs->pdata[self->inputs->len - 1], number);
      return;
    }

  for (guint i = 0; i < paths->len && ++self->n_files <= LULL_MAX_FILES; i++)
    {
      struct stat status = { 0 };
      LullInput *input;

      if (g_cancellable_is_cancelled (self->cancellable))
        return;
      if (stat (paths->pdata[i], &status) == 0 && S_ISDIR (status.st_mode) && depth < LULL_MAX_NESTING)
        {
          if (visit_once (self, &status))
            walk_folder (self, paths->pdata[i], depth + 1);
          continue;
        }

      input = lull_input_new (paths->pdata[i]);
      if (S_ISREG (status.st_mode))
        input->path = g_strdup (paths->pdata[i]);
      else
        lull_input_set_content (input, LULL_CONTENT_UNKNOWN, "");
      g_ptr_array_add (self->inputs, input);
    }
}

/* The folder itself joins the list like a container, to be named in messages. */
static void
add_folder (GPtrArray *inputs, LullInput *folder, const char *path, const struct stat *status,
            GCancellable *cancellable)
{
  g_autoptr (GPtrArray) files = lull_inputs_new ();
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Walk walk = { cancellable, files, visited };

  visit_once (&walk, status);
  walk_folder (&walk, path, 0);
  if (walk.n_files > LULL_MAX_FILES)
    {
      g_set_error (&folder->error, LULL_ERROR, LULL_ERROR_LIMIT, _ ("“%s” holds more than %d files."), folder->title,
                   LULL_MAX_FILES);
      return;
    }

  folder->content = LULL_CONTENT_FOLDER;
  for (guint i = 0; i < files->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      LullInput *file = files->pdata[i];
      g_autofree char *file_path = g_steal_pointer (&file->path);

      if (file_path != NULL)
        lull_input_use_file (file, file_path);
      g_ptr_array_add (inputs, lull_input_ref (file));
    }
}

static void
add_path (GPtrArray *inputs, LullOpening *opening, const char *path, GCancellable *cancellable)
{
  LullInput *input = lull_input_new (path);
  struct stat status;

  input->is_named = TRUE;
  g_ptr_array_add (inputs, input);
  if (stat (path, &status) != 0)
    lull_input_fail_with_errno (input, errno);
  else if (S_ISDIR (status.st_mode))
    add_folder (inputs, input, path, &status, cancellable);
  else if (S_ISREG (status.st_mode))
    lull_input_use_file (input, path);
  else if (S_ISFIFO (status.st_mode))
    lull_input_use_pipe (input, opening, path, cancellable);
  else
    lull_input_set_content (input, LULL_CONTENT_SPECIAL, "");
}

static char *
dup_without_digits (const char *text)
{
  GString *rest = g_string_new (NULL);

  for (; *text != '\0'; text++)
    if (!g_ascii_isdigit (*text))
      g_string_append_c (rest, *text);
  return g_string_free (rest, FALSE);
}

/* Keeps the user's order, but sorts names that differ only in numbers: a shell lists rank10 before rank2. */
static GPtrArray *
order_paths (const char *const *paths)
{
  g_autoptr (GHashTable) by_shape = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  GPtrArray *ordered = g_ptr_array_new ();

  for (; paths != NULL && *paths != NULL; paths++)
    {
      g_autofree char *shape = dup_without_digits (*paths);
      GPtrArray *group = g_hash_table_lookup (by_shape, shape);

      if (group == NULL)
        {
          group = g_ptr_array_new ();
          g_ptr_array_add (groups, group);
          g_hash_table_insert (by_shape, g_steal_pointer (&shape), group);
        }
      g_ptr_array_add (group, (gpointer) *paths);
    }

  for (guint i = 0; i < groups->len; i++)
    {
      g_ptr_array_sort (groups->pdata[i], lull_compare_naturally);
      g_ptr_array_extend (ordered, groups->pdata[i], NULL, NULL);
    }
  return ordered;
}

/* SQLite finds a write-ahead log only beside its database and by its name, which copies do not have. */
static void
put_side_by_side (LullInput *database, const LullInput *log)
{
  g_autoptr (LullScratch) scratch =
      lull_scratch_new (database->pin != NULL ? LULL_SCRATCH_IN_CACHE : LULL_SCRATCH_IN_TMP, NULL);
  g_autofree char *path = scratch != NULL ? lull_scratch_dup_new_path (scratch) : NULL;
  g_autofree char *log_path = g_strconcat (path, "-wal", NULL);
  g_autofree char *identity = g_strdup (database->identity);

  if (scratch == NULL || link (database->path, path) != 0 || link (log->path, log_path) != 0)
    {
      lull_set_no_room_error (&database->error, database->title);
      return;
    }

  lull_input_use_scratch (database, scratch, path);
  database->identity = g_steal_pointer (&identity);
}

static void
join_write_ahead_logs (GPtrArray *members)
{
  g_autoptr (GHashTable) logs = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < members->len; i++)
    if (lull_input_is (members->pdata[i], LULL_CONTENT_WRITE_AHEAD_LOG))
      g_hash_table_insert (logs, ((LullInput *) members->pdata[i])->name, members->pdata[i]);

  for (guint i = 0; i < members->len; i++)
    {
      LullInput *member = members->pdata[i];
      g_autofree char *log_name = g_strconcat (member->name, "-wal", NULL);
      const LullInput *log = g_hash_table_lookup (logs, log_name);

      if (log != NULL && lull_input_is (member, LULL_CONTENT_CAPTURE))
        put_side_by_side (member, log);
    }
}

GPtrArray *
lull_gather (LullOpening *opening, const char *const *paths, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) ordered = order_paths (paths);
  g_autoptr (GPtrArray) found = lull_inputs_new ();
  GPtrArray *inputs = lull_inputs_new ();

  for (guint i = 0; i < ordered->len; i++)
    add_path (found, opening, ordered->pdata[i], cancellable);
  lull_opening_run (opening, _ ("Unpacking"), found, LULL_CONTENT_CONTAINER, lull_unpack);

  for (guint i = 0; i < found->len; i++)
    {
      LullInput *input = found->pdata[i];

      g_ptr_array_add (inputs, lull_input_ref (input));
      if (input->members != NULL)
        {
          join_write_ahead_logs (input->members);
          g_ptr_array_sort (input->members, compare_inputs);
          g_ptr_array_extend_and_steal (inputs, g_steal_pointer (&input->members));
        }
    }
  return inputs;
}
