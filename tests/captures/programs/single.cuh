// Scenarios with one cause each.
#pragma once

#include "kernels.cuh"

#include <cuda_profiler_api.h>
#include <optional>

// The stretch whose length is compared between a program and its fixed twin.
struct Timed : Planted
{
  Timed () : Planted ("timed") {}
};

inline void
sync_copy (bool fixed)
{
  float *device = device_buffer (MiB), *host = pinned_buffer (MiB);
  warm_up_solver (nullptr);

  Timed timed;
  for (int step = 0; step < 36; step++)
    {
      Range range ("step");
      bool slow = step % 12 == 7;
      launch (slow ? solver::factorize : solver::advance, nullptr, slow ? 40ms + step * 1ms : 3ms);
      if (fixed)
        CHECK (cudaMemcpyAsync (host, device, 4096, cudaMemcpyDeviceToHost));
      else
        {
          std::optional<Planted> planted;
          if (slow)
            planted.emplace ("sync-copy", "factorize");
          CHECK (cudaMemcpy (host, device, 4096, cudaMemcpyDeviceToHost));
        }
      compute_for ("assemble", 2ms);
    }
  CHECK (cudaDeviceSynchronize ());
}

inline void
explicit_sync (bool fixed)
{
  cudaStream_t stream = make_stream ("solver");
  warm_up_solver (stream);

  Timed timed;
  iterate (stream, 20);
  {
    Planted planted (fixed ? "none" : "explicit-sync", fixed ? "" : "cudaStreamSynchronize");
    for (int step = 0; step < 400; step++)
      {
        launch (solver::advance, stream, 300us);
        if (!fixed)
          CHECK (cudaStreamSynchronize (stream));
        compute_for ("assemble", 200us);
      }
  }
  iterate (stream, 20);
}

inline void
page_fault ()
{
  constexpr size_t count = 96 * MiB / sizeof (float);
  cudaStream_t stream = make_stream ("solver");
  float *cells;
  CHECK (cudaMallocManaged (&cells, count * sizeof (float)));
  solver::relax_grid<<<1, 32, 0, stream>>> (cells, 0);
  warm_up_solver (stream);

  auto relax = [&] {
    solver::relax_grid<<<128, 256, 0, stream>>> (cells, count);
    CHECK (cudaStreamSynchronize (stream));
  };
  for (int round = 0; round < 3; round++)
    {
      {
        Range range ("set boundary");
        std::fill (cells, cells + count, round);
      }
      {
        Planted planted ("page-fault", "relax_grid");
        relax ();
      }
      for (int resident = 0; resident < 5; resident++)
        relax ();
      iterate (stream);
    }
}

__global__ void
scatter (float *cells)
{
  *cells = 1;
}

// The profiler's buffers are flushed half way. The final fault loses every GPU record since then, but no call.
inline void
missing_records ()
{
  cudaStream_t stream = make_stream ("solver");
  warm_up_solver (stream);
  for (int round = 0; round < 10; round++)
    iterate (stream);
  CHECK (cudaProfilerStop ());

  Planted planted ("missing-records");
  for (int round = 0; round < 10; round++)
    iterate (stream);
  scatter<<<1, 1, 0, stream>>> (nullptr);
  cudaStreamSynchronize (stream);
}

inline void
paced ()
{
  constexpr Duration period = 33'333'333ns;
  cudaStream_t stream = make_stream ("render"), side = make_stream ("background");
  float *device = device_buffer (MiB);
  std::vector<char> pageable (4096);
  std::optional<Planted> healthy;
  warm_up_solver (stream);

  auto deadline = Clock::now ();
  for (int frame = 0; frame < 75; frame++)
    {
      if (frame == 2)
        healthy.emplace ("none");
      else if (frame == 18)
        healthy.reset ();
      {
        Range range ("frame");
        if (frame == 21 || frame == 44 || frame == 58)
          {
            launch (solver::factorize, side, 30ms + frame * 1ms);
            Planted planted ("pageable-copy", "factorize");
            CHECK (cudaMemcpyAsync (pageable.data (), device, pageable.size (), cudaMemcpyDeviceToHost, side));
          }
        iterate (stream, 4);
      }
      deadline = std::max (deadline + period, Clock::now ());
      std::this_thread::sleep_until (deadline);
    }
}

// Named frames for a recording with call stacks: the wait is issued two levels inside a library.
namespace meshlib
{
__attribute__ ((noinline)) void
release_workspace (float *workspace)
{
  Planted planted ("implicit-sync", "factorize");
  CHECK (cudaFree (workspace));
}

__attribute__ ((noinline)) void
refine (cudaStream_t stream)
{
  float *workspace = device_buffer (8 * MiB);
  launch (solver::factorize, stream, 50ms);
  release_workspace (workspace);
  iterate (stream);
}

__attribute__ ((noinline)) void
sort_triangles ()
{
  Planted planted ("host-compute");
  for (long i = 0; i < 200'000'000; i++)
    asm volatile ("");
}
}

inline void
stacks ()
{
  cudaStream_t stream = make_stream ("solver");
  warm_up_solver (stream);
  for (int round = 0; round < 3; round++)
    {
      meshlib::refine (stream);
      meshlib::sort_triangles ();
      iterate (stream);
    }
}
