#pragma once

/* The thresholds that the stages of the analysis share, each with its reason. Latencies are not among them: those are
 * measured in the capture (lull-latencies.c). */

#include "model/lull-time.h"

/* A time before every event of any capture. It stands for "has not happened". */
#define LULL_NEVER (-LULL_TIME_MAX)

/* A wait this long is worth listing by itself. Shorter ones count where they add up. */
#define LULL_NOTABLE_NS LULL_MS

/* A delay beyond any normal launch latency, even on small devices. A call that takes this long has done more than
 * enqueue work. Shorter delays are never reported as unexplained. */
#define LULL_LONG_NS (200 * LULL_US)

/* Shorter delays are the ordinary cost of a call or a launch, and get no cause. */
#define LULL_DELAY_NS (50 * LULL_US)

/* How far apart the end of a wait and the end of its cause may be recorded: host and GPU clocks differ a little, and a
 * kernel's last blocks make room before it ends. */
#define LULL_MATCH_NS (30 * LULL_US)

/* A call that returns within this time has not blocked. Work that starts more than this before an event ends did not
 * depend on that event. */
#define LULL_BRIEF_NS (20 * LULL_US)

/* Clock skew: a call can appear to return this much before the end of the work that it waited for. */
#define LULL_SKEW_NS (5 * LULL_US)

/* Creating a context takes from some tens of milliseconds to seconds. */
#define LULL_CONTEXT_NS (20 * LULL_MS)

/* No bus takes more nanoseconds than this for a byte. A slower copy was waiting for something. */
#define LULL_SLOWEST_BYTE_NS 2

/* A divisor: a fix is worth making, and a sum of short waits worth listing, from 1% of the run. */
#define LULL_WORTHWHILE 100

/* A divisor: wasteful GPU work becomes a finding only from 5% of the run, because every program has some. */
#define LULL_SUBSTANTIAL 20

/* How many lanes of ranges are searched. Overlapping ranges can make any number, but real call stacks are shallower.
 * Other searches use it too, to bound their time on odd input. */
#define LULL_MAX_DEPTH 128
