#pragma once

/* The sentence templates for causes and mistakes. lull-teller.h fills them in from an occurrence's chain.
 *
 * - {PART}, such as {culprit}: the name of the link that plays this LullPart
 * - {PART-where}: the track of that link
 * - {where}: the track that waited
 * - {time}: the time lost
 * - {site}: the range that says where in the program it happened
 *
 * A sentence is left out if the chain lacks a link that it names. For an AMD GPU, CUDA's names turn into HIP's. */

#include "analysis/lull-finding.h"

#define LULL_PARTS(part) (1u << (part))

/* Kinds of evidence that a finding may want from a new recording. */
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
  LULL_WANT_COLLECTIONS = 1 << 13, /* Python's garbage collections */
  LULL_WANT_INTERPRETER_LOCK = 1 << 14,
} LullWants;

/* What a program is built on. */
typedef enum
{
  LULL_FOR_TORCH = 1 << 0,
  LULL_FOR_JAX = 1 << 1,
  LULL_FOR_AMD = 1 << 2,
  LULL_FOR_COMPILED = 1 << 3, /* torch.compile */
} LullPlatforms;

/* A template. It is used only if each of the conditions that are set holds. */
typedef struct
{
  const char *text;       /* marked for translation */
  guint unless;           /* parts that the chain must not have */
  LullRole role;          /* a role that some link of the chain must have */
  LullPlatforms platform; /* platforms that the program must use */
} LullSentence;

/* Each list ends at its first empty sentence. */
typedef struct
{
  LullSentence titles[8]; /* the first that fits */
  LullSentence explanation[5];
  LullSentence evidence[3];
  LullSentence advice[7]; /* the first that fits */
  LullWants wants;
} LullPhrases;

const LullPhrases *lull_get_phrases (LullCause cause);

LullPlatforms lull_find_platforms (const LullCapture *capture, const LullTrack *track);

/* Returns: (transfer full): commands that would record the evidence in @wants that the capture lacks, with the profiler
 * that made @source. */
GStrv lull_list_recapture (const LullCapture *capture, const LullSource *source, LullWants wants);
