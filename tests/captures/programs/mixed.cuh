// Many causes in one program, on two threads, planted through the less usual calls.
#pragma once

#include "kernels.cuh"

#include <poll.h>

inline void CUDART_CB
slow_callback (cudaStream_t, cudaError_t, void *)
{
  std::this_thread::sleep_for (45ms);
}

class Mixed
{
public:
  void
  run ()
  {
    name_thread ("control");
    warm_up_solver (first);
    CHECK (cudaMemset (device, 0, 4096));
    CHECK (cudaGetFuncBySymbol (&residual, reinterpret_cast<const void *> (solver::residual)));
    CHECK (cudaEventCreateWithFlags (&event, cudaEventDisableTiming));
    CHECK (cudaHostRegister (registered.data (), registered.size (), 0));

    play ({ &Mixed::driver_copy, &Mixed::pitched_copy, &Mixed::free_host, &Mixed::callback, &Mixed::default_memset,
            &Mixed::poll_file, &Mixed::saturate, &Mixed::compile });
    std::thread ([this] {
      name_thread ("worker");
      CHECK (cudaSetDevice (0));
      play ({ &Mixed::driver_event, &Mixed::unregister, &Mixed::driver_free, &Mixed::share_engine, &Mixed::parse,
              &Mixed::fill_queue, &Mixed::tiny_launches, &Mixed::pin });
    }).join ();
    play ({ &Mixed::both_at_once, &Mixed::contend });
  }

private:
  void
  play (std::initializer_list<void (Mixed::*) ()> stalls)
  {
    for (auto stall : stalls)
      {
        iterate (first);
        (this->*stall) ();
        CHECK (cudaDeviceSynchronize ());
      }
    iterate (first);
  }

  void
  driver_launch (cudaStream_t stream, Duration duration, int blocks = 8, int threads = 128)
  {
    long long ns = duration.count ();
    void *arguments[] = { &ns };
    CHECK (cuLaunchKernel (residual, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr));
  }

  void
  driver_copy ()
  {
    launch (solver::factorize, nullptr, 43ms);
    Planted planted ("sync-copy", "factorize");
    CHECK (cuMemcpyDtoH (pinned, CUdeviceptr (device), 4096));
  }

  void
  pitched_copy ()
  {
    launch (solver::factorize, first, 52ms);
    Planted planted ("pageable-copy", "factorize");
    CHECK (cudaMemcpy2DAsync (pageable.data (), 256, device, 512, 256, 16, cudaMemcpyDeviceToHost, first));
  }

  void
  free_host ()
  {
    launch (solver::factorize, second, 47ms);
    Planted planted ("implicit-sync", "factorize");
    CHECK (cudaFreeHost (spare_pinned));
  }

  void
  unregister ()
  {
    launch (solver::factorize, second, 39ms);
    Planted planted ("implicit-sync", "factorize");
    CHECK (cudaHostUnregister (registered.data ()));
  }

  void
  driver_free ()
  {
    launch (solver::factorize, second, 33ms);
    Planted planted ("implicit-sync", "factorize");
    CHECK (cuMemFree (CUdeviceptr (spare_device)));
  }

  void
  callback ()
  {
    Planted planted ("host-callback", "cudaStreamAddCallback");
    CHECK (cudaStreamAddCallback (first, slow_callback, nullptr, 0));
    driver_launch (first, 1ms);
    CHECK (cudaStreamSynchronize (first));
  }

  void
  default_memset ()
  {
    launch (solver::factorize, first_blocking, 56ms);
    Planted planted ("default-stream", "[Mm]emset");
    CHECK (cudaMemset (device, 0, 4096));
    driver_launch (second_blocking, 1ms);
    CHECK (cudaStreamSynchronize (second_blocking));
  }

  void
  wait_for_event (const char *also)
  {
    launch (solver::bystander, first_blocking, 25ms);
    launch (solver::factorize, second, 61ms);
    CHECK (cuEventRecord (event, second));
    Planted planted ("event-wait", "factorize", also);
    CHECK (cuStreamWaitEvent (first, event, 0));
    driver_launch (first, 1ms);
    CHECK (cuStreamSynchronize (first));
  }

