#include "lull-scene.h"
#include "lull-test.h"
#include "render/lull-navigate.h"
#include "render/lull-view.h"

#define N_KERNELS 400

static LullCapture *
make_random_stream (LullSpan *kernels)
{
  LullScene *scene = lull_scene_new ();
  gint64 time_us = 0;

  for (int i = 0; i < N_KERNELS; i++)
    {
      gint64 start_us = time_us + g_test_rand_int_range (0, g_test_rand_int_range (0, 10) == 0 ? 300 : 5);

      time_us = start_us + g_test_rand_int_range (1, 40);
      lull_scene_kernel (scene, 7, "kernel", LULL_ROLE_NONE, start_us, time_us);
      kernels[i] = (LullSpan){ start_us * LULL_US, time_us * LULL_US };
    }
  return lull_scene_finish (scene);
}

static LullSpan
scan_for_gap (const LullSpan *kernels, gint64 time_ns, gint64 min_ns, int direction)
{
  for (int i = direction > 0 ? 1 : N_KERNELS - 1; i > 0 && i < N_KERNELS; i += direction)
    {
      LullSpan gap = { kernels[i - 1].end_ns, kernels[i].start_ns };

      if (lull_span_length (gap) >= min_ns && (direction > 0 ? gap.start_ns > time_ns : gap.start_ns < time_ns))
        return gap;
    }
  return (LullSpan){ 0 };
}

static void
test_gaps (void)
{
  LullSpan kernels[N_KERNELS];
  g_autoptr (LullCapture) capture = make_random_stream (kernels);
  const LullLane *lane = capture->tracks[capture->n_tracks - 1].lanes;

  g_assert_cmpuint (lane->n_events, ==, N_KERNELS);
  for (int i = 0; i < 5000; i++)
    {
      gint64 time_ns = g_test_rand_int_range (-100, (int) (capture->span.end_ns / LULL_US) + 100) * LULL_US;
      gint64 min_ns = g_test_rand_int_range (1, g_test_rand_bit () ? 6 : 320) * LULL_US;
      int direction = g_test_rand_bit () ? 1 : -1;
      LullSpan found = lull_find_gap (lane, time_ns, min_ns, direction);
      LullSpan expected = scan_for_gap (kernels, time_ns, min_ns, direction);

      g_assert_cmpint (found.start_ns, ==, expected.start_ns);
      g_assert_cmpint (found.end_ns, ==, expected.end_ns);
    }
}

static void
test_zoom (void)
{
  LullSpan kernels[N_KERNELS];
  g_autoptr (LullCapture) capture = make_random_stream (kernels);
  LullSpan view = capture->span;
  double pointed_ns = (double) view.start_ns + 0.3 * (double) lull_span_length (view);

  for (int i = 0; i < 100; i++)
    view = lull_zoom_view (capture, view, 1 / 1.5, 0.3);
  g_assert_cmpint (lull_span_length (view), ==, LULL_MIN_VIEW_NS);
  g_assert_cmpfloat_with_epsilon ((double) view.start_ns + 0.3 * LULL_MIN_VIEW_NS, pointed_ns, LULL_MIN_VIEW_NS / 2.0);

  /* Even the smallest steps of a touchpad get out again, and end at just the whole capture. */
  for (int i = 0; i < 5000; i++)
    view = lull_zoom_view (capture, view, 1.01, 0.9);
  g_assert_cmpint (view.start_ns, ==, capture->span.start_ns);
  g_assert_cmpint (view.end_ns, ==, capture->span.end_ns);
}

static void
test_pan_stays_near (void)
{
  LullSpan kernels[N_KERNELS];
  g_autoptr (LullCapture) capture = make_random_stream (kernels);

  for (int direction = -1; direction <= 1; direction += 2)
    {
      LullSpan view = lull_pan_view (capture, (LullSpan){ LULL_MS, 2 * LULL_MS }, direction * 1e30);

      g_assert_cmpint (lull_span_length (view), ==, LULL_MS);
      g_assert_cmpint (lull_span_length (lull_span_intersect (view, capture->span)), ==, LULL_MS * 3 / 4);
    }
}

static void
test_blend (void)
{
  LullSpan whole = { 0, 60 * LULL_SECOND };
  LullSpan detail = { 41 * LULL_SECOND, 41 * LULL_SECOND + 500 };

  for (int i = 0; i <= 20; i++)
    {
      LullSpan view = lull_blend_views (whole, detail, i / 20.0);

      g_assert_cmpint (view.start_ns, <=, detail.start_ns);
      g_assert_cmpint (view.end_ns, >=, detail.end_ns);
    }
  g_assert_cmpint (lull_blend_views (whole, detail, 0).end_ns, ==, whole.end_ns);
  g_assert_cmpint (lull_blend_views (whole, detail, 1).end_ns, ==, detail.end_ns);
}

static const char *
name_of (const LullCapture *capture, LullEventRef ref)
{
  LullEvent event;

  if (ref.track == LULL_NO_TRACK)
    return NULL;
  lull_capture_get_event (capture, ref, &event);
  return lull_capture_get_name (capture, event.name).text;
}

static void
test_stepping (void)
{
  LullScene *scene = lull_scene_new ();
  g_autoptr (LullCapture) capture = NULL;
  g_autoptr (LullLayout) layout = NULL;
  g_autoptr (LullTrackState) state = lull_track_state_new ();
  LullEventRef event;

  lull_scene_add (scene, LULL_TRACK_RANGES, LULL_EVENT_RANGE, "outer", LULL_ROLE_NONE, 0, 100);
  lull_scene_add (scene, LULL_TRACK_RANGES, LULL_EVENT_RANGE, "inner", LULL_ROLE_NONE, 5, 50);
  lull_scene_launch (scene, 10, 7, "first", 20, 30);
  lull_scene_launch (scene, 20, 7, "second", 40, 90);
  capture = lull_scene_finish (scene);
  layout = lull_layout_new (capture, NULL);
  lull_layout_update (layout, state, 1);

  event = lull_find_across (layout, LULL_NO_EVENT, capture->span, 1);
  g_assert_cmpstr (name_of (capture, event), ==, "second");
  g_assert_cmpstr (name_of (capture, lull_find_beside (capture, event, -1)), ==, "first");
  g_assert_null (name_of (capture, lull_find_beside (capture, event, 1)));
  g_assert_null (name_of (capture, lull_find_across (layout, event, capture->span, -1)));

  event = lull_find_across (layout, event, capture->span, 1);
  g_assert_cmpstr (name_of (capture, event), ==, "outer");
  event = lull_find_across (layout, event, capture->span, 1);
  g_assert_cmpstr (name_of (capture, event), ==, "inner");
  g_assert_cmpstr (name_of (capture, lull_find_across (layout, event, capture->span, 1)), ==, "cudaLaunchKernel");
}

int
main (int argc, char **argv)
{
  lull_test_init (&argc, &argv);
  g_test_add_func ("/navigate/gaps", test_gaps);
  g_test_add_func ("/navigate/zoom", test_zoom);
  g_test_add_func ("/navigate/pan-stays-near", test_pan_stays_near);
  g_test_add_func ("/navigate/blend", test_blend);
  g_test_add_func ("/navigate/stepping", test_stepping);
  return g_test_run ();
}
