#include "analysis/words/lull-phrases.h"

#include <glib/gi18n.h>

/* Translators: keep the fields in braces as they are. They stand for names, places and durations. */
static const LullPhrases phrases[LULL_N_CAUSES] = {
  [LULL_CAUSE_EXTERNAL_SEMAPHORE] = {
    .titles = { { N_ ("{where} waits for a semaphore that is signalled outside CUDA") } },
    .explanation = { { N_ ("{held} waited {time} behind {culprit}.") }, { N_ ("That call returns at once, but holds its stream until Vulkan, Direct3D, NvSciSync or another outside producer signals. Libraries can issue it without your knowing.") } },
    .evidence = { { N_ ("The call came just before the held work, and nothing else in the capture accounts for the wait. Profilers record neither its stream nor the signal.") } },
    .advice = N_ ("Find who signals the semaphore and why it is late: the delay lies outside CUDA. Work that does not need the producer’s result can go into another stream."),
    .wants = LULL_WANT_STACKS | LULL_WANT_CONTEXT_SWITCHES,
  },
  [LULL_CAUSE_EVENT_WAIT] = {
    .titles = { { N_ ("{where} waits for {blocker} on another stream") }, { N_ ("{where} waits for an event") } },
    .explanation = { { N_ ("{held} was launched and its stream was free, but {via} made it wait {time} for an event.") }, { N_ ("{held} was launched and its stream was free, but it waited {time}, most likely for an event."), LULL_PARTS (LULL_PART_VIA) }, { N_ ("That event was recorded behind {blocker} on {blocker-where}.") } },
    .evidence = { { N_ ("The held work started when {blocker} ended.") }, { N_ ("The stream was told to wait for an event, but the work behind that event is not in the capture."), LULL_PARTS (LULL_PART_BLOCKER) } },
    .advice = N_ ("If the held work does not need all of that result, record the event earlier or wait for it later. Otherwise give the stream independent work to do first, or speed up the work that it waits for."),
    .wants = LULL_WANT_EVENTS,
  },
  [LULL_CAUSE_DEFAULT_STREAM] = {
    .titles = { { N_ ("Streams take turns around work on the default stream") } },
    .explanation = { { N_ ("{held} on {where} waited {time} for {blocker} on {blocker-where}.") }, { N_ ("{culprit} put it on the legacy default stream.") }, { N_ ("Work on the legacy default stream waits for all earlier work in blocking streams, and their later work waits for it, so streams that could run side by side run one after another.") } },
    .evidence = { { N_ ("One of the two streams is the legacy default stream, and the held work started when the other’s work ended.") } },
    .advice = N_ ("Pass a stream of your own to every launch, copy and memset, using the Async calls. Or create the streams with cudaStreamNonBlocking, or compile with --default-stream per-thread."),
    .wants = LULL_WANT_STACKS,
  },
  [LULL_CAUSE_HOST_CALLBACK] = {
    .titles = { { N_ ("{where} waits for a host function") } },
    .explanation = { { N_ ("{held} waited {time} behind {culprit}.") }, { N_ ("A host function runs on a driver thread once the stream’s earlier work is done, and holds all later work until it returns.") } },
    .evidence = { { N_ ("The call came just before the held work, and nothing else in the capture accounts for the wait. The function itself is not recorded.") } },
    .advice = N_ ("Make the function only wake a worker thread, or replace it with an event that a thread of your own waits for. An NVTX range inside it will show what it does."),
    .wants = LULL_WANT_RANGES | LULL_WANT_STACKS,
  },
  [LULL_CAUSE_GPU_SATURATED] = {
    .titles = { { N_ ("{blocker} leaves no room on the GPU for other streams") } },
    .explanation = { { N_ ("{held} on {where} was ready, but waited {time} for free multiprocessors.") }, { N_ ("{blocker} on {blocker-where} occupied them.") } },
    .evidence = { { N_ ("The running kernels have enough blocks, threads, registers or shared memory to fill the GPU, and they ran until the held work started.") } },
    .advice = N_ ("If the held work is urgent, give its stream a higher priority and make the large kernel’s blocks shorter, or launch that kernel with fewer blocks. If only throughput matters, a full GPU is no fault."),
    .wants = LULL_WANT_METRICS,
  },
  [LULL_CAUSE_COPY_ENGINE] = {
    .titles = { { N_ ("A copy queues behind another stream’s copy") } },
    .explanation = { { N_ ("{held} on {where} was ready, but waited {time} for the copy engine.") }, { N_ ("{blocker} on {blocker-where} was using it. Copies in one direction run one at a time, whatever their streams.") } },
    .evidence = { { N_ ("Other copies that need the same engine filled the wait, and the held copy started when one of them ended.") } },
    .advice = N_ ("Split large copies into pieces of a few megabytes so that others can slip in between, or issue the urgent copy first."),
  },
  [LULL_CAUSE_FALSE_DEPENDENCY] = {
    .titles = { { N_ ("Unrelated streams share a hardware queue") } },
    .explanation = { { N_ ("{held} on {where} waited {time} although it depends on nothing that was running.") }, { N_ ("It was queued behind {via}, which had to wait for {blocker} on {blocker-where}.") }, { N_ ("Streams share a small number of hardware queues, and each queue hands out work in launch order.") } },
    .evidence = { { N_ ("The held work started together with the last work that the other stream had launched before it. The queues themselves are not recorded.") } },
    .advice = N_ ("Raise CUDA_DEVICE_MAX_CONNECTIONS (8 by default, 32 at most) or use fewer streams. Launching the streams’ work in turns, rather than stream by stream, also helps."),
    .wants = LULL_WANT_METRICS,
  },
  [LULL_CAUSE_OTHER_PROCESS] = {
    .titles = { { N_ ("Another process holds the GPU") } },
    .explanation = { { N_ ("{held} on {where} lost {time} while another process had the GPU.") }, { N_ ("That process ran {blocker} on {blocker-where}.") }, { N_ ("Processes take turns on a GPU, a few milliseconds at a time.") } },
    .evidence = { { N_ ("The GPU’s own records show it at work for another context: {evidence}.") }, { N_ ("The other process’s work ran during the wait.") } },
    .advice = N_ ("Give each process a GPU of its own, or merge them into one. MPS lets processes run side by side, and MIG splits a GPU among them."),
    .wants = LULL_WANT_CONTEXT_SWITCHES,
  },
  [LULL_CAUSE_SUBMIT_BATCHING] = {
    .titles = { { N_ ("Windows holds launched work until its batch is submitted") } },
    .explanation = { { N_ ("{held} on {where} was launched, but did not reach the GPU for {time}.") }, { N_ ("It started only after {evidence}.") }, { N_ ("Under WDDM the driver collects launches and submits them together.") } },
    .evidence = { { N_ ("The capture was made under WDDM, and nothing else accounts for the wait.") } },
    .advice = N_ ("Call cudaStreamQuery after the launches to submit them at once, turn on hardware-accelerated GPU scheduling, or use the TCC driver."),
    .wants = LULL_WANT_WDDM,
  },
  [LULL_CAUSE_COLLECTIVE_WAIT] = {
    .titles = { { N_ ("{where} waits in a collective for {blocker-where}") } },
    .explanation = { { N_ ("{held} on {where} spent {time} waiting for {blocker-where} to join.") }, { N_ ("That rank was delayed by {culprit}.") }, { N_ ("That rank was still running {via}."), LULL_PARTS (LULL_PART_CULPRIT) } },
    .evidence = { { N_ ("The two kernels have the same name and ended together, and the late one started this much later.") } },
    .advice = N_ ("Fix what delays the late rank, which the chain leads to, or balance the work between ranks. A faster network would not help with this part."),
  },
  [LULL_CAUSE_PAGE_FAULT] = {
    .titles = { { N_ ("Unified memory is paged on demand") } },
    .explanation = { { N_ ("{held} lost {time} to faults on managed memory, as pages moved between the host and the GPU.") }, { N_ ("Touching a page that lives on the other side stops the code until the page has been moved.") } },
    .evidence = { { N_ ("The capture records faults or migrations in this stretch, beginning with {evidence}.") } },
    .advice = N_ ("Move the data ahead of its use with cudaMemPrefetchAsync, and use cudaMemAdvise for data that both sides read. If pages move back and forth, keep the host away from them while the GPU works."),
    .wants = LULL_WANT_FAULTS,
  },
  [LULL_CAUSE_PAGEABLE_COPY] = {
    .titles = { { N_ ("{culprit} blocks because its host memory is pageable") } },
    .explanation = { { N_ ("{culprit} held {where} for {time}, although it is an Async call.") }, { N_ ("With pageable host memory it first waited for the stream’s earlier work, ending with {blocker}.") } },
    .evidence = { { N_ ("The call lasted as long as its copy took to get through the stream.") } },
    .advice = N_ ("Allocate the host buffer with cudaMallocHost, or register it with cudaHostRegister, and wait for an event where the data is needed. In PyTorch, use pin_memory=True and non_blocking=True."),
    .wants = LULL_WANT_STACKS,
  },
  [LULL_CAUSE_SYNC_COPY] = {
    .titles = { { N_ ("{culprit} blocks its thread") } },
    .explanation = { { N_ ("{culprit} held {where} for {time}.") }, { N_ ("A plain copy first waits for the stream’s earlier work, here ending with {blocker}.") } },
    .evidence = { { N_ ("The call is a blocking one, and lasted as long as its transfer took to get through the stream.") } },
    .advice = N_ ("Use the Async call with pinned memory and a stream of your own, and wait for an event only where the data is needed."),
    .wants = LULL_WANT_STACKS,
  },
  [LULL_CAUSE_IMPLICIT_SYNC] = {
    .titles = { { N_ ("{culprit} waits for the whole device") } },
    .explanation = { { N_ ("{culprit} held {where} for {time}, because it waits for all earlier work on the device, in every stream.") }, { N_ ("The last of that work was {blocker} on {blocker-where}.") } },
    .evidence = { { N_ ("The call returned only once that work had ended.") } },
    .advice = N_ ("Keep this call out of the loop: allocate once and reuse the memory, or use cudaMallocAsync and cudaFreeAsync. In PyTorch, avoid torch.cuda.empty_cache()."),
    .wants = LULL_WANT_STACKS,
  },
  [LULL_CAUSE_EXPLICIT_SYNC] = {
    .titles = { { N_ ("{culprit} keeps draining the GPU") } },
    .explanation = { { N_ ("The GPU sat idle for {time} because {where} waits in {culprit} and only then prepares more work.") }, { N_ ("The host never gets ahead, so everything it does between a wait and the next launch is time that the GPU loses.") } },
    .evidence = { { N_ ("The idle time follows these calls directly. The waiting inside them is not counted.") } },
    .advice = N_ ("Launch the next work before waiting for this work’s result, or wait only every few steps. Order streams with events rather than on the host. In PyTorch, look for .item(), .cpu() and printing of tensors. If CUDA_LAUNCH_BLOCKING is set, unset it."),
    .wants = LULL_WANT_STACKS,
  },
  [LULL_CAUSE_QUEUE_FULL] = {
    .titles = { { N_ ("{culprit} blocks on a full launch queue") } },
    .explanation = { { N_ ("{culprit} held {where} for {time}, until the GPU had made room in the stream’s queue.") }, { N_ ("The queue was backed up behind {blocker}.") } },
    .evidence = { { N_ ("Hundreds of launches were outstanding, and the call returned as work ended.") } },
    .advice = N_ ("This is harmless while the GPU stays busy. If the thread has other things to do, launch fewer and larger kernels, use a graph, or raise CUDA_SCALE_LAUNCH_QUEUES."),
  },
  [LULL_CAUSE_DRIVER_LOCK] = {
    .titles = { { N_ ("{held} waits for another thread’s {culprit}") }, { N_ ("{held} waits for a lock in the driver") } },
    .explanation = { { N_ ("{held} on {where} waited {time} for a lock inside the driver.") }, { N_ ("{culprit} on {culprit-where} held it.") } },
    .evidence = { { N_ ("The thread sat in {evidence} inside the call.") }, { N_ ("The other call began first and lasted through the wait. Which thread holds a lock is never recorded.") } },
    .advice = N_ ("Do slow driver work, such as allocating, pinning and loading code, before the threads that feed the GPU start. Failing that, make all GPU calls from one thread, or use a process for each GPU."),
    .wants = LULL_WANT_OS_CALLS | LULL_WANT_STACKS,
  },
  [LULL_CAUSE_ALLOCATION] = {
    .titles = { { N_ ("{culprit} is slow") } },
    .explanation = { { N_ ("{where} spent {time} in {culprit}.") }, { N_ ("Allocating, pinning and releasing memory go through the operating system, and take longer the more memory there is.") } },
    .evidence = { { N_ ("The time lies inside the call.") } },
    .advice = N_ ("Allocate once and reuse the memory, or use a pool such as cudaMallocAsync. Pin host buffers at start-up."),
    .wants = LULL_WANT_STACKS,
  },
  [LULL_CAUSE_CONTEXT_INIT] = {
    .titles = { { N_ ("Creating the GPU context") } },
    .explanation = { { N_ ("{culprit} took {time} because it was the first call to need the driver or a context, and set them up.") }, { N_ ("The call itself is not to blame: whichever came first would have paid.") } },
    .evidence = { { N_ ("It is a long call before the process had used this GPU.") } },
    .advice = N_ ("Create the context early, for example with cudaFree(0) on another thread while the program loads its data. On Linux, nvidia-persistenced keeps the driver ready between programs."),
  },
  [LULL_CAUSE_MODULE_LOAD] = {
    .titles = { { N_ ("{culprit} loads or compiles GPU code") } },
    .explanation = { { N_ ("{where} spent {time} in {culprit}, loading or compiling GPU code.") }, { N_ ("This was the first launch of {held}.") }, { N_ ("Loading also waited for {blocker}.") }, { N_ ("Code is loaded at its first use, and compiled from PTX if the program has no binary for this GPU.") } },
    .evidence = { { N_ ("The profiler recorded {evidence} inside the call.") }, { N_ ("The call loads code, or is a kernel’s first launch or a library’s first call."), LULL_PARTS (LULL_PART_EVIDENCE) } },
    .advice = N_ ("Warm up before the part that matters, or set CUDA_MODULE_LOADING=EAGER. If it takes more than a few milliseconds, build for this GPU’s architecture and make sure that the compute cache is writable and large enough."),
    .wants = LULL_WANT_STACKS,
  },
  [LULL_CAUSE_LAUNCH_BOUND] = {
    .titles = { { N_ ("The GPU finishes work faster than the host launches it") } },
    .explanation = { { N_ ("The GPU sat idle for {time} in small gaps, waiting for {where} to launch the next piece of work.") }, { N_ ("Work such as {held} takes less time than its launch and the host code around it.") } },
    .evidence = { { N_ ("Each piece of work started right after its own launch, on an idle GPU.") } },
    .advice = N_ ("Capture the sequence in a CUDA graph, fuse kernels, or give each launch more to do. In PyTorch, try torch.compile or a larger batch. The profiler itself adds some microseconds to every launch."),
    .wants = LULL_WANT_RANGES,
  },
  [LULL_CAUSE_HOST_WAIT] = {
    .titles = { { N_ ("The GPU starves while its thread waits in {culprit}") } },
    .explanation = { { N_ ("The GPU sat idle for {time} while {where}, which feeds it, waited in {culprit}.") }, { N_ ("{held} was launched only afterwards.") } },
    .evidence = { { N_ ("The thread was not running, and nothing was queued for the GPU.") } },
    .advice = N_ ("Do the waiting on another thread and prepare the next input while the GPU works on this one. For a lock or a queue, look at what its other side was doing."),
    .wants = LULL_WANT_STACKS,
  },
  [LULL_CAUSE_HOST_COMPUTE] = {
    .titles = { { N_ ("The GPU starves while its thread is in {culprit}") }, { N_ ("The GPU starves while its thread does something else") } },
    .explanation = { { N_ ("The GPU sat idle for {time} while {where}, which feeds it, was in {culprit}.") }, { N_ ("The GPU sat idle for {time} while {where}, which feeds it, made no GPU call."), LULL_PARTS (LULL_PART_CULPRIT) }, { N_ ("Most CPU samples landed in {evidence}.") }, { N_ ("{held} was launched only afterwards.") } },
    .evidence = { { N_ ("Nothing was queued for the GPU, and no record shows the thread waiting.") } },
    .advice = N_ ("Overlap this host work with the GPU’s by doing it one step ahead or on other threads, or move it to the GPU. Ranges or CPU samples will narrow down what it is."),
    .wants = LULL_WANT_RANGES | LULL_WANT_SAMPLES | LULL_WANT_SCHEDULING | LULL_WANT_OS_CALLS,
  },
  [LULL_CAUSE_GPU_FAULT] = {
    .titles = { { N_ ("The GPU stalls while the driver reports a fault") } },
    .explanation = { { N_ ("{held} on {where} lost {time}. None of the program’s own GPU work explains that.") } },
    .evidence = { { N_ ("The log line falls within the wait or just after it.") } },
    .advice = N_ ("Find the workload that the GPU could not switch away from or that faulted; it may belong to another process or to graphics. If there is none, update the driver and report the log line."),
    .wants = LULL_WANT_CONTEXT_SWITCHES,
  },
  [LULL_CAUSE_PROFILER_OVERHEAD] = {
    .titles = { { N_ ("The profiler’s own work") } },
    .explanation = { { N_ ("The profiler spent {time} on {culprit}.") }, { N_ ("The program does not lose this time when it runs without the profiler.") } },
    .evidence = { { N_ ("The profiler recorded this as its own.") } },
    .advice = N_ ("There is nothing to fix in the program. To keep it out of the picture, record only the part that matters."),
    .wants = LULL_WANT_LESS_PROFILING,
  },
  [LULL_CAUSE_MISSING_RECORDS] = {
    .titles = { { N_ ("GPU records are missing") } },
    .explanation = { { N_ ("For {time}, {where} launched work of which the capture has no record, beginning with {culprit}.") }, { N_ ("The GPU was most likely busy, so this is not counted as idle time.") } },
    .evidence = { { N_ ("The launches succeeded, and no GPU record carries their ids.") } },
    .advice = N_ ("Record again. Let the program exit normally or stop the profiler first, so that its buffers are written, and record a shorter stretch or enlarge the buffers. Tools that collect hardware counters do not record kernels."),
    .wants = LULL_WANT_ALL_RECORDS,
  },
  [LULL_CAUSE_UNEXPLAINED] = {
    .titles = { { N_ ("{where} waits for a reason that the capture does not show") } },
    .explanation = { { N_ ("{held} lost {time}.") }, { N_ ("None of the program’s own GPU work explains the wait, and nothing else in the capture does.") } },
    .evidence = { { N_ ("Lull found no dependency, lock or competing work that ended with the wait.") } },
    .advice = N_ ("Record again with more evidence. The usual causes that a plain capture misses are another process or the desktop using the GPU, and faults that only the kernel log shows."),
    .wants = LULL_WANT_CONTEXT_SWITCHES | LULL_WANT_METRICS | LULL_WANT_OS_CALLS | LULL_WANT_EVENTS | LULL_WANT_LOG,
  },
  [LULL_CAUSE_PACING] = {
    .titles = { { N_ ("Waiting for the next beat") } },
    .explanation = { { N_ ("{where} waits {time} to hold a steady period. This is pacing, not a stall.") } },
    .evidence = { { N_ ("These waits end at even intervals.") } },
    .advice = N_ ("Nothing needs to change."),
  },
  [LULL_CAUSE_LATENCY] = {
    .titles = { { N_ ("The usual latency") } },
    .explanation = { { N_ ("It takes some microseconds from a launch, or from the end of earlier work, until work starts: here {time}.") } },
    .evidence = { { N_ ("The gap is too short to have another cause.") } },
    .advice = N_ ("Nothing needs to change."),
  },
  [LULL_CAUSE_AWAITED_WORK] = {
    .titles = { { N_ ("Waiting for GPU work to finish") } },
    .explanation = { { N_ ("{culprit} took {time}, as it was asked to wait.") }, { N_ ("It waited for {blocker} on {blocker-where}.") } },
    .evidence = { { N_ ("A synchronizing call is no stall while the work that it waits for runs.") } },
    .advice = N_ ("Nothing needs to change."),
  },
  [LULL_CAUSE_NO_WORK] = {
    .titles = { { N_ ("Nothing was launched") } },
    .explanation = { { N_ ("There was no work for {where} for {time}.") }, { N_ ("The next, {held}, was launched only then.") } },
    .evidence = { { N_ ("No launched work was waiting.") } },
    .advice = N_ ("Nothing needs to change."),
  },
};

const LullPhrases *
lull_get_phrases (LullCause cause)
{
  return &phrases[cause];
}
