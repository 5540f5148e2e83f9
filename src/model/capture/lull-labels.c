#include "model/capture/lull-labels.h"

#include <glib/gi18n.h>
#include <string.h>

gint64
lull_track_get_rank (const LullTrack *track)
{
  const char *stated;

  if (track->process != NULL && track->process->origin.rank != LULL_NO_ID)
    return track->process->origin.rank;
  stated = lull_source_get_fact (track->source, LULL_FACT_RANK);
  return stated != NULL ? (gint64) MIN (g_ascii_strtoull (stated, NULL, 10), G_MAXINT32) : LULL_NO_ID;
}

/* Takes @label, and leads it with the rank or file where the capture has several. */
static char *
qualify (LullOrigin origin, char *label, LullNamer *namer)
{
  g_autofree char *own = label;

  if (origin.rank != LULL_NO_ID)
    return g_strdup_printf (_ ("Rank %d · %s"), (int) origin.rank, own);
  if (origin.file != NULL)
    return g_strdup_printf ("%s · %s", lull_namer_apply_user (namer, origin.file), own);
  return g_steal_pointer (&own);
}

/* "Thread 7" from @unnamed, or "decoder (7)". */
static char *
name_with_number (const LullCapture *capture, LullNameId name, const char *unnamed, gint64 number, LullNamer *namer)
{
  const char *text = name != LULL_NO_NAME ? lull_namer_get (namer, capture, name) : unnamed;

  /* Importers give negative numbers to threads and processes that have only a name. */
  if (number < 0)
    return g_strdup (text);
  return name != LULL_NO_NAME ? g_strdup_printf ("%s (%" G_GINT64_FORMAT ")", text, number)
                              : g_strdup_printf ("%s %" G_GINT64_FORMAT, text, number);
}

char *
lull_gpu_dup_label (const LullCapture *capture, const LullGpu *gpu, LullNamer *namer)
{
  return qualify (gpu->origin, name_with_number (capture, LULL_NO_NAME, _ ("GPU"), gpu->number, namer), namer);
}

char *
lull_process_dup_label (const LullCapture *capture, const LullProcess *process, LullNamer *namer)
{
  return qualify (process->origin, name_with_number (capture, process->name, _ ("Process"), process->pid, namer),
                  namer);
}

char *
lull_thread_dup_label (const LullCapture *capture, const LullThread *thread, LullNamer *namer)
{
  gboolean is_main = thread->name == LULL_NO_NAME && thread->tid == thread->process->pid;

  return name_with_number (capture, is_main ? thread->process->name : thread->name, _ ("Thread"), thread->tid, namer);
}

static gboolean
has_foreign_neighbour (const LullCapture *capture, const LullTrack *track)
{
  for (const LullTrack *other = track->gpu->busy;
       other != NULL && other < capture->tracks + capture->n_tracks && other->gpu == track->gpu; other++)
    if (other->kind == LULL_TRACK_STREAM && other->process != track->process)
      return TRUE;
  return FALSE;
}

static char *
label_stream (const LullCapture *capture, const LullTrack *track, LullNamer *namer)
{
  const char *kind = track->stream_kind == LULL_STREAM_LEGACY ? _ ("Default stream") : _ ("Stream");
  g_autofree char *label = name_with_number (capture, LULL_NO_NAME, kind, track->stream, namer);
  GString *text = g_string_new (label);

  if (track->kind == LULL_TRACK_STREAM && track->title != LULL_NO_NAME)
    g_string_append_printf (text, " (%s)", lull_namer_get (namer, capture, track->title));
  /* Stream numbers repeat between processes. */
  if (capture->n_processes > 1 && track->gpu != NULL && track->process != NULL
      && has_foreign_neighbour (capture, track))
    g_string_append_printf (text, " · pid %" G_GINT64_FORMAT, track->process->pid);
  return g_string_free (text, FALSE);
}

