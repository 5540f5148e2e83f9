/* How much of a GPU a kernel fills, from its grid, block, registers and shared memory. */

#include "analysis/graph/lull-graph.h"

/* Each lookup reads the capture's file. */
#define MAX_LOOKUPS 4096

/* What nearly all GPUs since 2014 have on each multiprocessor, for captures that do not say. */
#define USUAL_BLOCKS 32
#define USUAL_THREADS 2048
#define USUAL_REGISTERS 65536

#define WARP 32

typedef struct
{
  double blocks;
  guint64 threads; /* these three are of one block */
  guint64 registers;
  guint64 shared_bytes;
  guint32 multiprocessors;
} LaunchSize;

static LaunchSize *
read_launch_size (const LullCapture *capture, LullEventRef kernel)
{
  g_autoptr (LullDetails) details = lull_capture_load_details (capture, kernel);
  double threads = (double) details->block[0] * MAX (details->block[1], 1) * MAX (details->block[2], 1);
  LaunchSize *size = g_new (LaunchSize, 1);

  size->blocks = (double) details->grid[0] * (double) MAX (details->grid[1], 1) * (double) MAX (details->grid[2], 1);
  size->threads = ((guint64) MIN (threads, G_MAXINT32) + WARP - 1) / WARP * WARP;
  size->registers = size->threads * details->registers_per_thread;
  size->shared_bytes = details->shared_bytes;
  size->multiprocessors = details->multiprocessors;
  return size;
}

static guint64
limit_blocks (guint64 blocks, guint64 available, guint64 usual, guint64 needed)
{
  available = available > 0 ? available : usual;
  return available > 0 && needed > 0 ? MIN (blocks, MAX (available / needed, 1)) : blocks;
}

/* Returns: (nullable): NULL if the capture does not say. */
static const LaunchSize *
find_launch_size (const LullGraph *self, const LullFound *kernel)
{
  /* Launches of one name that take about as long have about the same size. */
  gpointer key = GSIZE_TO_POINTER ((gsize) kernel->event.name << 6
                                   | g_bit_storage ((gulong) lull_event_get_duration (&kernel->event)) % 64);
  LaunchSize *size = g_hash_table_lookup (self->launch_sizes, key);

  if (size == NULL && g_hash_table_size (self->launch_sizes) < MAX_LOOKUPS)
    {
      size = read_launch_size (self->capture, kernel->ref);
      g_hash_table_insert (self->launch_sizes, key, size);
    }
  return size != NULL && size->blocks > 0 ? size : NULL;
}

/* A kernel in a green context has only some of the GPU's multiprocessors. Returns 0 if unknown. */
static guint32
count_multiprocessors (const LullGraph *self, const LullFound *kernel, const LaunchSize *size)
{
  if (size == NULL)
    return 0;
  return size->multiprocessors > 0 ? size->multiprocessors
                                   : self->capture->tracks[kernel->ref.track].gpu->facts.multiprocessors;
}

double
lull_graph_get_reach (const LullGraph *self, LullNodeId work)
{
  LullFound kernel = lull_graph_get_event (self, work);
  const LaunchSize *size = find_launch_size (self, &kernel);
  guint32 multiprocessors = count_multiprocessors (self, &kernel, size);

  return multiprocessors > 0 ? MIN (1, size->blocks / multiprocessors) : -1;
}

double
lull_graph_get_claim (const LullGraph *self, const LullFound *kernel)
{
  const LullGpuFacts *gpu = &self->capture->tracks[kernel->ref.track].gpu->facts;
  const LaunchSize *size = find_launch_size (self, kernel);
  guint32 multiprocessors = count_multiprocessors (self, kernel, size);
  guint64 resident;

  if (multiprocessors == 0)
    return -1;
  resident = limit_blocks (G_MAXUINT64, gpu->blocks_per_multiprocessor, USUAL_BLOCKS, 1);
  resident = limit_blocks (resident, gpu->threads_per_multiprocessor, USUAL_THREADS, size->threads);
  resident = limit_blocks (resident, gpu->registers_per_multiprocessor, USUAL_REGISTERS, size->registers);
  resident = limit_blocks (resident, gpu->shared_bytes_per_multiprocessor, 0, size->shared_bytes);
  return MIN (1, size->blocks / ((double) resident * multiprocessors));
}
