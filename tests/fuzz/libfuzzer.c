/* Hands libFuzzer's inputs to the target that $LULL_FUZZ_TARGET names. */

#include <signal.h>

#include "lull-fuzz.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

/* On SIGUSR1, libFuzzer finishes its input, prints its totals and succeeds. */
static void
stop_fuzzing (int signal_number)
{
  signal (signal_number, SIG_IGN);
  raise (SIGUSR1);
}

/* libFuzzer's own limit is on wall time, which says little on a busy machine. This makes `ulimit -S -t` end a run. */
int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  sigaction (SIGXCPU, &(struct sigaction){ .sa_handler = stop_fuzzing, .sa_flags = SA_RESTART }, NULL);
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GBytes) input = g_bytes_new (data, size);

  for (const LullFuzzTarget *target = lull_fuzz_targets; target->name != NULL; target++)
    if (g_strcmp0 (target->name, g_getenv ("LULL_FUZZ_TARGET")) == 0)
      {
        target->run (input);
        return 0;
      }
  g_error ("LULL_FUZZ_TARGET names no target");
}
