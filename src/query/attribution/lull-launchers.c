#include "query/attribution/lull-launchers.h"

#include "query/lull-large.h"
#include "query/lull-walk.h"

/* An array may be this much larger than the calls need: the pages that they never touch cost nothing. */
#define MAX_SLOTS_PER_CALL 16
#define SPARE_SLOTS 65536

typedef struct
{
  guint64 link;
  guint32 node;
} Launcher;

typedef struct
{
  gint64 lowest;
  gint64 highest;
  guint64 n_calls;
} Bounds;

LullLaunchers *
lull_launchers_new (const LullCapture *capture)
{
  LullLaunchers *all = g_new0 (LullLaunchers, capture->n_processes + 1);
  g_autofree Bounds *bounds = g_new0 (Bounds, capture->n_processes + 1);

  for (const LullTrack *track = capture->tracks; track < capture->tracks + capture->n_tracks; track++)
    for (guint lane = 0; track->kind == LULL_TRACK_CALLS && lane < track->n_lanes; lane++)
      {
        Bounds *own = &bounds[lull_launchers_of_track (all, capture, track) - all];

        if (own->n_calls == 0)
          *own = (Bounds){ G_MAXINT64, G_MININT64 };
        lull_lane_bound_links (&track->lanes[lane], &own->lowest, &own->highest);
        own->n_calls += track->lanes[lane].n_events;
      }

  for (guint i = 0; i <= capture->n_processes; i++)
    {
      guint64 width = (guint64) bounds[i].highest - (guint64) bounds[i].lowest;

      g_mutex_init (&all[i].lock);
      if (width > bounds[i].n_calls * MAX_SLOTS_PER_CALL + SPARE_SLOTS)
        {
          all[i].scattered = g_array_new (FALSE, FALSE, sizeof (Launcher));
          continue;
        }
      all[i].first_link = (guint64) bounds[i].lowest;
      all[i].n_links = width + 1;
      all[i].nodes = width / 2 < bounds[i].n_calls ? lull_new_large (guint32, width + 1) : g_new0 (guint32, width + 1);
    }
  return all;
}

void
lull_launchers_free (LullLaunchers *all, const LullCapture *capture)
{
  for (guint i = 0; i <= capture->n_processes; i++)
    {
      g_free (all[i].nodes);
      g_clear_pointer (&all[i].scattered, g_array_unref);
      g_mutex_clear (&all[i].lock);
    }
  g_free (all);
}

void
lull_launchers_add (LullLaunchers *self, const guint64 *links, const guint32 *nodes, guint n_calls)
{
  if (self->scattered == NULL)
    {
      /* Atomic, since a damaged capture may give one id to the calls of two threads. */
      for (guint i = 0; i < n_calls; i++)
        if (links[i] != 0 && links[i] - self->first_link < self->n_links)
          __atomic_store_n (&self->nodes[links[i] - self->first_link], nodes[i], __ATOMIC_RELAXED);
      return;
    }

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < n_calls; i++)
    if (links[i] != 0)
      g_array_append_vals (self->scattered, &(Launcher){ links[i], nodes[i] }, 1);
  g_mutex_unlock (&self->lock);
}

static int
compare_launchers (gconstpointer a, gconstpointer b)
{
  return LULL_COMPARE (((const Launcher *) a)->link, ((const Launcher *) b)->link);
}

void
lull_launchers_finish (LullLaunchers *all, const LullCapture *capture)
{
  for (guint i = 0; i <= capture->n_processes; i++)
    if (all[i].scattered != NULL)
      g_array_sort (all[i].scattered, compare_launchers);
}

static guint32
find_scattered (GArray *scattered, guint64 link)
{
  guint index;

  if (!g_array_binary_search (scattered, &(Launcher){ link }, compare_launchers, &index))
    return 0;
  return g_array_index (scattered, Launcher, index).node;
}

void
lull_launchers_find (const LullLaunchers *self, const guint64 *links, guint32 *nodes, guint n_links)
{
  for (guint i = 0; i < n_links; i++)
    if (self->scattered != NULL)
      nodes[i] = find_scattered (self->scattered, links[i]);
    else
      nodes[i] = links[i] - self->first_link < self->n_links ? self->nodes[links[i] - self->first_link] : 0;
}
