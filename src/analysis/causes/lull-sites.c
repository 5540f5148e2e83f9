/* Chooses a stall's site: the range or frame that best tells a user where in the program it happened. */

#include "analysis/causes/lull-rules.h"

/* How telling a range is as a site, from least to most. */
typedef enum
{
  RANK_NONE,
  RANK_STEP, /* the user's range that marks steps */
  RANK_FRAMEWORK,
  RANK_FRAME,
  RANK_USER,
  RANK_ACTIVITY,
  RANK_INTERRUPTION, /* garbage collection or waiting for the GIL, which can interrupt any other range */
} Rank;

static gboolean
is_inside (const LullEvent *inner, const LullEvent *outer)
{
  return inner->start_ns >= outer->start_ns && inner->end_ns <= outer->end_ns;
}

/* Whether the frame is the user's own code. A bare frame, whose file name has no folder, could be anyone's. It counts
 * as the user's only if no library's frame lies between it and the outermost bare frame. */
static gboolean
is_users_frame (const LullShape *shape, const GArray *ranges, const LullFound *frame)
{
  LullRole role = lull_shape_get_role (shape, frame->event.name);
  const LullFound *all = (const LullFound *) (gpointer) ranges->data;
  const LullEvent *outermost = &frame->event;

  if (role != LULL_ROLE_BARE_FRAME)
    return lull_role_get_base (role) == LULL_ROLE_USER_FRAME;
  for (guint i = 0; i < ranges->len; i++)
    if (lull_shape_get_role (shape, all[i].event.name) == LULL_ROLE_BARE_FRAME && is_inside (outermost, &all[i].event))
      outermost = &all[i].event;
  for (guint i = 0; i < ranges->len; i++)
    if (lull_shape_get_role (shape, all[i].event.name) == LULL_ROLE_LIBRARY_FRAME
        && is_inside (&all[i].event, outermost) && is_inside (&frame->event, &all[i].event))
      return FALSE;
  return TRUE;
}

static gboolean
is_step (const LullShape *shape, const LullFound *range)
{
  LullNameId step = shape->runs[shape->capture->tracks[range->ref.track].run].step_name;

  return step != LULL_NO_NAME && lull_shape_get_role (shape, step) == LULL_ROLE_NONE
         && lull_stems_match (shape->capture, step, range->event.name);
}

/* Compilers record many ranges of their own inside each call of a compiled function. */
static gboolean
is_inside_compiled_call (const LullShape *shape, const GArray *ranges, const LullFound *range)
{
  for (guint i = 0; i < ranges->len; i++)
    {
      const LullEvent *call = &g_array_index (ranges, LullFound, i).event;
      LullRole role = lull_shape_get_role (shape, call->name);

      if ((role == LULL_ROLE_JIT_CALL || role == LULL_ROLE_COMPILED_CALL) && is_inside (&range->event, call))
        return TRUE;
    }
  return FALSE;
}

static Rank
get_rank (const LullShape *shape, const GArray *ranges, const LullFound *range)
{
  LullName name = lull_capture_get_name (shape->capture, range->event.name);

  if (name.role == LULL_ROLE_COLLECT_GARBAGE || name.role == LULL_ROLE_INTERPRETER_WAIT)
    return RANK_INTERRUPTION;
  if (lull_role_has (name.role, LULL_TRAIT_ACTIVITY))
    return RANK_ACTIVITY;
  if (lull_role_has (name.role, LULL_TRAIT_PLUMBING) || name.text[0] == '\0')
    return RANK_NONE;
  if (name.role == LULL_ROLE_NONE && is_inside_compiled_call (shape, ranges, range))
    return RANK_NONE;
  if (is_step (shape, range))
    return RANK_STEP;
  /* A waiting library call, such as one of MPI, is a useful site. A waiting built-in Python function is not. */
  if (lull_role_has (name.role, LULL_TRAIT_OFF_CPU))
    return shape->capture->tracks[range->ref.track].kind == LULL_TRACK_FRAMES ? RANK_NONE : RANK_FRAMEWORK;
  if (lull_role_get_base (name.role) == LULL_ROLE_USER_FRAME)
    return is_users_frame (shape, ranges, range) ? RANK_FRAME : RANK_NONE;
  return name.role == LULL_ROLE_NONE && name.privacy == LULL_PRIVACY_USER ? RANK_USER : RANK_FRAMEWORK;
}

