#pragma once

#include <glib.h>

/* The number of cores, or $LULL_THREADS. */
guint lull_count_workers (void);

/* @worker is below lull_count_workers(), and no two running jobs share it. */
typedef void (*LullParallelFunc) (guint job, guint worker, gpointer data);

/* Starts the jobs in order on all cores, this thread included, and returns when all are done. */
void lull_parallel_for (guint n_jobs, LullParallelFunc func, gpointer data);
