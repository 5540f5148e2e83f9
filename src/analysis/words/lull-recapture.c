/* What a capture lacks, and how the tool that made it would record that. */

#include <glib/gi18n.h>
#include <string.h>

#include "analysis/lull-analysis.h"
#include "analysis/words/lull-phrases.h"

typedef struct
{
  const char *tool;
  LullWants want;
  const char *flag;
  guint since; /* versions as year × 100 + release */
  guint until;
} Recipe;

static const Recipe recipes[] = {
  { LULL_TOOL_NSYS, LULL_WANT_OS_CALLS, "--trace=cuda,nvtx,osrt" },
  { LULL_TOOL_NSYS, LULL_WANT_WDDM, "--trace=cuda,nvtx,wddm" },
  { LULL_TOOL_NSYS, LULL_WANT_STACKS, "--cudabacktrace=all:0", .since = 202002 },
  { LULL_TOOL_NSYS, LULL_WANT_SAMPLES | LULL_WANT_STACKS, "--sample=process-tree", .since = 202203 },
  { LULL_TOOL_NSYS, LULL_WANT_SAMPLES | LULL_WANT_STACKS, "--sample=cpu", .until = 202203 },
  { LULL_TOOL_NSYS, LULL_WANT_SCHEDULING, "--cpuctxsw=process-tree", .since = 202101 },
  { LULL_TOOL_NSYS, LULL_WANT_CONTEXT_SWITCHES, "--gpuctxsw=true" },
  { LULL_TOOL_NSYS, LULL_WANT_METRICS, "--gpu-metrics-devices=all", .since = 202405 },
  { LULL_TOOL_NSYS, LULL_WANT_METRICS, "--gpu-metrics-device=all", .since = 202102, .until = 202405 },
  { LULL_TOOL_NSYS, LULL_WANT_EVENTS, "--cuda-event-trace=true", .since = 202501 },
  { LULL_TOOL_NSYS, LULL_WANT_FAULTS, "--cuda-um-gpu-page-faults=true --cuda-um-cpu-page-faults=true",
    .since = 202104 },
  { LULL_TOOL_NSYS, LULL_WANT_ALL_RECORDS, "--cuda-flush-interval=1000", .since = 202002 },
  { LULL_TOOL_NSYS, LULL_WANT_LESS_PROFILING, "--capture-range=cudaProfilerApi" },
  { LULL_TOOL_NVPROF, LULL_WANT_OS_CALLS, "--cpu-thread-tracing on" },
  { LULL_TOOL_NVPROF, LULL_WANT_SAMPLES, "--cpu-profiling on" },
  { LULL_TOOL_NVPROF, LULL_WANT_CONTEXT_SWITCHES, "--profile-all-processes" },
  { LULL_TOOL_NVPROF, LULL_WANT_FAULTS, "--unified-memory-profiling per-process-device" },
  { LULL_TOOL_NVPROF, LULL_WANT_ALL_RECORDS, "--device-buffer-size 64" },
  { LULL_TOOL_NVPROF, LULL_WANT_LESS_PROFILING, "--profile-from-start off" },
  { LULL_TOOL_TORCH, LULL_WANT_RANGES, "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]" },
  { LULL_TOOL_TORCH, LULL_WANT_STACKS | LULL_WANT_SAMPLES, "with_stack=True" },
  { LULL_TOOL_TORCH, LULL_WANT_EVENTS,
    "experimental_config=torch.profiler._ExperimentalConfig(enable_cuda_sync_events=True)" },
  { LULL_TOOL_TORCH, LULL_WANT_ALL_RECORDS | LULL_WANT_LESS_PROFILING,
    "schedule=torch.profiler.schedule(wait=1, warmup=1, active=3)" },
  { LULL_TOOL_ROCM, LULL_WANT_EVENTS | LULL_WANT_ALL_RECORDS, "--hip-trace --kernel-trace --memory-copy-trace" },
  { LULL_TOOL_ROCM, LULL_WANT_RANGES, "--marker-trace" },
};

static const struct
{
  const char *tool;
  const char *opening;
  const char *separator;
  const char *closing;
} commands[] = {
  { LULL_TOOL_NSYS, "nsys profile ", " ", " ./program" },
  { LULL_TOOL_NVPROF, "nvprof ", " ", " -o capture.%p.nvvp ./program" },
  { LULL_TOOL_TORCH, "torch.profiler.profile(", ", ", ")" },
  { LULL_TOOL_ROCM, "rocprofv3 ", " ", " -- ./program" },
};

