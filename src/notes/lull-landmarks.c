#include "notes/lull-landmarks.h"

#include "model/capture/lull-lookup.h"
#include "notes/lull-fingerprint.h"

#define FILE_NAME "landmarks-1.txt"
#define N_LANDMARKS 32

/* Fewer could coincide in two recordings that count microseconds from their start. */
#define MIN_LANDMARKS 3

static gboolean
gives_landmarks (const LullTrack *track, LullTrackKind telling)
{
  if (telling != LULL_N_TRACK_KINDS)
    return track->kind == telling;
  return track->kind != LULL_TRACK_SYNCS && track->kind != LULL_TRACK_COUNTER;
}

/* Evenly spaced among the events. Instants are too alike in different recordings. */
static char *
pick (const LullCapture *alone)
{
  LullTrackKind telling = lull_find_telling_kind (alone, alone->sources);
  const LullTrack *end = alone->tracks + alone->n_tracks;
  GString *text = g_string_new (NULL);
  guint64 n_events = 0;
  guint64 position;
  guint64 stride;

  for (const LullTrack *track = alone->tracks; track < end; track++)
    n_events += gives_landmarks (track, telling) ? track->n_events : 0;
  stride = n_events / N_LANDMARKS + 1;
  position = stride / 2;

  for (const LullTrack *track = alone->tracks; track < end; track++)
    for (guint i = 0; i < track->n_lanes && gives_landmarks (track, telling); i++)
      {
        LullEvent event;

        for (; lull_lane_read (&track->lanes[i], position, &event, 1) == 1; position += stride)
          if (event.end_ns > event.start_ns)
            g_string_append_printf (text, "%" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n", event.start_ns, event.end_ns);
        position -= track->lanes[i].n_events;
      }
  return g_string_free (text, FALSE);
}

void
lull_landmarks_store (const char *folder, const LullFile *file)
{
  g_autofree char *path = g_build_filename (folder, FILE_NAME, NULL);
  g_autoptr (LullCapture) alone = NULL;
  g_autofree char *text = NULL;

  if (g_file_test (path, G_FILE_TEST_EXISTS) || !g_file_test (folder, G_FILE_TEST_IS_DIR))
    return;
  alone = lull_file_open (file);
  text = pick (alone);
  g_file_set_contents (path, text, -1, NULL);
}

GArray *
lull_landmarks_load (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, FILE_NAME, NULL);
  g_autoptr (GArray) landmarks = g_array_new (FALSE, FALSE, sizeof (LullSpan));
  g_autofree char *text = NULL;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents (path, &text, NULL, NULL))
    return NULL;
  for (char *rest = text; landmarks->len < N_LANDMARKS;)
    {
      LullSpan span;

      span.start_ns = g_ascii_strtoll (rest, &rest, 10);
      span.end_ns = g_ascii_strtoll (rest, &rest, 10);
      if (span.end_ns <= span.start_ns)
        break;
      g_array_append_val (landmarks, span);
    }
  return landmarks->len >= MIN_LANDMARKS ? g_steal_pointer (&landmarks) : NULL;
}

gboolean
lull_landmarks_match (const GArray *landmarks, const LullCapture *alone)
{
  guint most_missed = landmarks->len / 4;
  guint n_missed = 0;

  for (guint i = 0; i < landmarks->len && n_missed <= most_missed; i++)
    n_missed += lull_capture_look_up (alone, g_array_index (landmarks, LullSpan, i), NULL).track == LULL_NO_TRACK;
  return n_missed <= most_missed;
}
