/* Times what the window does as the user zooms, pans, hovers, searches and selects, through the same calls and without
 * a display. Prints a name and seconds on each line. */

#include "import/open/lull-open.h"
#include "query/lull-stats.h"
#include "render/lull-hit.h"
#include "render/lull-renderer.h"
#include "stopwatch.h"

#define WIDTH 1920
#define HEIGHT 1080
#define NAMES_WIDTH 220
#define N_PLACES 6
#define PANS_PER_ZOOM 4
#define N_QUESTIONS 1000
#define N_QUERIES 8

static gint64
pick_time (LullSpan span, GRand *random)
{
  return span.start_ns + (gint64) (g_rand_double (random) * (double) lull_span_length (span));
}

/* Zooms from the whole capture down to nanoseconds at several places, and pans a little at each level. */
static void
time_frames (const LullAnalysis *analysis, GRand *random)
{
  const LullCapture *capture = analysis->capture;
  g_autoptr (LullLayout) layout = lull_layout_new (capture, NULL);
  g_autoptr (LullRenderer) renderer = lull_renderer_new ("Cantarell", 1);
  g_autoptr (LullTrackState) state = lull_track_state_new ();
  g_autoptr (LullDerived) derived = NULL;
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  LullView view = {
    layout, lull_palette_get (LULL_THEME_LIGHT), { .right = WIDTH, .bottom = HEIGHT }, NAMES_WIDTH, .analysis = analysis
  };
  Stopwatch frames = stopwatch_make ("frame");
  Stopwatch hovers = stopwatch_make ("hover");

  lull_layout_update (layout, state, 1);
  for (int place = 0; place < N_PLACES; place++)
    {
      gint64 focus_ns = pick_time (capture->span, random);

      view.scroll = MAX (layout->height - HEIGHT, 0) / (N_PLACES - 1) * place;
      for (gint64 length = lull_span_length (capture->span); length >= LULL_MIN_VIEW_NS; length = length / 3 * 2)
        for (int pan = 0; pan < PANS_PER_ZOOM; pan++)
          {
            gint64 start_ns = focus_ns - length / 2 + length / 20 * pan;

            start_ns = CLAMP (start_ns, capture->span.start_ns, capture->span.end_ns - length);
            view.span = (LullSpan){ start_ns, start_ns + length };
            /* The window has these made on a worker. */
            if (!lull_derived_covers (derived, view.span))
              {
                g_clear_pointer (&derived, lull_derived_free);
                if (lull_derived_is_affordable (capture, view.span))
                  derived = lull_derived_new (capture, view.span, NULL);
                view.derived = derived;
              }
            stopwatch_start (&frames);
            lull_renderer_draw (renderer, &view, surface);
            stopwatch_stop (&frames);

            stopwatch_start (&hovers);
            lull_view_hit (&view, g_rand_int_range (random, NAMES_WIDTH, WIDTH), g_rand_int_range (random, 0, HEIGHT));
            stopwatch_stop (&hovers);
          }
    }
  stopwatch_finish (&frames);
  stopwatch_finish (&hovers);
  cairo_surface_destroy (surface);
}

/* What the window asks a worker when the pointer rests on a gap or a call. */
static void
time_questions (const LullAnalysis *analysis, GRand *random)
{
  const LullCapture *capture = analysis->capture;
  Stopwatch questions = stopwatch_make ("why");

  for (guint i = 0; i < N_QUESTIONS; i++)
    {
      const LullTrack *track = &capture->tracks[g_rand_int_range (random, 0, (gint32) capture->n_tracks)];
      g_autoptr (LullFinding) answer = NULL;

      if (track->kind != LULL_TRACK_STREAM && track->kind != LULL_TRACK_CALLS)
        continue;
      stopwatch_start (&questions);
      answer = lull_analysis_explain (analysis, track->id, pick_time (track->span, random));
      stopwatch_stop (&questions);
    }
  stopwatch_finish (&questions);
}

static void
time_searches (const LullCapture *capture, GRand *random)
{
  static const LullQuery queries[] = {
    { "conv" },
    { "^cuda.*Sync", .is_regex = TRUE },
    { "cudaMemcpy", .min_duration_ns = LULL_MS },
    { "no event has this name" },
  };
  Stopwatch searches = stopwatch_make ("search");

  for (guint i = 0; i < N_QUERIES; i++)
    {
      g_autoptr (LullSearch) search = NULL;

      stopwatch_start (&searches);
      search = lull_search_new (capture, &queries[i % G_N_ELEMENTS (queries)], NULL, NULL);
      lull_search_step (search, LULL_NO_EVENT, pick_time (capture->span, random), FALSE, NULL);
      stopwatch_stop (&searches);
    }
  stopwatch_finish (&searches);
}

static void
time_statistics (const LullCapture *capture)
{
  Stopwatch selections = stopwatch_make ("statistics");

  /* Just short of the whole, which may be served from the cache. */
  for (gint64 length = lull_span_length (capture->span) / 100 * 99; length > 0; length /= 10)
    for (LullGroup group = 0; group < LULL_N_GROUPS; group++)
      {
        LullSpan span = { capture->span.end_ns - length, capture->span.end_ns };

        stopwatch_start (&selections);
        lull_stats_free (lull_stats_new (capture, group, &LULL_SCOPE_OF_SPAN (span), NULL, NULL));
        stopwatch_stop (&selections);
      }
  stopwatch_finish (&selections);
}

int
main (int argc, char **argv)
{
  LullOpenOptions options = { .paths = (const char *const *) argv + 1 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GError) error = NULL;
  g_autoptr (LullCapture) capture = lull_open (&options, NULL, &error);
  g_autoptr (LullAnalysis) analysis = capture != NULL ? lull_analyze (capture, LULL_SPAN_ALL, NULL, &error) : NULL;

  if (analysis == NULL)
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  time_frames (analysis, random);
  time_questions (analysis, random);
  time_searches (capture, random);
  time_statistics (capture);
  return 0;
}