static const struct
{
  LullWants want;
  LullTrackKind track;
  const char *label;
} evidence[] = {
  { LULL_WANT_RANGES, LULL_TRACK_RANGES, N_ ("ranges") },
  { LULL_WANT_OS_CALLS, LULL_TRACK_OS, N_ ("OS calls") },
  { LULL_WANT_SCHEDULING, LULL_TRACK_THREAD_STATE, N_ ("CPU scheduling") },
  { LULL_WANT_SAMPLES, LULL_TRACK_SAMPLES, N_ ("CPU samples") },
  { LULL_WANT_EVENTS, LULL_TRACK_SYNCS, N_ ("synchronization records") },
  { LULL_WANT_CONTEXT_SWITCHES, LULL_TRACK_CONTEXTS, N_ ("GPU context switches") },
  { LULL_WANT_METRICS, LULL_TRACK_COUNTER, N_ ("GPU metrics") },
  { LULL_WANT_FAULTS, LULL_TRACK_MIGRATIONS, N_ ("unified-memory faults") },
  { LULL_WANT_LOG, LULL_TRACK_LOG, N_ ("the kernel log") },
};

static LullWants
list_recorded (const LullCapture *capture)
{
  LullWants recorded = 0;

  for (const LullTrack *track = capture->tracks; track < capture->tracks + capture->n_tracks; track++)
    {
      for (guint i = 0; i < G_N_ELEMENTS (evidence); i++)
        if (track->kind == evidence[i].track
            && (track->kind != LULL_TRACK_COUNTER || (track->gpu != NULL && !g_str_equal (track->unit, "B"))))
          recorded |= evidence[i].want;
      if (track->kind == LULL_TRACK_FRAMES)
        recorded |= LULL_WANT_STACKS | LULL_WANT_SAMPLES;
    }
  return capture->counts[LULL_EVENT_FAULT] > 0 ? recorded : recorded & ~(LullWants) LULL_WANT_FAULTS;
}

GStrv
lull_list_unrecorded (const LullCapture *capture)
{
  GPtrArray *labels = g_ptr_array_new ();
  LullWants recorded = list_recorded (capture);

  for (guint i = 0; i < G_N_ELEMENTS (evidence); i++)
    if (!(recorded & evidence[i].want))
      g_ptr_array_add (labels, g_strdup (_ (evidence[i].label)));
  g_ptr_array_add (labels, NULL);
  return (GStrv) g_ptr_array_free (labels, FALSE);
}

/* Exports name their recorder only since 2021, so an unknown version is an old one. */
static guint
get_version (const LullSource *source)
{
  const char *text = lull_source_get_fact (source, LULL_FACT_TOOL_VERSION);
  char *end;
  guint64 year = g_ascii_strtoull (text != NULL ? text : "2021.2", &end, 10);

  return (guint) (MIN (year, 9999) * 100 + (*end == '.' ? MIN (g_ascii_strtoull (end + 1, NULL, 10), 99) : 0));
}

static gboolean
applies (const Recipe *recipe, const LullSource *source, LullWants wants)
{
  const char *flags = lull_source_get_fact (source, LULL_FACT_TOOL_FLAGS);
  const char *os = lull_source_get_fact (source, LULL_FACT_OS);
  guint version = get_version (source);

  if (recipe->want == LULL_WANT_OS_CALLS && os != NULL && g_str_has_prefix (os, "Windows"))
    return FALSE;
  return (recipe->want & wants) && version >= recipe->since && (recipe->until == 0 || version < recipe->until)
         && (flags == NULL || strstr (flags, recipe->flag) == NULL);
}

static void
add_command (GPtrArray *lines, const char *tool, const LullSource *source, LullWants wants)
{
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (GString) flags = g_string_new (NULL);

      for (const Recipe *recipe = recipes;
           g_strcmp0 (tool, commands[i].tool) == 0 && recipe < recipes + G_N_ELEMENTS (recipes); recipe++)
        if (g_str_equal (recipe->tool, tool) && applies (recipe, source, wants))
          g_string_append_printf (flags, "%s%s", flags->len > 0 ? commands[i].separator : "", recipe->flag);
      if (flags->len > 0)
        g_ptr_array_add (lines, g_strconcat (commands[i].opening, flags->str, commands[i].closing, NULL));
    }
}

GStrv
lull_list_recapture (const LullCapture *capture, const LullSource *source, LullWants wants)
{
  GPtrArray *lines = g_ptr_array_new ();
  const char *tool = lull_source_get_fact (source, LULL_FACT_TOOL);
  LullWants recorded = list_recorded (capture);

  /* Nsight Systems always records the waits; only its flags tell whether it recorded the events too. */
  if (g_strcmp0 (tool, LULL_TOOL_NSYS) == 0)
    recorded &= ~(LullWants) LULL_WANT_EVENTS;
  wants &= ~recorded;

  add_command (lines, tool, source, wants);
  if ((wants & LULL_WANT_CONTEXT_SWITCHES) && g_strcmp0 (tool, LULL_TOOL_NSYS) != 0
      && g_strcmp0 (tool, LULL_TOOL_ROCM) != 0)
    g_ptr_array_add (lines, g_strdup ("nsys profile --trace=cuda,nvtx,osrt --gpuctxsw=true ./program"));
  if (wants & LULL_WANT_LOG)
    g_ptr_array_add (lines, g_strdup ("journalctl -k -o short-iso-precise > kernel.log"));
  g_ptr_array_add (lines, NULL);
  return (GStrv) g_ptr_array_free (lines, FALSE);
}
