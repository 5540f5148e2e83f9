#include "import/sqlite/rocm/lull-rocm.h"

#include "import/vocabulary/lull-words.h"

void
lull_rocm_set_facts (LullBuilder *builder)
{
  lull_builder_set_fact (builder, LULL_FACT_TOOL, LULL_TOOL_ROCM, LULL_PRIVACY_VENDOR);
  lull_builder_set_clock (builder, (LullClock){ .known = LULL_CLOCK_BOOT });
}

LullDirection
lull_rocm_parse_direction (const char *name)
{
  if (lull_words_match ("*HostToDevice *HOST_TO_DEVICE", name))
    return LULL_DIRECTION_TO_DEVICE;
  if (lull_words_match ("*DeviceToHost *DEVICE_TO_HOST", name))
    return LULL_DIRECTION_TO_HOST;
  if (lull_words_match ("*DeviceToDevice *DEVICE_TO_DEVICE", name))
    return LULL_DIRECTION_ON_DEVICE;
  if (lull_words_match ("*HostToHost *HOST_TO_HOST", name))
    return LULL_DIRECTION_ON_HOST;
  return LULL_DIRECTION_UNKNOWN;
}

LullTrackKind
lull_rocm_describe_operation (LullScan *scan, const char *type, const char *kernel, LullEvent *event)
{
  if (lull_words_match ("Fill* Memset*", type))
    {
      event->kind = LULL_EVENT_MEMSET;
      event->name = lull_scan_name_memset (scan);
    }
  else if (lull_words_match ("Copy* Memcpy* hcMemcpy* async-copy*", type))
    {
      event->kind = LULL_EVENT_COPY;
      lull_scan_describe_copy (scan, event, lull_rocm_parse_direction (type), LULL_MEMORY_UNKNOWN);
    }
  else if (lull_words_match ("*Marker Barrier* <barrier*", type))
    {
      /* It waits, so it is no work. */
      event->kind = LULL_EVENT_RANGE;
      event->name = lull_scan_name_constant (scan, "Barrier");
      return LULL_TRACK_GPU_RANGES;
    }
  else
    {
      event->kind = LULL_EVENT_KERNEL;
      event->name = lull_scan_name_text (scan, LULL_EVENT_KERNEL, *kernel != '\0' ? kernel : type);
    }
  return LULL_TRACK_STREAM;
}

void
lull_rocm_count_grid_in_blocks (LullDetails *details)
{
  for (guint i = 0; i < G_N_ELEMENTS (details->grid); i++)
    if (details->block[i] > 0)
      details->grid[i] = details->grid[i] / details->block[i] + (details->grid[i] % details->block[i] != 0);
}
