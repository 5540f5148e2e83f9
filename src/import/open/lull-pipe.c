#include "import/open/lull-pipe.h"

#include "import/open/lull-copy.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <unistd.h>

/* How long a named pipe may lack a writer, and how soon Cancel is noticed. */
#define WAIT_MS 500

/* Returns less than LULL_HEAD_BYTES only at the end. */
static gsize
read_block (int fd, guint8 *block, GCancellable *cancellable)
{
  gsize size = 0;

  while (size < LULL_HEAD_BYTES && !g_cancellable_is_cancelled (cancellable))
    {
      gssize count;

      poll (&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, WAIT_MS);
      count = read (fd, block + size, LULL_HEAD_BYTES - size);
      if (count > 0)
        size += count;
      else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        break;
    }
  return size;
}

static void
drain (LullInput *self, LullOpening *opening, int fd, GCancellable *cancellable)
{
  g_autofree guint8 *block = g_malloc (LULL_HEAD_BYTES);
  g_autoptr (LullCopy) copy = NULL;
  gsize size = read_block (fd, block, cancellable);

  if (size == 0)
    {
      g_set_error (&self->error, LULL_ERROR, LULL_ERROR_NOT_A_CAPTURE,
                   _ ("“%s” is a pipe, and nothing came through it."), self->name);
      return;
    }
  copy = lull_copy_new (opening, NULL, self->title, &self->error);
  if (copy == NULL)
    return;

  /* The head of what will be refused is enough, and the rest may never end. */
  if (lull_content_is_refused (lull_detect (block, size, self->name)))
    lull_copy_write (copy, block, size, &self->error);
  else
    while (lull_copy_write (copy, block, size, &self->error) && size == LULL_HEAD_BYTES)
      size = read_block (fd, block, cancellable);

  if (self->error == NULL)
    lull_copy_finish (copy, self, &self->error);
}

void
lull_input_use_pipe (LullInput *self, LullOpening *opening, const char *path, GCancellable *cancellable)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

  if (fd < 0)
    {
      lull_input_fail_with_errno (self, errno);
      return;
    }

  drain (self, opening, fd, cancellable);
  close (fd);
}
