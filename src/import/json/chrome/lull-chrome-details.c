#include "import/json/chrome/lull-chrome-details.h"
#include "import/vocabulary/lull-vocabulary.h"

#define MAX_FIELDS 256
#define MAX_FRAMES 1024

/* Profilers' keys for numbers that say nothing about the user's program. */
static const char *const measurements[] = {
  "External id",
  "external id",
  "external ts",
  "Sequence number",
  "Fwd thread id",
  "Record function id",
  "Ev Idx",
  "Python id",
  "Python parent id",
  "Python module id",
  "correlation",
  "correlation_id",
  "cbid",
  "cid",
  "device",
  "device_id",
  "context",
  "stream",
  "queued",
  "bytes",
  "size",
  "memory bandwidth (GB/s)",
  "blocks per SM",
  "warps per SM",
  "est. achieved occupancy %",
  "graph id",
  "graph node id",
  "cuda_graph_id",
  "cuda_graph_node_id",
  "theoretical_occupancy_pct",
  "Group size",
  "Total Allocated",
  "Total Reserved",
  "Bytes",
  "Device Id",
  "Device Type",
  "gpu-id",
  "dev-id",
  "queue-id",
  "queue-index",
  "arch_vgpr",
  "accum_vgpr",
  "sgpr",
  "wave_size",
  "scr",
  "device id",
  "context id",
  "stream id",
  "channel",
  "channel_type",
  "priority",
  "thread_count",
  "corr_id",
  "ancestor_id",
  "operation",
  "copy_bytes",
  "queue",
  "kernel_id",
  "stream_ID",
  "stream_id",
  "Scratch_Size",
  "Accum_VGPR_Count",
  "SGPR_Count",
  "Task Id",
  "Physic Stream Id",
  "connection_id",
  NULL,
};

/* Profilers' keys for what describes the user's program. */
static const char *const descriptions[] = {
  "Input Dims",
  "Input dims",
  "Input type",
  "Input Strides",
  "Concrete Inputs",
  "Module Hierarchy",
  "flops",
  "Collective name",
  "In msg nelems",
  "Out msg nelems",
  "In split size",
  "Out split size",
  "dtype",
  "Process Group Name",
  "Process Group Description",
  "Process Group Ranks",
  "kind",
  "kernel",
  "name",
  "op",
  "long_name",
  "hlo_module",
  "hlo_op",
  "tf_op",
  "shape",
  "step_num",
  "memcpy_details",
  "memset_details",
  "Memset_details",
  "Task Type",
  NULL,
};

/* Shown in another form. */
static const char *const consumed[] = {
  "grid",
  "block",
  "registers per thread",
  "multiprocessors of context",
  "shared memory",
  "kernel_details",
  "grd",
  "wgr",
  "lds",
  "Call stack",
  "call stack",
  "KernelName",
  "BeginNs",
  "EndNs",
  "DurationNs",
  "begin_ns",
  "end_ns",
  "delta_ns",
  "grid_size",
  "workgroup_size",
  "VGPR_Count",
  "LDS_Block_Size",
  NULL,
};

/* Anyone can add arguments to a trace, so text under an unknown key may be anything, such as a path or a password. */
static void
add_argument (LullDetails *details, LullJsonValue key, LullJsonValue value)
{
  g_autofree char *label = lull_json_dup_text (key, NULL);
  g_autofree char *text = lull_json_dup_text (value, NULL);
  gboolean is_measurement = g_strv_contains (measurements, label);
  gboolean is_description = g_strv_contains (descriptions, label);
  gint64 number;
  gboolean is_number = lull_json_to_integer (value, &number);
  LullPrivacy privacy = LULL_PRIVACY_PRIVATE;

  if (text[0] == '\0' || lull_json_is (value, "null") || g_strv_contains (consumed, label))
    return;
  if (is_measurement && is_number)
    privacy = LULL_PRIVACY_VENDOR;
  else if (is_description || (is_number && value.type == LULL_JSON_WORD))
    privacy = LULL_PRIVACY_USER;
  lull_details_add (details,
                    (LullName){ label, is_measurement || is_description ? LULL_PRIVACY_VENDOR : LULL_PRIVACY_USER },
                    (LullName){ text, privacy });
}

static void
read_sizes (LullJsonValue list, guint64 sizes[3])
{
  LullJsonCursor elements = lull_json_enter (list, LULL_JSON_ARRAY);
  LullJsonValue element;

  for (int i = 0; i < 3 && lull_json_next_element (&elements, &element); i++)
    lull_json_to_integer (element, (gint64 *) &sizes[i]);
}

/* Reads the numbers after @label, as in "grid:128,1,1". */
static void
find_sizes (const char *text, const char *label, guint64 *sizes, int n_sizes)
{
  const char *found = strstr (text, label);
  char *at = found != NULL ? strchr (found, ':') : NULL;

  for (int i = 0; i < n_sizes && at != NULL && (*at == ':' || *at == ','); i++)
    sizes[i] = g_ascii_strtoull (at + 1, &at, 10);
}

static guint64
find_number (LullJsonValue args, const char *key, const char *other_key)
{
  return lull_json_get_integer (args, key, lull_json_get_integer (args, other_key, 0));
}