gboolean
lull_choose_inner_site (const LullShape *shape, const GArray *ranges, LullSpan stretch, LullSpan span, LullFound *site)
{
  Rank best = RANK_NONE;
  gint64 most_ns = 0;

  for (guint i = 0; i < ranges->len; i++)
    {
      const LullFound *range = &g_array_index (ranges, LullFound, i);
      gint64 overlap_ns = lull_event_get_overlap (&range->event, span);
      Rank rank = overlap_ns >= MIN (lull_span_length (span) / 2, LULL_LONG_NS) && overlap_ns > 0
                      ? get_rank (shape, ranges, range)
                      : RANK_NONE;
      /* A range may reach a little beyond the stretch, as by starting with a launch. A step's range gets no such
       * margin, or it would become the site of whole steps. */
      gint64 margin_ns = rank == RANK_STEP ? 0 : LULL_DELAY_NS;
      gboolean is_within =
          range->event.start_ns >= stretch.start_ns - margin_ns && range->event.end_ns <= stretch.end_ns + margin_ns;

      if (rank == RANK_NONE || rank < best
          || (rank < RANK_ACTIVITY && (!is_within || lull_event_get_duration (&range->event) < LULL_NOTABLE_NS)))
        continue;
      if (rank > best || overlap_ns > most_ns
          || (overlap_ns == most_ns
              && lull_event_get_duration (&range->event) > lull_event_get_duration (&site->event)))
        {
          *site = *range;
          best = rank;
          most_ns = overlap_ns;
        }
    }
  return best != RANK_NONE;
}

static gboolean
is_operator (const LullShape *shape, const LullFound *range)
{
  LullRole role = lull_shape_get_role (shape, range->event.name);

  return lull_role_has (role, LULL_TRAIT_OPERATOR) && role != LULL_ROLE_BACKWARD;
}

gboolean
lull_choose_outer_site (const LullShape *shape, const GArray *ranges, LullSpan span, LullFound *site)
{
  const LullFound *best = NULL;

  for (guint i = 0; i < ranges->len; i++)
    {
      const LullFound *range = &g_array_index (ranges, LullFound, i);

      if (lull_event_get_overlap (&range->event, span) > lull_span_length (span) / 2
          && (best == NULL || lull_event_get_duration (&range->event) <= lull_event_get_duration (&best->event))
          && get_rank (shape, ranges, range) > RANK_STEP)
        best = range;
    }
  /* Of operators inside each other, the user called the outermost. */
  for (guint i = 0; best != NULL && is_operator (shape, best) && i < ranges->len; i++)
    if (is_operator (shape, &g_array_index (ranges, LullFound, i))
        && is_inside (&best->event, &g_array_index (ranges, LullFound, i).event))
      best = &g_array_index (ranges, LullFound, i);
  if (best != NULL)
    *site = *best;
  return best != NULL;
}

gboolean
lull_find_site (const LullShape *shape, const LullThread *thread, LullSpan span, LullFound *site)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (LullFound));

  lull_list_ranges (thread, span, lull_span_length (span) / 2 + 1, ranges);
  return lull_choose_outer_site (shape, ranges, span, site);
}

LullEventRef
lull_find_user_frame (const LullShape *shape, const LullThread *thread, LullSpan span)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (LullFound));
  const LullFound *best = NULL;

  if (shape->has_role[LULL_ROLE_USER_FRAME])
    lull_list_ranges (thread, span, lull_span_length (span) / 2 + 1, ranges);
  for (guint i = 0; i < ranges->len; i++)
    {
      const LullFound *frame = &g_array_index (ranges, LullFound, i);

      /* A comprehension or a lambda has no name to find it by, but the function around it has. */
      if (is_users_frame (shape, ranges, frame) && (best == NULL || is_inside (&frame->event, &best->event)))
        if (best == NULL || lull_shape_get_role (shape, frame->event.name) != LULL_ROLE_ANONYMOUS_FRAME
            || lull_shape_get_role (shape, best->event.name) == LULL_ROLE_ANONYMOUS_FRAME)
          best = frame;
    }
  return best != NULL ? best->ref : LULL_NO_EVENT;
}