  void driver_event () { wait_for_event (""); }

  void
  poll_file ()
  {
    pollfd file{ slow_file (49ms), POLLIN };
    Planted planted ("host-wait", "poll");
    CHECK (poll (&file, 1, -1) != 1);
  }

  void
  parse ()
  {
    Planted planted ("host-compute", "parse mesh");
    compute_for ("parse mesh", 41ms);
  }

  void
  saturate ()
  {
    int processors;
    CHECK (cudaDeviceGetAttribute (&processors, cudaDevAttrMultiProcessorCount, 0));
    launch (solver::factorize, second, 44ms, 2 * processors, 1024);
    compute_for ("assemble", 200us);
    Planted planted ("gpu-saturated", "factorize");
    driver_launch (first, 1ms);
    CHECK (cuStreamSynchronize (first));
  }

  void
  share_engine ()
  {
    CHECK (cuMemcpyHtoDAsync (CUdeviceptr (device), pinned, large, second));
    compute_for ("assemble", 200us);
    Planted planted ("copy-engine");
    CHECK (cuMemcpyHtoDAsync (CUdeviceptr (device) + large, pinned, MiB, first));
    CHECK (cuStreamSynchronize (first));
  }

  void
  compile ()
  {
    std::string ptx = ".version 8.0\n.target sm_70\n.address_size 64\n"
                      ".visible .entry generated(.param .u64 p) {\n.reg .f32 f;\n.reg .u64 a;\n"
                      "ld.param.u64 a, [p];\nld.global.f32 f, [a];\n";
    for (int i = 0; i < 1500; i++)
      ptx += "sin.approx.f32 f, f;\n";
    ptx += "st.global.f32 [a], f;\nret;\n}\n";

    CUmodule module;
    Planted planted ("module-load", "cuModuleLoadData");
    CHECK (cuModuleLoadData (&module, ptx.c_str ()));
  }

  void
  fill_queue ()
  {
    launch (solver::factorize, first, 70ms);
    Planted planted ("queue-full");
    for (int i = 0; i < 1100; i++)
      driver_launch (first, 10us);
  }

  void
  tiny_launches ()
  {
    Planted planted ("launch-bound");
    for (int i = 0; i < 2500; i++)
      driver_launch (first, 0us, 1, 32);
  }

  void
  pin ()
  {
    void *buffer;
    Planted planted ("allocation", "cuMemHostAlloc");
    CHECK (cuMemHostAlloc (&buffer, 256 * MiB, 0));
  }

  void
  both_at_once ()
  {
    std::thread reader ([this] {
      name_thread ("reader");
      launch (solver::advance, second_blocking, 58ms);
      Planted planted ("pageable-copy", "advance", "event-wait");
      CHECK (cuMemcpyDtoHAsync (pageable.data (), CUdeviceptr (device), 4096, second_blocking));
    });
    wait_for_event ("pageable-copy");
    reader.join ();
  }

  void
  contend ()
  {
    std::thread pinner ([] {
      name_thread ("pinner");
      pinned_buffer (512 * MiB);
    });
    launch (solver::advance, first, 10ms);
    CHECK (cudaStreamSynchronize (first));
    {
      Planted planted ("driver-lock", "^cuda(MallocHost|HostAlloc)", "allocation");
      device_buffer (8 * MiB);
      driver_launch (first, 1ms);
    }
    pinner.join ();
  }

  static constexpr size_t large = 1024 * MiB;
  cudaStream_t first = make_stream ("first"), second = make_stream ("second");
  cudaStream_t first_blocking = make_stream ("third", cudaStreamDefault);
  cudaStream_t second_blocking = make_stream ("fourth", cudaStreamDefault);
  float *device = device_buffer (large + MiB), *spare_device = device_buffer (8 * MiB);
  float *pinned = pinned_buffer (large), *spare_pinned = pinned_buffer (4 * MiB);
  std::vector<char> pageable = std::vector<char> (4096), registered = std::vector<char> (MiB);
  cudaFunction_t residual;
  cudaEvent_t event;
};
