// What every scenario needs: error checks, NVTX, and a record of what was planted where.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <cuda_runtime.h>
#include <fstream>
#include <mutex>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <pthread.h>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

constexpr size_t MiB = 1 << 20;

// The runtime, the driver and Vulkan all return zero on success.
#define CHECK(call) check_status (static_cast<int> (call), #call)

inline void
check_status (int status, const char *call)
{
  if (status == 0)
    return;
  std::fprintf (stderr, "%s failed with %d\n", call, status);
  std::exit (1);
}

struct Range
{
  explicit Range (const std::string &name) { nvtxRangePushA (name.c_str ()); }
  ~Range () { nvtxRangePop (); }
};

// Brackets a stretch with two marks that say nothing about it. What is true of the stretch
// goes to a file of its own, so that an analysis cannot read the answer from the capture.
class Planted
{
public:
  explicit Planted (const std::string &cause, const std::string &culprit = "", const std::string &also = "")
  {
    std::lock_guard lock (mutex);
    label = "checkpoint " + std::to_string (facts.size ());
    facts.push_back (label + '\t' + cause + '\t' + culprit + '\t' + also);
    nvtxMarkA (label.c_str ());
  }

  ~Planted () { nvtxMarkA (label.c_str ()); }

  static void
  save ()
  {
    std::ofstream file (path);
    for (const std::string &fact : facts)
      file << fact << '\n';
  }

  static inline std::string path;

private:
  static inline std::mutex mutex;
  static inline std::vector<std::string> facts;
  std::string label;
};

inline void
name_thread (const char *name)
{
  pthread_setname_np (pthread_self (), name);
  nvtxNameOsThreadA (gettid (), name);
}

inline cudaStream_t
make_stream (const char *name, unsigned flags = cudaStreamNonBlocking)
{
  cudaStream_t stream;
  CHECK (cudaStreamCreateWithFlags (&stream, flags));
  nvtxNameCudaStreamA (stream, name);
  return stream;
}

inline float *
device_buffer (size_t bytes)
{
  float *buffer;
  CHECK (cudaMalloc (&buffer, bytes));
  return buffer;
}

inline float *
pinned_buffer (size_t bytes)
{
  float *buffer;
  CHECK (cudaMallocHost (&buffer, bytes));
  return buffer;
}

inline void
compute_for (const char *name, Duration duration)
{
  Range range (name);
  for (auto end = Clock::now () + duration; Clock::now () < end;)
    continue;
}

// Returns the read end of a pipe that stays empty for `delay`, like a slow disk.
inline int
slow_file (Duration delay)
{
  int ends[2];
  CHECK (pipe (ends));
  std::thread ([delay, end = ends[1]] {
    name_thread ("storage");
    std::this_thread::sleep_for (delay);
    CHECK (write (end, "x", 1) != 1);
  }).detach ();
  return ends[0];
}