char *
lull_track_dup_label (const LullCapture *capture, const LullTrack *track, LullNamer *namer)
{
  static const char *const labels[LULL_N_TRACK_KINDS] = {
    [LULL_TRACK_BUSY] = N_ ("All work"),
    [LULL_TRACK_CONTEXTS] = N_ ("Context switches"),
    [LULL_TRACK_MIGRATIONS] = N_ ("Unified memory"),
    [LULL_TRACK_THREAD_STATE] = N_ ("Off CPU"),
    [LULL_TRACK_RANGES] = N_ ("Ranges"),
    [LULL_TRACK_FRAMES] = N_ ("Python"),
    [LULL_TRACK_LIBRARY] = N_ ("Libraries"),
    [LULL_TRACK_CALLS] = N_ ("API calls"),
    [LULL_TRACK_OS] = N_ ("OS calls"),
    [LULL_TRACK_OVERHEAD] = N_ ("Overhead"),
    [LULL_TRACK_SAMPLES] = N_ ("CPU samples"),
    [LULL_TRACK_COUNTER] = N_ ("Counter"),
    [LULL_TRACK_LOG] = N_ ("Kernel log"),
    [LULL_TRACK_SYNCS] = N_ ("Synchronization"),
  };

  if (track->kind == LULL_TRACK_STREAM)
    return label_stream (capture, track, namer);
  if (track->kind == LULL_TRACK_GPU_RANGES && (track->stream != LULL_NO_ID || track->title == LULL_NO_NAME))
    {
      g_autofree char *stream = label_stream (capture, track, namer);

      return g_strdup_printf (_ ("Ranges on %s"), stream);
    }
  return g_strdup (track->title != LULL_NO_NAME ? lull_namer_get (namer, capture, track->title)
                                                : _ (labels[track->kind]));
}

char *
lull_track_dup_path (const LullCapture *capture, const LullTrack *track, LullNamer *namer)
{
  g_autofree char *owner = NULL;
  g_autofree char *label = NULL;

  if (track->gpu != NULL)
    owner = lull_gpu_dup_label (capture, track->gpu, namer);
  else if (track->thread != NULL)
    owner = qualify (track->process->origin, lull_thread_dup_label (capture, track->thread, namer), namer);
  else if (track->process != NULL)
    owner = lull_process_dup_label (capture, track->process, namer);
  if (owner != NULL && (track->kind == LULL_TRACK_CALLS || track->kind == LULL_TRACK_BUSY))
    return g_steal_pointer (&owner);

  label = lull_track_dup_label (capture, track, namer);
  return owner != NULL ? g_strdup_printf ("%s / %s", owner, label) : g_steal_pointer (&label);
}

