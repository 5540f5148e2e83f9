/* What a capture lacks, and how the tool that made it would record that. */

#include <glib/gi18n.h>
#include <string.h>

#include "analysis/lull-analysis.h"
#include "analysis/words/lull-phrases.h"
#include "model/capture/lull-hardware.h"

typedef struct
{
  const char *tool;
  LullWants want;
  const char *flag;
  guint since; /* versions as year × 100 + release */
  guint until;
  const char *note; /* what else the user must do */
} Recipe;

/* A flag that starts with a comma is an item for the tool's list option, such as --trace, which may be given only
 * once. */
static const Recipe recipes[] = {
  { LULL_TOOL_NSYS, LULL_WANT_OS_CALLS, ",osrt" },
  { LULL_TOOL_NSYS, LULL_WANT_WDDM, ",wddm" },
  { LULL_TOOL_NSYS, LULL_WANT_INTERPRETER_LOCK, ",python-gil", .since = 202401 },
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
  { LULL_TOOL_NSYS, LULL_WANT_LESS_PROFILING, "--capture-range=cudaProfilerApi",
    .note = N_ ("call cudaProfilerStart() and cudaProfilerStop() around the part to record") },
  { LULL_TOOL_NVPROF, LULL_WANT_FAULTS, "--unified-memory-profiling per-process-device" },
  { LULL_TOOL_NVPROF, LULL_WANT_ALL_RECORDS, "--device-buffer-size 64" },
  { LULL_TOOL_NVPROF, LULL_WANT_LESS_PROFILING, "--profile-from-start off",
    .note = N_ ("call cudaProfilerStart() and cudaProfilerStop() around the part to record") },
  { LULL_TOOL_TORCH, LULL_WANT_RANGES, "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]" },
  { LULL_TOOL_TORCH, LULL_WANT_STACKS | LULL_WANT_SAMPLES | LULL_WANT_COLLECTIONS, "with_stack=True" },
  { LULL_TOOL_TORCH, LULL_WANT_EVENTS, ", enable_cuda_sync_events=True" },
  { LULL_TOOL_TORCH, LULL_WANT_COLLECTIONS, ", record_python_gc_info=True" },
  { LULL_TOOL_TORCH, LULL_WANT_ALL_RECORDS | LULL_WANT_LESS_PROFILING,
    "schedule=torch.profiler.schedule(wait=1, warmup=1, active=3)", .note = N_ ("call its step() after each step") },
  { LULL_TOOL_ROCM, LULL_WANT_ALL_RECORDS, "--hip-trace" },
  { LULL_TOOL_ROCM, LULL_WANT_RANGES, "--marker-trace" },
};

typedef struct
{
  const char *tool;
  const char *opening;
  const char *separator;
  const char *closing;
  const char *list_opening;
  const char *list_closing;
} Command;

/* Every version of rocprofv3 writes JSON, and it records only the kinds that it is asked for. */
static const Command commands[] = {
  { LULL_TOOL_NSYS, "nsys profile ", " ", " ./program", "--trace=cuda,nvtx", "" },
  { LULL_TOOL_NVPROF, "nvprof ", " ", " -o capture.%p.nvvp ./program" },
  { LULL_TOOL_TORCH, "torch.profiler.profile(", ", ", ")", "experimental_config=torch.profiler._ExperimentalConfig(",
    ")" },
  { LULL_TOOL_ROCM, "rocprofv3 --runtime-trace --output-format json ", " ", " -- ./program" },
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

/* Exports of Nsight Systems state its version only since 2021, so a capture without a version is taken to be old. */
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
  gboolean is_windows = os != NULL && g_str_has_prefix (os, "Windows");
  guint version = get_version (source);

  /* Under WSL the driver is that of Windows, but the profiler is that of Linux. */
  if (is_windows ? recipe->want == LULL_WANT_OS_CALLS || recipe->want == LULL_WANT_STACKS
                 : recipe->want == LULL_WANT_WDDM)
    return FALSE;
  return (recipe->want & wants) && version >= recipe->since && (recipe->until == 0 || version < recipe->until)
         && (flags == NULL || strstr (flags, recipe->flag) == NULL || g_str_equal (recipe->flag, "with_stack=True"));
}

static void
add_flag (GString *flags, const Command *command, const char *flag)
{
  g_string_append_printf (flags, "%s%s", flags->len > 0 ? command->separator : "", flag);
}

static void
add_command (GPtrArray *lines, const Command *command, const LullSource *source, LullWants wants)
{
  g_autoptr (GString) flags = g_string_new (NULL);
  g_autoptr (GString) list = g_string_new (NULL);
  const char *note = NULL;

  for (const Recipe *recipe = recipes; recipe < recipes + G_N_ELEMENTS (recipes); recipe++)
    if (g_str_equal (recipe->tool, command->tool) && applies (recipe, source, wants))
      {
        note = recipe->note != NULL ? _ (recipe->note) : note;
        if (recipe->flag[0] == ',')
          g_string_append (list, recipe->flag);
        else
          add_flag (flags, command, recipe->flag);
      }
  if (list->len > 0)
    {
      g_string_erase (list, 0, g_str_has_suffix (command->list_opening, "(") ? strlen (", ") : 0);
      add_flag (flags, command,
                g_string_append (g_string_prepend (list, command->list_opening), command->list_closing)->str);
    }
  if (flags->len > 0)
    g_ptr_array_add (
        lines, g_strconcat (command->opening, flags->str, command->closing, note != NULL ? "  # " : NULL, note, NULL));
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
  if (lull_capture_has_role (capture, LULL_ROLE_COLLECT_GARBAGE))
    recorded |= LULL_WANT_COLLECTIONS;
  wants &= ~recorded;

  for (const Command *command = commands; command < commands + G_N_ELEMENTS (commands); command++)
    if (g_strcmp0 (tool, command->tool) == 0)
      add_command (lines, command, source, wants);
  if (lines->len == 0 && (wants & LULL_WANT_CONTEXT_SWITCHES) && g_strcmp0 (tool, LULL_TOOL_NSYS) != 0
      && !lull_capture_is_of_amd (capture))
    g_ptr_array_add (lines, g_strdup ("nsys profile --trace=cuda,nvtx,osrt --gpuctxsw=true ./program"));
  /* nvprof records nothing of what threads do between their calls. */
  else if (lines->len == 0 && (wants & LULL_WANT_SAMPLES) && g_strcmp0 (tool, LULL_TOOL_NVPROF) == 0)
    g_ptr_array_add (lines, g_strdup ("nsys profile --trace=cuda,nvtx,osrt ./program"));
  if (wants & LULL_WANT_LOG)
    g_ptr_array_add (lines, g_strdup ("journalctl -k -o short-iso-precise > kernel.log"));
  g_ptr_array_add (lines, NULL);
  return (GStrv) g_ptr_array_free (lines, FALSE);
}

GStrv
lull_list_recapture_for (const LullAnalysis *self, guint n_findings)
{
  const LullCapture *capture = self->capture;
  LullWants wants = capture->n_gpus == 0 ? LULL_WANT_ALL_RECORDS : 0;

  for (guint i = 0; i < MIN (n_findings, self->n_findings) && self->findings[i].phase == LULL_PHASE_STEADY; i++)
    {
      g_autoptr (LullWords) words = lull_finding_describe (&self->findings[i], 0, capture, NULL);

      wants |= words->wants;
    }
  return lull_list_recapture (capture, capture->sources, wants);
}
