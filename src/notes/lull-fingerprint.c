#include "notes/lull-fingerprint.h"

/* A later release may read more kinds of record from the same file. So a source is told by the first of these that it
 * has, and only without any by all of its events. */
static const LullTrackKind telling_kinds[] = { LULL_TRACK_STREAM, LULL_TRACK_CALLS, LULL_TRACK_RANGES };

static LullFingerprint
digest (const char *text)
{
  g_autofree char *digits = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  LullFingerprint fingerprint;

  g_strlcpy (fingerprint.digits, digits, sizeof fingerprint.digits);
  return fingerprint;
}

LullFingerprint
lull_fingerprint_extent (LullExtent extent)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, extent.count,
                                           extent.span.start_ns, extent.span.end_ns);

  return digest (text);
}

LullTrackKind
lull_find_telling_kind (const LullCapture *capture, const LullSource *source)
{
  LullSpan span = LULL_NO_SPAN;

  for (guint i = 0; i < G_N_ELEMENTS (telling_kinds); i++)
    if (lull_capture_measure_source (capture, source, telling_kinds[i], &span) > 0)
      return telling_kinds[i];
  return LULL_N_TRACK_KINDS;
}

LullFingerprint
lull_fingerprint_source (const LullCapture *capture, const LullSource *source)
{
  LullTrackKind telling = lull_find_telling_kind (capture, source);
  LullExtent extent = LULL_NO_EXTENT;

  for (LullTrackKind kind = 0; kind < LULL_N_TRACK_KINDS; kind++)
    if (kind == telling || telling == LULL_N_TRACK_KINDS)
      extent.count += lull_capture_measure_source (capture, source, kind, &extent.span);
  if (extent.count == 0)
    extent.span = (LullSpan){ 0, 0 };
  extent.span = (LullSpan){ extent.span.start_ns - source->offset_ns, extent.span.end_ns - source->offset_ns };
  return lull_fingerprint_extent (extent);
}

LullFingerprint
lull_fingerprint_capture (const LullCapture *capture)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < capture->n_sources; i++)
    if (!capture->sources[i].is_log)
      g_string_append (text, lull_fingerprint_source (capture, &capture->sources[i]).digits);
  return digest (text->str);
}

LullFingerprint
lull_fingerprint_alone (LullFingerprint source)
{
  return digest (source.digits);
}