static void
read_launch (LullDetails *details, LullJsonValue args)
{
  g_autofree char *xla = lull_json_dup_text (lull_json_get (args, "kernel_details"), NULL);
  guint64 registers = find_number (args, "registers per thread", "VGPR_Count");
  guint64 shared =
      find_number (args, "shared memory", "lds") + find_number (args, "LDS_Block_Size", "group_segment_size");
  guint64 dynamic = 0, block[3] = { (guint32) find_number (args, "wgr", "workgroup_size") };

  /* rocprof flattens both sizes, and counts the grid in work-items. */
  if (block[0] > 0)
    {
      details->grid[0] = (find_number (args, "grd", "grid_size") + block[0] - 1) / block[0];
      details->grid[1] = details->grid[2] = block[1] = block[2] = 1;
    }
  read_sizes (lull_json_get (args, "grid"), details->grid);
  read_sizes (lull_json_get (args, "block"), block);
  find_sizes (xla, "grid:", details->grid, 3);
  find_sizes (xla, "block:", block, 3);
  find_sizes (xla, "regs:", &registers, 1);
  find_sizes (xla, "static_shared:", &shared, 1);
  find_sizes (xla, "dynamic_shared:", &dynamic, 1);

  for (int i = 0; i < 3; i++)
    details->block[i] = block[i];
  details->registers_per_thread = registers;
  details->shared_bytes = shared + dynamic;
  details->multiprocessors = lull_json_get_integer (args, "multiprocessors of context", 0);
}

/* "train.py(54): step;train.py(80): <module>" */
static void
read_python_stack (LullDetails *details, LullJsonValue stack)
{
  g_autofree char *text = lull_json_dup_text (stack, NULL);
  g_auto (GStrv) frames = g_strsplit (text, ";", MAX_FRAMES);

  for (char **frame = frames; *frame != NULL; frame++)
    {
      char *separator = strstr (*frame, "): ");

      if (separator != NULL)
        separator[1] = '\0';
      if (**frame != '\0')
        lull_vocabulary_add_frame (details, separator != NULL ? separator + strlen ("): ") : *frame,
                                   separator != NULL ? *frame : NULL);
    }
}

static void
read_cropped_stack (LullDetails *details, LullJsonValue stack)
{
  LullJsonCursor frames = lull_json_enter (stack, LULL_JSON_ARRAY);
  LullJsonValue frame;

  while (details->stack->len < MAX_FRAMES && lull_json_next_element (&frames, &frame))
    {
      g_autofree char *symbol = lull_json_dup_text (lull_json_get (frame, "symbol"), NULL);
      g_autofree char *module = lull_json_dup_text (lull_json_get (frame, "module"), NULL);

      lull_vocabulary_add_frame (details, symbol, module);
    }
}

/* By PyTorch's names for its scalar types; 0 for one that is not known. */
static gint64
get_element_bytes (LullJsonValue type)
{
  static const struct
  {
    const char *start;
    gint64 bytes;
  } types[] = {
    { "Float8", 1 },      { "Float4", 1 },       { "Float", 4 },          { "Double", 8 }, { "Half", 2 },
    { "BFloat16", 2 },    { "Byte", 1 },         { "Char", 1 },           { "Bool", 1 },   { "Short", 2 },
    { "Int", 4 },         { "Long", 8 },         { "UInt16", 2 },         { "UInt32", 4 }, { "UInt64", 8 },
    { "ComplexHalf", 4 }, { "ComplexFloat", 8 }, { "ComplexDouble", 16 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (lull_json_starts_with (type, types[i].start))
      return types[i].bytes;
  return 0;
}

/* The size of a collective is that of its larger side, as NCCL's own tests count it. */
static void
read_message_size (LullDetails *details, LullJsonValue args)
{
  gint64 n_in = lull_json_get_integer (args, "In msg nelems", -1);
  gint64 n_out = n_in >= 0 ? lull_json_get_integer (args, "Out msg nelems", 0) : 0;
  gint64 element_bytes = n_in >= 0 ? get_element_bytes (lull_json_get (args, "dtype")) : 0;
  g_autofree char *text = NULL;

  if (element_bytes == 0 || MAX (n_in, n_out) > G_MAXINT64 / element_bytes)
    return;
  text = g_strdup_printf ("%" G_GINT64_FORMAT, MAX (n_in, n_out) * element_bytes);
  lull_details_add (details, (LullName){ "Bytes", LULL_PRIVACY_VENDOR }, (LullName){ text, LULL_PRIVACY_VENDOR });
}

void
lull_chrome_add_details (LullJsonValue event, LullDetails *details)
{
  LullJsonValue args = lull_json_get (event, "args");
  LullJsonCursor members = lull_json_enter (args, LULL_JSON_OBJECT);
  LullJsonValue key, value;

  if (lull_json_is (lull_json_get (event, "name"), "[memory]"))
    add_argument (details, lull_json_text ("Thread"), lull_json_get (event, "tid"));
  read_launch (details, args);
  read_message_size (details, args);
  read_python_stack (details, lull_json_get (args, "Call stack"));
  read_cropped_stack (details, lull_json_get (args, "call stack"));
  while (details->fields != NULL && details->fields->len < MAX_FIELDS && lull_json_next_member (&members, &key, &value))
    add_argument (details, key, value);
}
