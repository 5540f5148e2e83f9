#pragma once

/* What is said about each cause. A sentence names the links of a chain by their parts, as in {culprit}, and is left out
 * if the chain has no such link. Other fields: {where}, the waiting track; {time}, the time lost; {PART-where}. */

#include "analysis/lull-finding.h"

#define LULL_PARTS(part) (1u << (part))

/* What a better recording would add. */
typedef enum
{
  LULL_WANT_OS_CALLS = 1 << 0,
  LULL_WANT_RANGES = 1 << 1,
  LULL_WANT_STACKS = 1 << 2,
  LULL_WANT_SAMPLES = 1 << 3,
  LULL_WANT_SCHEDULING = 1 << 4,
  LULL_WANT_CONTEXT_SWITCHES = 1 << 5,
  LULL_WANT_METRICS = 1 << 6,
  LULL_WANT_EVENTS = 1 << 7,
  LULL_WANT_FAULTS = 1 << 8,
  LULL_WANT_LOG = 1 << 9,
  LULL_WANT_ALL_RECORDS = 1 << 10,
  LULL_WANT_WDDM = 1 << 11,
  LULL_WANT_LESS_PROFILING = 1 << 12,
} LullWants;

typedef struct
{
  const char *text; /* marked for translation */
  guint unless;     /* parts that the chain must not have */
} LullSentence;

typedef struct
{
  LullSentence titles[3]; /* the first that fits */
  LullSentence explanation[4];
  LullSentence evidence[3];
  const char *advice;
  const char *torch_advice; /* nullable */
  LullWants wants;
} LullPhrases;

const LullPhrases *lull_get_phrases (LullCause cause);

/* Returns: (transfer full): commands that would record those of @wants that the source lacks. */
GStrv lull_list_recapture (const LullCapture *capture, const LullSource *source, LullWants wants);
