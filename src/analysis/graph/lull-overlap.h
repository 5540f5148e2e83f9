#pragma once

/* Finds exposures: spans in which a GPU communicates or copies, and no compute runs at the same time to hide that. */

#include "analysis/graph/lull-graph.h"

typedef struct
{
  LullSpan span;
  LullNodeId node;
} LullExposure;

/* Returns: (transfer full): LullExposure items that do not overlap. Where communication and a copy run together, the
 * time goes to the communication. */
GArray *lull_list_exposures (const LullGraph *graph, const LullGpu *gpu);
