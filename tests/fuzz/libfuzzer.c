/* Hands libFuzzer's inputs to the target that $LULL_FUZZ_TARGET names. */

#include "lull-fuzz.h"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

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
