// Usage: stalls SCENARIO FACTS-FILE
#include "example.cuh"
#include "indirect.cuh"
#include "mixed.cuh"
#include "per-thread.cuh"
#include "single.cuh"

int
main (int argc, char **argv)
{
  const std::map<std::string, void (*) ()> scenarios{
    { "example", [] { VisionPipeline ().run (); } },
    { "explicit-sync", [] { explicit_sync (false); } },
    { "explicit-sync-fixed", [] { explicit_sync (true); } },
    { "indirect", [] { Indirect ().run (); } },
    { "indirect-per-thread", [] { Indirect ().run (); } },
    { "missing-records", missing_records },
    { "mixed", [] { Mixed ().run (); } },
    { "paced", paced },
    { "page-fault", page_fault },
    { "per-thread", per_thread },
    { "stacks", stacks },
    { "sync-copy", [] { sync_copy (false); } },
    { "sync-copy-fixed", [] { sync_copy (true); } },
  };

  if (argc != 3 || !scenarios.count (argv[1]))
    {
      std::fprintf (stderr, "Usage: %s SCENARIO FACTS-FILE\n", argv[0]);
      return 2;
    }
  Planted::path = argv[2];
  scenarios.at (argv[1]) ();
  Planted::save ();
  return 0;
}
