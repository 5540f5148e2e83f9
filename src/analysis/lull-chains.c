#include <string.h>

#include "analysis/lull-analysis-private.h"
#include "analysis/lull-evidence.h"

/* Following a collective into the late rank searches all other occurrences. */
#define MAX_FOLLOWED 50

static void
insert_link (LullOccurrence *occurrence, guint at, LullLink link)
{
  for (guint i = 0; i < occurrence->n_links; i++)
    if (lull_event_ref_equal (occurrence->chain[i].event, link.event))
      return;
  if (occurrence->n_links == LULL_MAX_CHAIN || link.event.track == LULL_NO_TRACK)
    return;
  memmove (&occurrence->chain[at + 1], &occurrence->chain[at], (occurrence->n_links++ - at) * sizeof link);
  occurrence->chain[at] = link;
}

/* Names the range around the last call of the chain, which is the one nearest the root. */
static void
add_range (const LullCapture *capture, LullCause cause, LullOccurrence *occurrence)
{
  for (guint i = occurrence->n_links; i-- > 0;)
    {
      const LullTrack *track = &capture->tracks[occurrence->chain[i].event.track];
      LullEvent event;
      LullFound range;

      if (track->thread == NULL || occurrence->chain[i].part == LULL_PART_EVIDENCE)
        continue;
      /* What the thread did before a launch did not happen in that launch's range. */
      if (occurrence->chain[i].part == LULL_PART_LAUNCH && cause == LULL_CAUSE_HOST_COMPUTE)
        return;
      lull_capture_get_event (capture, occurrence->chain[i].event, &event);
      if (event.kind != LULL_EVENT_RANGE
          && lull_find_main_range (track->thread, (LullSpan){ event.start_ns, MAX (event.end_ns, event.start_ns + 1) },
                                   &range))
        insert_link (occurrence, i + 1, (LullLink){ range.ref, LULL_PART_RANGE, 1 });
      return;
    }
}

static const LullOccurrence *
find_delay (const LullCapture *capture, const LullFinding *findings, guint n_findings, const LullTrack *late,
            LullSpan wait)
{
  const LullOccurrence *best = NULL;
  double most_ns = (double) lull_span_length (wait) / 4;

  for (const LullFinding *finding = findings; finding < findings + n_findings; finding++)
    for (const LullOccurrence *other = finding->occurrences; other < finding->occurrences + finding->n_occurrences;
         other++)
      {
        const LullTrack *held = &capture->tracks[other->chain[0].event.track];
        double lost_ns = (double) lull_span_length (lull_span_intersect (other->span, wait)) * (double) other->lost_ns
                         / (double) lull_span_length (other->span);

        if (held->process == late->process && (held->gpu == NULL || held->gpu == late->gpu) && lost_ns > most_ns
            && finding->cause != LULL_CAUSE_QUEUE_FULL)
          {
            best = other;
            most_ns = lost_ns;
          }
      }
  return best;
}

static gboolean
find_busiest_work (const LullCapture *capture, const LullTrack *late, LullSpan wait, LullFound *busiest)
{
  gint64 most_ns = lull_span_length (wait) / 2;

  busiest->ref = LULL_NO_EVENT;
  for (const LullTrack *track = late->gpu->busy;
       track != NULL && track < capture->tracks + capture->n_tracks && track->gpu == late->gpu; track++)
    {
      gint64 busy_ns = track->kind == LULL_TRACK_STREAM ? lull_lane_summarize (track->lanes, wait).total : 0;

      if (busy_ns > most_ns && lull_find_longest (track, wait, busiest))
        most_ns = busy_ns;
    }
  return busiest->ref.track != LULL_NO_TRACK;
}

/* The late rank was either still at work, or had a stall of its own. */
static void
follow_into_rank (const LullCapture *capture, const LullFinding *findings, guint n_findings, LullOccurrence *occurrence)
{
  const LullTrack *late = &capture->tracks[occurrence->chain[1].event.track];
  const LullOccurrence *delay;
  LullFound work;

  if (find_busiest_work (capture, late, occurrence->span, &work))
    insert_link (occurrence, occurrence->n_links, (LullLink){ work.ref, LULL_PART_VIA, 1 });
  else if ((delay = find_delay (capture, findings, n_findings, late, occurrence->span)) != NULL)
    for (guint i = 0; i < delay->n_links; i++)
      {
        LullLink link = delay->chain[i];

        if (link.part != LULL_PART_HELD && link.part != LULL_PART_BLOCKER)
          insert_link (occurrence, occurrence->n_links, link);
      }
}

void
lull_complete_chains (const LullCapture *capture, LullFinding *findings, guint n_findings)
{
  for (LullFinding *finding = findings; finding < findings + n_findings; finding++)
    for (guint i = 0; i < finding->n_occurrences; i++)
      {
        LullOccurrence *occurrence = &finding->occurrences[i];
        LullFamily family = lull_cause_get_family (finding->cause);

        if (finding->cause != LULL_CAUSE_COLLECTIVE_WAIT)
          add_range (capture, finding->cause, occurrence);
        else if (i < MAX_FOLLOWED)
          follow_into_rank (capture, findings, n_findings, occurrence);
        if (family != LULL_FAMILY_HOST && family != LULL_FAMILY_HARMLESS
            && occurrence->lost_ns >= LULL_NOTABLE_NS * occurrence->chain[0].repeats)
          insert_link (occurrence, occurrence->n_links,
                       (LullLink){ lull_find_fault_line (capture, occurrence->span), LULL_PART_EVIDENCE, 1 });
      }
}