char *
lull_notice_dup_text (const LullNotice *notice, LullNamer *namer)
{
  gulong count = notice->count;
  const char *text = lull_namer_apply (namer, (LullName){ notice->text, LULL_PRIVACY_USER });

  switch (notice->kind)
    {
    case LULL_NOTICE_UNREADABLE:
      return g_strdup_printf (ngettext ("%lu record could not be read.", "%lu records could not be read.", count),
                              count);
    case LULL_NOTICE_NO_TIME:
      return g_strdup_printf (
          ngettext ("%lu record has no time and was skipped.", "%lu records have no time and were skipped.", count),
          count);
    case LULL_NOTICE_BAD_TIME:
      return g_strdup_printf (ngettext ("%lu record has an impossible time or duration and was skipped.",
                                        "%lu records have an impossible time or duration and were skipped.", count),
                              count);
    case LULL_NOTICE_UNMATCHED:
      return g_strdup_printf (ngettext ("%lu range ends without having begun and was skipped.",
                                        "%lu ranges end without having begun and were skipped.", count),
                              count);
    case LULL_NOTICE_UNKNOWN_WORK:
      return g_strdup_printf (
          ngettext ("%lu record of “%s” looks like a device’s work, but Lull does not know its kind. It is shown as a "
                    "range, and the device may be busier than it seems.",
                    "%lu records of “%s” look like a device’s work, but Lull does not know their kind. They are shown "
                    "as ranges, and the device may be busier than it seems.",
                    count),
          count, text);
    case LULL_NOTICE_CUT_OFF:
      if (notice->text[0] != '\0')
        return g_strdup_printf (_ ("The profiler cut this file off after %s events. The .xplane.pb file that it wrote "
                                   "beside it holds the whole recording."),
                                notice->text);
      return g_strdup (_ ("The file ends early; everything before that point is shown."));
    case LULL_NOTICE_REPAIRED:
      return g_strdup_printf (ngettext ("%lu record had broken text, which was mended.",
                                        "%lu records had broken text, which was mended.", count),
                              count);
    case LULL_NOTICE_UNFINISHED:
      return g_strdup_printf (ngettext ("%lu range never ends and is drawn to the end of the capture.",
                                        "%lu ranges never end and are drawn to the end of the capture.", count),
                              count);
    case LULL_NOTICE_NOT_SHOWN:
      return g_strdup_printf (ngettext ("Not shown: %s (%lu record).", "Not shown: %s (%lu records).", count), text,
                              count);
    case LULL_NOTICE_NEEDS_EXPORT:
      return g_strdup_printf (
          ngettext ("Lull cannot read the report’s %s (%lu record); open its export from “nsys export --type sqlite”.",
                    "Lull cannot read the report’s %s (%lu records); open its export from “nsys export --type sqlite”.",
                    count),
          notice->text, count);
    case LULL_NOTICE_DIAGNOSTIC:
      return g_strdup_printf (_ ("The profiler says: %s"), text);
    case LULL_NOTICE_IGNORED_FILE:
      if (notice->text[0] == '\0')
        return g_strdup_printf (ngettext ("%lu more file is not a capture.", "%lu more files are not captures.", count),
                                count);
      return g_strdup_printf (_ ("“%s” is not a capture and was left out."), text);
    case LULL_NOTICE_DUPLICATE_FILE:
      return g_strdup_printf (_ ("“%s” holds the same recording as another file and is counted once."), text);
    case LULL_NOTICE_DAMAGED_FILE:
      return g_strdup_printf (_ ("“%s” is cut off or damaged; what could be unpacked is shown."), text);
    case LULL_NOTICE_FAILED_FILE:
      return g_strdup_printf (_ ("A file was left out: %s"), text);
    case LULL_NOTICE_LOG_ZONE:
      return g_strdup_printf (
          _ ("The kernel log names no time zone, so %s is assumed. If that is wrong, give it an offset."),
          notice->text);
    case LULL_NOTICE_LOG_COARSE:
      return g_strdup_printf (
          _ ("“%s” gives only the minute of its lines. Give the time of its first line as the offset."), text);
    case LULL_NOTICE_NO_GPU_RECORDS:
      return g_strdup (_ ("The program launched kernels, but their GPU records are missing from the capture."));
    case LULL_NOTICE_NO_OVERLAP:
      return g_strdup_printf (_ ("The files are %lu separate runs, each judged against its own length. To see what "
                                 "changed between two, use “lull compare”."),
                              count);
    case LULL_NOTICE_CYCLES:
      return g_strdup_printf (
          _ ("The profiler recorded %lu cycles. The time between them was not recorded, and does not count."), count);
    case LULL_NOTICE_OVERLONG:
      return g_strdup_printf (
          ngettext (
              "%lu GPU record is damaged: it lasts while later kernels of its stream run. Its duration does not count.",
              "%lu GPU records are damaged: they last while later kernels of their streams run. Their durations do not "
              "count.",
              count),
          count);
    case LULL_NOTICE_CROP_OF_OTHER:
      return g_strdup_printf (_ ("“%s” is a crop of a recording that is open already, and was left out."), text);
    case LULL_NOTICE_LOG_FOREIGN:
      return g_strdup_printf (
          ngettext (
              "%lu GPU error in the kernel log is about another host, GPU or process, and is not taken as a cause.",
              "%lu GPU errors in the kernel log are about another host, GPU or process, and are not taken as causes.",
              count),
          count);
    default:
      return g_strdup (
          _ ("The kernel log’s times cannot be related to the capture, or lie outside it. Give it an offset."));
    }
}

