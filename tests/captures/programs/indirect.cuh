// Stalls whose cause is a step removed from the wait, or that look like another cause.
#pragma once

#include "kernels.cuh"

#include <condition_variable>

namespace solver
{
struct Table
{
  char entries[4000];
};

__global__ void
look_up (const __grid_constant__ Table table, long long ns)
{
  spin (ns + table.entries[0]);
}

__global__ void
tile (long long ns)
{
  extern __shared__ char cells[];
  cells[threadIdx.x] = 0;
  spin (ns);
}

TIMED_KERNEL (polish)
}

__device__ float tolerance;

class Indirect
{
public:
  void
  run ()
  {
    name_thread ("control");
    warm_up_solver (first);
    CHECK (cudaEventCreateWithFlags (&event, cudaEventDisableTiming));
    CHECK (cudaEventCreateWithFlags (&relay, cudaEventDisableTiming | cudaEventBlockingSync));
    CHECK (cudaFuncSetAttribute (solver::tile, cudaFuncAttributeMaxDynamicSharedMemorySize, TILE_BYTES));
    solver::tile<<<1, 32, TILE_BYTES, first>>> (1000);
    solver::look_up<<<1, 32, 0, first>>> ({}, 1000);
    CHECK (cudaMemcpyToSymbol (tolerance, pinned, sizeof (float)));
    CHECK (cudaDeviceSynchronize ());

    for (auto stall : { &Indirect::callback_behind_event, &Indirect::callback_last, &Indirect::value_wait, &Indirect::relayed_event,
                        &Indirect::symbol_copy, &Indirect::pageable_upload, &Indirect::free_array, &Indirect::shared_memory,
                        &Indirect::chunked_downloads, &Indirect::large_arguments, &Indirect::producer, &Indirect::late_load,
                        &Indirect::graph_behind_default, &Indirect::polling, &Indirect::event_syncs, &Indirect::registering,
                        &Indirect::free_locks_launches, &Indirect::many_streams })
      {
        iterate (first);
        (this->*stall) ();
        CHECK (cudaDeviceSynchronize ());
      }
    iterate (first);
  }

private:
  static constexpr int TILE_BYTES = 200 * 1024;

  static void CUDART_CB
  nap (void *)
  {
    std::this_thread::sleep_for (38ms);
  }

  void
  callback_behind_event ()
  {
    Planted planted ("host-callback", "cudaLaunchHostFunc");
    CHECK (cudaLaunchHostFunc (first, nap, nullptr));
    CHECK (cudaEventRecord (event, first));
    launch (solver::bystander, third, 1ms);
    CHECK (cudaStreamWaitEvent (second, event));
    launch (solver::residual, second, 1ms);
    CHECK (cudaStreamSynchronize (second));
  }

  void
  callback_last ()
  {
    launch (solver::advance, first, 1ms);
    Planted planted ("host-callback", "cudaLaunchHostFunc");
    CHECK (cudaLaunchHostFunc (first, nap, nullptr));
    CHECK (cudaStreamSynchronize (first));
  }

  void
  value_wait ()
  {
    auto *flag = reinterpret_cast<volatile unsigned *> (pinned);
    *flag = 0;
    std::jthread signaller ([flag] {
      std::this_thread::sleep_for (44ms);
      *flag = 1;
    });
    Planted planted ("external-semaphore", "cuStreamWaitValue32", "pageable-copy");
    CHECK (cuStreamWaitValue32 (first, CUdeviceptr (pinned), 1, CU_STREAM_WAIT_VALUE_EQ));
    CHECK (cudaMemsetAsync (device, 0, 4096, first));
    CHECK (cudaMemcpyAsync (pageable.data (), device, 4096, cudaMemcpyDeviceToHost, first));
  }

  void
  relayed_event ()
  {
    launch (solver::factorize, first, 47ms);
    launch (solver::bystander, fourth, 30ms);
    Planted planted ("event-wait", "factorize");
    CHECK (cudaEventRecord (event, first));
    CHECK (cudaStreamWaitEvent (second, event));
    CHECK (cudaEventRecord (relay, second));
    CHECK (cudaStreamWaitEvent (third, relay));
    launch (solver::residual, third, 1ms);
    CHECK (cudaEventRecord (relay, third));
    CHECK (cudaEventSynchronize (relay));
  }

  void
  symbol_copy ()
  {
    launch (solver::factorize, nullptr, 36ms);
    Planted planted ("sync-copy", "factorize");
    CHECK (cudaMemcpyFromSymbol (pageable.data (), tolerance, sizeof (float)));
  }

  void
  pageable_upload ()
  {
    launch (solver::factorize, first, 41ms);
    Planted planted ("pageable-copy", "factorize");
    CHECK (cudaMemcpyAsync (device, pageable.data (), pageable.size (), cudaMemcpyHostToDevice, first));
  }

  void
  free_array ()
  {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float> ();
    CHECK (cudaMallocArray (&array, &format, 2048, 2048));
    launch (solver::bystander, third, 12ms);
    launch (solver::factorize, second, 39ms);
    Planted planted ("implicit-sync", "factorize");
    CHECK (cudaFreeArray (array));
  }

