// For a build with --default-stream per-thread, where stream 0 is each thread's own.
#pragma once

#include "kernels.cuh"

#include <atomic>

// Starts a long kernel on another thread's default stream, and records `done` behind it.
inline std::thread
factorize_elsewhere (Duration duration, cudaEvent_t done)
{
  std::atomic<bool> launched = false;
  std::thread thread ([&launched, duration, done] {
    name_thread ("factorizer");
    launch (solver::factorize, nullptr, duration);
    CHECK (cudaEventRecord (done));
    launched = true;
    CHECK (cudaStreamSynchronize (nullptr));
  });
  while (!launched)
    continue;
  return thread;
}

template <typename Work>
void
beside_factorize (Duration duration, cudaEvent_t done, Work work)
{
  launch (solver::advance, nullptr, 3ms);
  std::thread other = factorize_elsewhere (duration, done);
  work ();
  other.join ();
  iterate (nullptr);
}

inline void
per_thread ()
{
  float *device = device_buffer (MiB), *pinned = pinned_buffer (MiB);
  std::vector<char> pageable (4096);
  cudaEvent_t done;
  CHECK (cudaEventCreateWithFlags (&done, cudaEventDisableTiming));
  warm_up_solver (nullptr);
  iterate (nullptr);

  beside_factorize (60ms, done, [] {
    Planted planted ("none");
    iterate (nullptr, 30);
  });
  beside_factorize (55ms, done, [] {
    Planted planted ("default-stream", "residual");
    launch (solver::residual, cudaStreamLegacy, 100us);
    iterate (nullptr, 1);
  });
  beside_factorize (48ms, done, [done] {
    Planted planted ("event-wait", "factorize");
    CHECK (cudaStreamWaitEvent (nullptr, done));
    iterate (nullptr, 1);
  });

  for (bool plain : { true, false })
    {
      launch (solver::factorize, nullptr, 42ms);
      {
        Planted planted (plain ? "sync-copy" : "pageable-copy", "factorize");
        CHECK (plain ? cudaMemcpy (pinned, device, 4096, cudaMemcpyDeviceToHost)
                     : cudaMemcpyAsync (pageable.data (), device, 4096, cudaMemcpyDeviceToHost));
      }
      iterate (nullptr);
    }

  {
    Planted planted ("host-callback", "cudaLaunchHostFunc");
    CHECK (cudaLaunchHostFunc (nullptr, [] (void *) { std::this_thread::sleep_for (37ms); }, nullptr));
    iterate (nullptr, 1);
  }
  iterate (nullptr);
}
