/* Opens a capture in the real window, as large as the screen, zooms through it and shows each page. Prints a name and
 * seconds on each line. A name that ends in "-cpu" is the main thread's processor time, which other programs on the
 * machine do not lengthen. */

#include <locale.h>
#include <time.h>

#include "render/lull-navigate.h"
#include "stopwatch.h"
#include "ui/app/lull-application.h"
#include "ui/app/lull-window.h"
#include "ui/app/lull-workspace.h"
#include "ui/document/lull-job.h"

#define N_PLACES 4
#define ZOOM_STEP 0.8
#define CLOSEST_NS LULL_US

typedef struct
{
  double wall;
  double cpu;
} Seconds;

static Seconds woken;
static Seconds longest_block;
static double polled_s;

static Seconds
read_clocks (void)
{
  struct timespec cpu;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &cpu);
  return (Seconds){ (double) g_get_monotonic_time () / G_USEC_PER_SEC,
                    (double) cpu.tv_sec + (double) cpu.tv_nsec / 1e9 };
}

/* The main thread is blocked from one poll to the next. */
static gint
timed_poll (GPollFD *fds, guint n_fds, gint timeout_ms)
{
  Seconds now = read_clocks ();
  gint n_ready;

  if (woken.wall > 0)
    longest_block =
        (Seconds){ MAX (longest_block.wall, now.wall - woken.wall), MAX (longest_block.cpu, now.cpu - woken.cpu) };
  n_ready = g_poll (fds, n_fds, timeout_ms);
  woken = read_clocks ();
  polled_s += woken.wall - now.wall;
  return n_ready;
}

static void
print_longest_block (const char *name)
{
  g_print ("%s-block %.6f\n%s-block-cpu %.6f\n", name, longest_block.wall, name, longest_block.cpu);
  longest_block = woken = (Seconds){ 0 };
}

static void
set_flag (gboolean *flag)
{
  *flag = TRUE;
}

static void
wait_for_frame (GtkWidget *window)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (window);
  gboolean is_painted = FALSE;
  gulong handler = g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (set_flag), &is_painted);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  while (!is_painted)
    g_main_context_iteration (NULL, TRUE);
  g_signal_handler_disconnect (clock, handler);
}

/* Until a frame shows the results of all workers. */
static void
settle (GtkWidget *window)
{
  do
    {
      lull_job_wait_for_all ();
      wait_for_frame (window);
      while (g_main_context_iteration (NULL, FALSE))
        continue;
    }
  while (lull_job_is_any_running ());
}

/* A frame is all that the main thread does from a change of the view until it is on the screen, without the wait for
 * the screen's next refresh. */
static void
time_zooming (GtkWidget *window, LullDocument *document)
{
  const LullCapture *capture = lull_document_get_capture (document);
  Stopwatch wall = stopwatch_make ("whole-frame");
  Stopwatch cpu = stopwatch_make ("whole-frame-cpu");

  for (int place = 0; place < N_PLACES; place++)
    for (LullSpan view = capture->span; lull_span_length (view) >= CLOSEST_NS;
         view = lull_zoom_view (capture, view, ZOOM_STEP, (place + 0.5) / N_PLACES))
      {
        Seconds start = read_clocks ();

        polled_s = 0;
        lull_document_set_view (document, view);
        wait_for_frame (window);
        stopwatch_add (&wall, read_clocks ().wall - start.wall - polled_s);
        stopwatch_add (&cpu, read_clocks ().cpu - start.cpu);
      }
  stopwatch_finish (&wall);
  stopwatch_finish (&cpu);
  lull_document_set_view (document, capture->span);
  settle (window);
}

static void
time_pages (GtkWidget *window)
{
  const char *page;

  for (guint i = 0; (page = lull_workspace_get_nth_page (i)) != NULL; i++)
    {
      g_autofree char *name = g_strconcat ("page-", page, NULL);
      Seconds start = read_clocks ();

      longest_block = (Seconds){ 0 };
      woken = start;
      gtk_widget_activate_action (window, "win.page", "s", page);
      settle (window);
      g_print ("%s %.6f\n", name, read_clocks ().wall - start.wall);
      print_longest_block (name);
    }
}

/* A virtual display has no window manager to maximize it. */
static void
fill_screen (GtkWindow *window)
{
  g_autoptr (GdkMonitor) monitor = g_list_model_get_item (gdk_display_get_monitors (gdk_display_get_default ()), 0);
  GdkRectangle screen;

  gdk_monitor_get_geometry (monitor, &screen);
  gtk_window_set_default_size (window, screen.width, screen.height);
}

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application = NULL;
  g_autoptr (LullLoader) loader = NULL;
  GtkWidget *window;

  setlocale (LC_ALL, "C.UTF-8");
  lull_application_prepare ();
  loader = lull_loader_new (&(LullOpenOptions){ .paths = (const char *const *) argv + 1 });
  gtk_init ();
  application = lull_application_new (NULL);
  g_application_register (application, NULL, NULL);
  window = GTK_WIDGET (lull_window_new (GTK_APPLICATION (application), loader));
  fill_screen (GTK_WINDOW (window));
  gtk_window_present (GTK_WINDOW (window));

  g_main_context_set_poll_func (NULL, timed_poll);
  settle (window);
  if (lull_loader_get_state (loader) != LULL_LOADER_DONE)
    {
      g_printerr ("%s\n", lull_loader_get_message (loader));
      return 1;
    }
  print_longest_block ("loading");
  time_zooming (window, lull_loader_get_document (loader));
  time_pages (window);

  gtk_window_destroy (GTK_WINDOW (window));
  lull_job_wait_for_all ();
  return 0;
}
