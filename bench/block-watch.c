/* Preloaded into the window, prints each new record for the time that its main loop spends between two polls. */

#include <glib.h>

static gint
timed_poll (GPollFD *fds, guint n_fds, gint timeout_ms)
{
  static gint64 woken_us, longest_us;
  gint64 busy_us = g_get_monotonic_time () - woken_us;
  gint n_ready;

  if (woken_us != 0 && busy_us > longest_us)
    {
      longest_us = busy_us;
      g_printerr ("longest-block %" G_GINT64_FORMAT "e-6\n", longest_us);
    }
  n_ready = g_poll (fds, n_fds, timeout_ms);
  woken_us = g_get_monotonic_time ();
  return n_ready;
}

__attribute__ ((constructor)) static void
watch_main_loop (void)
{
  g_main_context_set_poll_func (NULL, timed_poll);
}
