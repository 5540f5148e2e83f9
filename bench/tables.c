/* Times each table of the window on a whole capture, without a display. Prints a line for each: seconds, seconds of
 * CPU, and its title. */

#include <time.h>

#include "import/open/lull-open.h"
#include "query/attribution/lull-attribution.h"
#include "query/attribution/lull-budget.h"
#include "query/lull-event-list.h"
#include "query/lull-flame.h"

typedef struct
{
  gint64 start_us;
  clock_t start_cpu;
} Stopwatch;

static Stopwatch
start (void)
{
  return (Stopwatch){ g_get_monotonic_time (), clock () };
}

static void
stop (Stopwatch stopwatch, const char *table, const char *by)
{
  g_print ("%.4f %.4f %s by %s\n", (double) (g_get_monotonic_time () - stopwatch.start_us) / G_USEC_PER_SEC,
           (double) (clock () - stopwatch.start_cpu) / CLOCKS_PER_SEC, table, by);
}

static void
time_statistics (const LullCapture *capture)
{
  for (LullGroup group = 0; group < LULL_N_GROUPS; group++)
    {
      Stopwatch stopwatch = start ();
      g_autoptr (LullStats) stats = group == LULL_GROUP_RANGE
                                        ? lull_range_stats_new (capture, &LULL_WHOLE_CAPTURE, NULL, NULL)
                                        : lull_stats_new (capture, group, &LULL_WHOLE_CAPTURE, NULL, NULL);

      stop (stopwatch, "Statistics", lull_group_get_id (group));
    }
}

static void
time_gpu_time (const LullCapture *capture)
{
  Stopwatch stopwatch = start ();
  LullBudget budget;

  lull_budget_fill (&budget, capture, &LULL_WHOLE_CAPTURE, NULL, NULL, NULL);
  stop (stopwatch, "GPU time", "class");
  for (LullLauncherKind kind = 0; kind < LULL_N_LAUNCHERS; kind++)
    {
      stopwatch = start ();
      lull_attribution_unref (
          lull_attribution_new (capture, &LULL_WHOLE_CAPTURE, kind, LULL_NESTING_BOTTOM_UP, NULL, NULL));
      stop (stopwatch, "GPU time", lull_launcher_kind_get_id (kind));
    }
}

static void
time_flame (const LullCapture *capture)
{
  Stopwatch stopwatch = start ();

  lull_flame_free (lull_flame_new (capture, LULL_FLAME_RANGES, NULL, &LULL_WHOLE_CAPTURE, NULL, NULL));
  stop (stopwatch, "Flame graph", "range");
}

/* Until the first rows can be shown. */
static void
time_events (const LullCapture *capture)
{
  static const char *const keys[] = {
    [LULL_SORT_START] = "start", [LULL_SORT_DURATION] = "duration", [LULL_SORT_NAME] = "name",
    [LULL_SORT_TRACK] = "track", [LULL_SORT_SIZE] = "size",
  };
  g_autoptr (LullSearch) all = lull_search_new (capture, &(LullQuery){ 0 }, NULL, NULL);

  for (LullSortKey key = 0; key < G_N_ELEMENTS (keys); key++)
    {
      gboolean descending = key == LULL_SORT_DURATION || key == LULL_SORT_SIZE;
      Stopwatch stopwatch = start ();
      g_autoptr (LullEventList) list =
          lull_event_list_new (&(LullScope){ LULL_SPAN_ALL, NULL, all }, 0, key, descending, NULL, NULL);

      g_array_unref (lull_event_list_read_page (list, 0, NULL, NULL));
      stop (stopwatch, "Events", keys[key]);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LullCapture) capture =
      lull_open (&(LullOpenOptions){ .paths = (const char *const *) argv + 1 }, NULL, &error);

  if (capture == NULL)
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }
  time_statistics (capture);
  time_gpu_time (capture);
  time_flame (capture);
  time_events (capture);
  return 0;
}
