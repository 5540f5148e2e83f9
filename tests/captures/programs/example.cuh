// The bundled example: camera, detector, tracker and encoder, with five kinds of stall.
#pragma once

#include "camera.cuh"
#include "kernels.cuh"

#include <map>
#include <optional>
#include <semaphore.h>

class VisionPipeline
{
public:
  VisionPipeline ()
  {
    using namespace vision;
    name_thread ("pipeline");
    sem_init (&buffer_free, 0, 1);
    sem_init (&frame_done, 0, 0);
    camera.share_with_cuda ();
    warm_up ({ debayer<unsigned short>, resize_and_normalize, conv2d_winograd<__half, 64>, conv2d_winograd<__half, 128>,
               bias_silu<__half>, decode_boxes, match_features, rebuild_background_model, clear_histogram, draw_overlay,
               rgb_to_nv12 },
             detector);
  }

  void
  run ()
  {
    std::thread camera_thread ([this] { run_camera (); });
    std::thread encoder_thread ([this] { run_encoder (); });
    for (int frame = 1; frame <= frames; frame++)
      process (frame);
    camera_thread.join ();
    encoder_thread.join ();
    CHECK (cudaDeviceSynchronize ());
  }

private:
  void
  run_camera ()
  {
    name_thread ("camera");
    camera.signal (1);
    sem_wait (&buffer_free);
    for (int frame = 2; frame <= frames; frame++)
      {
        sem_wait (&buffer_free);
        Range range ("expose");
        std::this_thread::sleep_for (late_frames.count (frame) ? late_frames.at (frame) : 4ms);
        camera.signal (frame);
      }
  }

  void
  run_encoder ()
  {
    name_thread ("encoder");
    for (int frame = 1; frame <= frames; frame++)
      {
        sem_wait (&frame_done);
        Range range ("encode");
        launch (vision::draw_overlay, encoder, 900us);
        launch (vision::rgb_to_nv12, encoder, 600us);
        CHECK (cudaMemcpyAsync (video, image, 24 * MiB, cudaMemcpyDeviceToHost, encoder));
        CHECK (cudaStreamSynchronize (encoder));
        compute_for ("write packet", 1500us);
      }
  }

  void
  process (int frame)
  {
    Range range ("frame " + std::to_string (frame));
    std::optional<Planted> held;

    if (frame == 39)
      reload_calibration ();
    sem_post (&buffer_free);
    if (late_frames.count (frame))
      held.emplace ("external-semaphore", "cudaWaitExternalSemaphoresAsync");
    preprocess (frame);
    track (frame, held);
    detect (frame);
    CHECK (cudaStreamSynchronize (detector));
    held.reset ();
    sem_post (&frame_done);
  }

  void
  preprocess (int frame)
  {
    Range range ("preprocess");
    camera.wait (detector, frame);
    launch (vision::debayer<unsigned short>, detector, 850us);
    launch (vision::resize_and_normalize, detector, 550us);
  }

  void
  track (int frame, std::optional<Planted> &held)
  {
    Range range ("track");
    launch (vision::match_features, tracker, 3ms + (frame % 5) * 300us);
    if (frame == 8 || frame == 46)
      read_back_background ();
    else if (frame == 24)
      resize_scratch ();
    else if (frame == 18 || frame == 60)
      {
        launch (vision::rebuild_background_model, tracker, 27ms);
        held.emplace ("default-stream", "clear_histogram");
        launch (vision::clear_histogram, nullptr, 40us);
      }
  }

  void
  detect (int frame)
  {
    Range range ("detect");
    for (int layer = 0; layer < 6; layer++)
      {
        Kernel convolve = layer < 3 ? vision::conv2d_winograd<__half, 128> : vision::conv2d_winograd<__half, 64>;
        launch (convolve, detector, 1900us - layer * 220us + (frame * 7 + layer) % 9 * 10us, 96);
        launch (vision::bias_silu<__half>, detector, 220us - layer * 20us);
      }
    launch (vision::decode_boxes, detector, 500us);
    CHECK (cudaMemcpyAsync (boxes, image, 16384, cudaMemcpyDeviceToHost, detector));
  }

  void
  read_back_background ()
  {
    Range range ("update background");
    launch (vision::rebuild_background_model, tracker, 42ms);
    Planted planted ("pageable-copy", "rebuild_background_model");
    CHECK (cudaMemcpyAsync (summary.data (), image, 2048, cudaMemcpyDeviceToHost, tracker));
  }

  void
  resize_scratch ()
  {
    Range range ("resize scratch");
    launch (vision::rebuild_background_model, tracker, 36ms);
    // Lets the encoder's launches through: they would wait for the lock that cudaFree holds.
    compute_for ("plan layout", 600us);
    Planted planted ("implicit-sync", "rebuild_background_model");
    CHECK (cudaFree (scratch));
  }

  void
  reload_calibration ()
  {
    Range range ("reload calibration");
    int file = slow_file (58ms);
    char byte;
    Planted planted ("host-wait", "^read$");
    CHECK (read (file, &byte, 1) != 1);
  }

  static constexpr int frames = 66;
  const std::map<int, Duration> late_frames{ { 13, 84ms }, { 31, 128ms }, { 53, 71ms } };
  CameraSemaphore camera;
  cudaStream_t detector = make_stream ("detector", cudaStreamDefault);
  cudaStream_t tracker = make_stream ("tracker", cudaStreamDefault);
  cudaStream_t encoder = make_stream ("encoder");
  float *image = device_buffer (24 * MiB);
  float *scratch = device_buffer (8 * MiB);
  float *video = pinned_buffer (24 * MiB);
  float *boxes = pinned_buffer (16384);
  std::vector<char> summary = std::vector<char> (2048);
  sem_t buffer_free, frame_done;
};
