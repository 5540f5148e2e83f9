#pragma once

#include <gio/gio.h>

/* Slow work on a thread, of which only the latest result counts. */
typedef struct
{
  void (*work) (gpointer data, GCancellable *cancellable); /* on a worker thread */
  void (*finish) (gpointer owner, gpointer data);          /* on the main thread, unless cancelled; nullable */
  GDestroyNotify free;                                     /* on the main thread, always */
} LullJobKind;

/* Cancels the job in @slot and starts this one there; the slot is NULL again when it finishes. @owner is not
 * referenced, so it cancels the slot before it goes. With a NULL @slot the job always finishes. */
void lull_job_start (GCancellable **slot, const LullJobKind *kind, gpointer owner, gpointer data);
void lull_job_cancel (GCancellable **slot);

gboolean lull_job_is_any_running (void);

/* Runs the main context until every job has been freed, so that cancelled ones can remove their files and children. */
void lull_job_wait_for_all (void);