  void
  shared_memory ()
  {
    int multiprocessors;
    CHECK (cudaDeviceGetAttribute (&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    solver::tile<<<multiprocessors, 64, TILE_BYTES, first>>> (Duration (43ms).count ());
    Planted planted ("gpu-saturated", "tile");
    solver::tile<<<8, 64, TILE_BYTES, second>>> (Duration (1ms).count ());
    CHECK (cudaStreamSynchronize (second));
  }

  void
  chunked_downloads ()
  {
    for (int i = 0; i < 6; i++)
      CHECK (cudaMemcpyAsync (pinned, device, 256 * MiB, cudaMemcpyDeviceToHost, first));
    Planted planted ("copy-engine");
    CHECK (cudaMemcpyAsync (pinned, device, 4096, cudaMemcpyDeviceToHost, second));
    CHECK (cudaStreamSynchronize (second));
  }

  void
  large_arguments ()
  {
    launch (solver::factorize, first, 90ms);
    Planted planted ("queue-full", "factorize");
    for (int i = 0; i < 1100; i++)
      solver::look_up<<<1, 32, 0, first>>> ({}, 1000);
  }

  void
  producer ()
  {
    std::mutex mutex;
    std::condition_variable changed;
    bool is_ready = false;
    std::jthread loader ([&] {
      name_thread ("loader");
      CHECK (cudaMemcpyAsync (device, pinned, 4096, cudaMemcpyHostToDevice, second));
      std::this_thread::sleep_for (52ms);
      CHECK (cudaStreamSynchronize (second));
      std::lock_guard lock (mutex);
      is_ready = true;
      changed.notify_one ();
    });
    {
      Planted planted ("host-wait", "pthread_cond_wait");
      std::unique_lock lock (mutex);
      changed.wait (lock, [&] { return is_ready; });
    }
    launch (solver::advance, first, 1ms);
  }

  void
  late_load ()
  {
    launch (solver::factorize, second, 33ms);
    Planted planted ("module-load", "polish");
    launch (solver::polish, first, 1ms);
    CHECK (cudaStreamSynchronize (first));
  }

  void
  graph_behind_default ()
  {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK (cudaStreamBeginCapture (blocking, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 4; i++)
      launch (solver::residual, blocking, 200us);
    CHECK (cudaStreamEndCapture (blocking, &graph));
    CHECK (cudaGraphInstantiate (&executable, graph));
    launch (solver::factorize, cudaStreamLegacy, 46ms);
    Planted planted ("default-stream", "factorize");
    CHECK (cudaGraphLaunch (executable, blocking));
    CHECK (cudaStreamSynchronize (blocking));
  }

  void
  polling ()
  {
    Planted planted ("none");
    launch (solver::factorize, first, 20ms);
    while (cudaStreamQuery (first) == cudaErrorNotReady)
      usleep (50);
  }

  void
  event_syncs ()
  {
    Planted planted ("explicit-sync", "cudaEventSynchronize");
    for (int i = 0; i < 80; i++)
      {
        launch (solver::advance, first, 400us);
        CHECK (cudaEventRecord (event, first));
        CHECK (cudaEventSynchronize (event));
        compute_for ("assemble", 300us);
      }
  }

  void
  registering ()
  {
    std::vector<char> memory (512 * MiB);
    {
      Planted planted ("allocation", "cudaHostRegister");
      CHECK (cudaHostRegister (memory.data (), memory.size (), 0));
    }
    CHECK (cudaHostUnregister (memory.data ()));
  }

  void
  free_locks_launches ()
  {
    float *scratch = device_buffer (64 * MiB);
    launch (solver::factorize, second, 60ms);
    std::jthread janitor ([scratch] { CHECK (cudaFree (scratch)); });
    std::this_thread::sleep_for (5ms);
    Planted planted ("driver-lock", "cudaFree", "implicit-sync");
    CHECK (cudaMemsetAsync (device, 0, 4096, first));
    launch (solver::residual, first, 1ms);
  }

  void
  many_streams ()
  {
    std::vector<cudaStream_t> streams;
    for (int i = 0; i < 16; i++)
      streams.push_back (make_stream ("lane"));
    launch (solver::factorize, streams[0], 49ms, 8, 128);
    launch (solver::bystander, streams[0], 100us, 8, 128);
    // Twice as many streams as hardware queues, yet with the default setting none of them has to wait.
    Planted planted ("none");
    for (size_t i = 1; i < streams.size (); i++)
      launch (solver::residual, streams[i], 200us, 4, 128);
    CHECK (cudaDeviceSynchronize ());
  }

  cudaStream_t first = make_stream ("first");
  cudaStream_t second = make_stream ("second");
  cudaStream_t third = make_stream ("third");
  cudaStream_t fourth = make_stream ("fourth");
  cudaStream_t blocking = make_stream ("blocking", cudaStreamDefault);
  cudaEvent_t event;
  cudaEvent_t relay;
  float *device = device_buffer (256 * MiB);
  float *pinned = pinned_buffer (256 * MiB);
  std::vector<char> pageable = std::vector<char> (8 * MiB);
};
