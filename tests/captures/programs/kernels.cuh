// Kernels with lifelike names that run for exactly as long as they are told.
#pragma once

#include "plant.cuh"

#include <cuda_fp16.h>

__device__ inline void
spin (long long ns)
{
  auto now = [] {
    long long time;
    asm volatile ("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (long long end = now () + ns; now () < end;)
    continue;
}

#define TIMED_KERNEL(name) __global__ void name (long long ns) { spin (ns); }

namespace vision
{
template <typename Pixel> TIMED_KERNEL (debayer)
TIMED_KERNEL (resize_and_normalize)
template <typename Element, int Tile> TIMED_KERNEL (conv2d_winograd)
template <typename Element> TIMED_KERNEL (bias_silu)
TIMED_KERNEL (decode_boxes)
TIMED_KERNEL (match_features)
TIMED_KERNEL (rebuild_background_model)
TIMED_KERNEL (clear_histogram)
TIMED_KERNEL (draw_overlay)
TIMED_KERNEL (rgb_to_nv12)
}

namespace solver
{
TIMED_KERNEL (advance)
TIMED_KERNEL (factorize)
TIMED_KERNEL (residual)
TIMED_KERNEL (bystander)

__global__ void
relax_grid (float *cells, size_t count)
{
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    cells[i] = cells[i] * 0.5f + 1.0f;
}
}

using Kernel = void (*) (long long);

// The default grid leaves most of a large GPU free, so that streams can overlap.
inline void
launch (Kernel kernel, cudaStream_t stream, Duration duration, int blocks = 48, int threads = 256)
{
  kernel<<<blocks, threads, 0, stream>>> (duration.count ());
}

// Loads each kernel now, so that lazy loading does not add stalls that nobody planted.
inline void
warm_up (std::initializer_list<Kernel> kernels, cudaStream_t stream)
{
  Range range ("warm up");
  for (Kernel kernel : kernels)
    launch (kernel, stream, 20us);
  CHECK (cudaDeviceSynchronize ());
}

inline void
warm_up_solver (cudaStream_t stream)
{
  warm_up ({ solver::advance, solver::factorize, solver::residual, solver::bystander }, stream);
}

// A stretch of healthy work between two stalls.
inline void
iterate (cudaStream_t stream, int count = 8)
{
  Range range ("iterate");
  for (int i = 0; i < count; i++)
    launch (solver::advance, stream, 2ms);
  CHECK (cudaStreamSynchronize (stream));
}
