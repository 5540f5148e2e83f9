#include "ui/document/lull-job.h"

#include <sys/resource.h>
#include <unistd.h>

/* Workers fill every core. At this niceness, the main thread gets three quarters of a core that it shares with one. */
#define WORKER_NICENESS 5

typedef struct
{
  const LullJobKind *kind;
  GCancellable **slot;
  gpointer owner;
  gpointer data;
} Job;

static guint n_jobs;

static void
run_job (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  const Job *job = task_data;

  /* On Linux this holds for the calling thread alone, and for those that it starts. */
  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, (id_t) getpid ()) + WORKER_NICENESS);
  if (!g_cancellable_is_cancelled (cancellable))
    job->kind->work (job->data, cancellable);
  g_task_return_boolean (task, TRUE);
}

static void
on_job_done (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Job *job = data;

  if (g_task_propagate_boolean (G_TASK (result), NULL))
    {
      if (job->slot != NULL)
        g_clear_object (job->slot);
      if (job->kind->finish != NULL)
        job->kind->finish (job->owner, job->data);
    }
  job->kind->free (job->data);
  n_jobs--;
}

void
lull_job_start (GCancellable **slot, const LullJobKind *kind, gpointer owner, gpointer data)
{
  g_autoptr (GTask) task = NULL;
  Job *job = g_new (Job, 1);

  *job = (Job){ kind, slot, owner, data };
  if (slot != NULL)
    {
      lull_job_cancel (slot);
      *slot = g_cancellable_new ();
    }

  n_jobs++;
  task = g_task_new (NULL, slot != NULL ? *slot : NULL, on_job_done, job);
  g_task_set_task_data (task, job, NULL);
  g_task_run_in_thread (task, run_job);
}

void
lull_job_cancel (GCancellable **slot)
{
  g_cancellable_cancel (*slot);
  g_clear_object (slot);
}

gboolean
lull_job_is_any_running (void)
{
  return n_jobs > 0;
}

void
lull_job_wait_for_all (void)
{
  while (n_jobs > 0)
    g_main_context_iteration (NULL, TRUE);
}
