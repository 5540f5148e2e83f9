#pragma once

/* Finds the candidate that most of a series of weighted votes go to, if there is one, in a single pass. */

#include <glib.h>

typedef struct
{
  guint32 winner;
  double lead; /* the winner's votes less the others', at least */
} LullElection;

static inline void
lull_election_vote (LullElection *self, guint32 candidate, double weight)
{
  self->lead += self->winner == candidate ? weight : -weight;
  if (self->lead < 0)
    *self = (LullElection){ candidate, -self->lead };
}