char *
lull_shorten_name (const char *text)
{
  static const char anonymous[] = "(anonymous namespace)::";
  GString *bare;
  guint depth = 0;
  int n_brackets = 0; /* in a template's arguments, where < and > inside them compare */
  const char *at;

  /* A C++ signature has a scope, template arguments, or parameters right after its first word. */
  if (!g_str_has_suffix (text, ")") && !g_str_has_suffix (text, ">"))
    return g_strdup (text);
  at = g_str_has_prefix (text, "void ") ? text + strlen ("void ") : text;
  for (bare = g_string_new (NULL); *at != '\0' && (depth > 0 || *at != '(' || g_str_has_prefix (at, anonymous)); at++)
    if (depth == 0 && *at == '(')
      at += strlen (anonymous) - 1;
    else if (*at == '(' || (*at == ')' && n_brackets > 0))
      n_brackets += *at == '(' ? 1 : -1;
    else if (*at == '<' && n_brackets == 0)
      depth++;
    else if (*at == '>' && n_brackets == 0 && depth > 0)
      depth--;
    else if (depth == 0 && *at == ' ' && bare->len > 0 && strchr (text, '<') != NULL && at[1] != '('
             && strstr (at, "::") != NULL)
      g_string_truncate (bare, 0); /* that was the return type */
    else if (depth == 0
             && !(*at == ':' && (bare->len == 0 || g_str_has_suffix (bare->str, "::")))) /* as after "<unnamed>" */
      g_string_append_c (bare, *at);

  if (bare->len == 0 || strpbrk (bare->str, " /.") != NULL)
    g_string_assign (bare, text);
  return g_string_free (bare, FALSE);
}

const char *
lull_event_kind_label (LullEventKind kind)
{
  static const char *const labels[LULL_N_EVENT_KINDS] = {
    [LULL_EVENT_KERNEL] = N_ ("Kernel"),     [LULL_EVENT_COPY] = N_ ("Copy"),
    [LULL_EVENT_MEMSET] = N_ ("Memset"),     [LULL_EVENT_GRAPH] = N_ ("Graph"),
    [LULL_EVENT_CALL] = N_ ("API call"),     [LULL_EVENT_RANGE] = N_ ("Range"),
    [LULL_EVENT_MARK] = N_ ("Mark"),         [LULL_EVENT_OS_CALL] = N_ ("OS call"),
    [LULL_EVENT_OVERHEAD] = N_ ("Overhead"), [LULL_EVENT_OFF_CPU] = N_ ("Off CPU"),
    [LULL_EVENT_SAMPLE] = N_ ("CPU sample"), [LULL_EVENT_RESIDENCY] = N_ ("Turn on the GPU"),
    [LULL_EVENT_FAULT] = N_ ("Page fault"),  [LULL_EVENT_COUNTER] = N_ ("Counter"),
    [LULL_EVENT_LOG] = N_ ("Log line"),      [LULL_EVENT_SYNC] = N_ ("Synchronization"),
    [LULL_EVENT_BUSY] = N_ ("GPU busy"),
  };

  return _ (labels[kind]);
}

const char *
lull_direction_label (LullDirection direction)
{
  static const char *const labels[] = {
    [LULL_DIRECTION_UNKNOWN] = N_ ("unknown direction"), [LULL_DIRECTION_TO_DEVICE] = N_ ("host to device"),
    [LULL_DIRECTION_TO_HOST] = N_ ("device to host"),    [LULL_DIRECTION_ON_DEVICE] = N_ ("device to device"),
    [LULL_DIRECTION_PEER] = N_ ("GPU to GPU"),           [LULL_DIRECTION_ON_HOST] = N_ ("host to host"),
  };

  return _ (labels[direction]);
}

const char *
lull_memory_label (LullMemory memory)
{
  static const char *const labels[] = {
    [LULL_MEMORY_UNKNOWN] = N_ ("unknown"),
    [LULL_MEMORY_PAGEABLE] = N_ ("pageable"),
    [LULL_MEMORY_PINNED] = N_ ("pinned"),
    [LULL_MEMORY_MANAGED] = N_ ("managed"),
  };

  return _ (labels[memory]);
}
