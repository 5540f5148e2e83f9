#include "cli/lull-interrupt.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>

/* How long a command has to clean up. It may be stuck writing to a full pipe. */
#define GRACE (3 * G_TIME_SPAN_SECOND)

static sem_t arrived;
static volatile sig_atomic_t received;

static void
on_signal (int number)
{
  received = number;
  sem_post (&arrived);
}

/* Cancelling runs callbacks, which a signal handler must not. */
static gpointer
await_signal (gpointer cancellable)
{
  while (sem_wait (&arrived) != 0 && errno == EINTR)
    continue;
  g_cancellable_cancel (cancellable);
  g_usleep (GRACE);
  lull_interrupt_finish ();
  return NULL;
}

GCancellable *
lull_interrupt_watch (void)
{
  static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
  const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND };
  GCancellable *cancellable = g_cancellable_new ();
  GThread *thread;

  /* A closed pipe and a limit on file size then show up as failed writes. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);

  sem_init (&arrived, 0, 0);
  thread = g_thread_try_new ("lull-interrupt", await_signal, cancellable, NULL);
  if (thread == NULL)
    return cancellable;
  g_thread_unref (thread);

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      struct sigaction inherited;

      if (sigaction (numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction (numbers[i], &action, NULL);
    }
  return cancellable;
}

void
lull_interrupt_finish (void)
{
  if (received != 0)
    raise (received);
}
