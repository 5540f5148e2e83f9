/* GLib locks with futexes, in code that ThreadSanitizer cannot see. Linked into a program, these wrappers tell it what
 * each of them orders. */

#include <dlfcn.h>
#include <glib.h>

void __tsan_acquire (volatile void *address);
void __tsan_release (volatile void *address);

#define REAL(function)                                                                                                 \
  ({                                                                                                                   \
    static __thread __typeof__ (function) *real;                                                                       \
    real != NULL ? real : (real = dlsym (RTLD_NEXT, #function));                                                       \
  })

#undef g_once_init_enter
#undef g_once_init_leave

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  if (!REAL (g_mutex_trylock) (mutex))
    return FALSE;
  __tsan_acquire (mutex);
  return TRUE;
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  __tsan_release (mutex);
  signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

gboolean
g_once_init_enter (volatile void *location)
{
  gboolean is_first = REAL (g_once_init_enter) (location);

  __tsan_acquire (location);
  return is_first;
}

void
g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release (location);
  REAL (g_once_init_leave) (location, result);
}
