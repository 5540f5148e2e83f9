/* The machine and the options of a recording, under the names that an export gives them. */

#include "import/protobuf/nsys-rep/lull-rep.h"

#define MACHINE_TABLE "TARGET_INFO_SYSTEM_ENV"
#define OPTIONS_TABLE "META_DATA_CAPTURE"

#define MAX_DEPTH 3
#define ANY_VALUE (-1)

enum
{
  SESSION_MACHINE = 1,
  SESSION_OPTIONS = 2,
  OPTIONS_HOST = 9,
  OPTIONS_PROCESS = 26,
  PROCESS_COMMAND = 10,
  PROCESS_ARGUMENT = 11,
  PROCESS_VARIABLE = 30,
  PROPERTY_ENVIRONMENT = 610,
  RECORDER_VERSION = 6,
  RECORDER_COMMAND = 25,
};

static const struct
{
  guint64 id;
  const char *name;
} properties[] = {
  { 1, "CpuCores" },
  { 13, "CpuDescription" },
  { 170, "TargetInstallDir" },
  { 205, "NvDriverVersion" },
  { 601, "SoftwarePlatform" },
  { 605, "OsDescription" },
  { 611, "CudaDriverVersion" },
  { 618, "SoftwareReleaseVersion" },
  { 619, "Hostname" },
};

/* The path of fields to an option, a value of it, and what an export says then. CUDA's options have moved from the
 * process to field 92. */
static const struct
{
  guint32 path[MAX_DEPTH + 1];
  gint64 number;
  const char *name;
  const char *value;
} options[] = {
  { { 2, 1 }, 12, "CAPTURE_EVENT_TYPE", "NvtxEvents" },
  { { 2, 1 }, 123, "CAPTURE_EVENT_TYPE", "Cuda" },
  { { 2, 1 }, 127, "CAPTURE_EVENT_TYPE", "OSRuntime" },
  { { 2, 1 }, 128, "CAPTURE_EVENT_TYPE", "CuDNN" },
  { { 2, 1 }, 129, "CAPTURE_EVENT_TYPE", "CuBLAS" },
  { { 2, 1 }, 162, "CAPTURE_EVENT_TYPE", "OpenACC" },
  { { 18, 1 }, 1, "MPI_TRACE_OPTIONS:COLLECT_MPI_TRACE", "true" },
  { { 44 }, 1, "COLLECT_GPU_CTX_SW_TRACE", "true" },
  { { 69, 1 }, 1, "LINUX_PERF_OPTIONS:COLLECT_CPU_CTXSW_TRACE", "true" },
  { { 69, 3 }, 1, "LINUX_PERF_OPTIONS:COLLECT_IP_BACKTRACE_SAMPLES", "true" },
  { { 70, 1 }, ANY_VALUE, "GPU_METRICS_OPTIONS:SAMPLING_FREQUENCY", "set" },
  { { OPTIONS_PROCESS, 42 }, 0, "CUDA_SKIP_SOME_API_CALLS", "false" },
  { { 92, 3 }, 0, "CUDA_SKIP_SOME_API_CALLS", "false" },
  { { OPTIONS_PROCESS, 43 }, 1, "COLLECT_GPU_MEMORY_USAGE", "true" },
  { { 92, 4 }, 1, "COLLECT_GPU_MEMORY_USAGE", "true" },
  { { OPTIONS_PROCESS, 44 }, 1, "COLLECT_UVM_CPU_PAGE_FAULTS", "true" },
  { { OPTIONS_PROCESS, 48 }, 1, "COLLECT_UVM_GPU_PAGE_FAULTS", "true" },
  { { OPTIONS_PROCESS, 49, 1 }, 1, "CUDA_GRAPH_TRACE_OPTIONS:MODE", "Node" },
  { { 92, 9, 1 }, 1, "CUDA_GRAPH_TRACE_OPTIONS:MODE", "Node" },
};

/* Options whose fields are not known, or not in every version, by what the profiler's command line has. */
static const struct
{
  const char *pattern;
  const char *name;
} arguments[] = {
  { " --cudabacktrace[= ]all", "CUDA_BACKTRACE_OPTIONS:COLLECT_OTHER_BACKTRACES" },
  { " --cuda-um-cpu-page-faults[= ]true", "COLLECT_UVM_CPU_PAGE_FAULTS" },
  { " --cuda-um-gpu-page-faults[= ]true", "COLLECT_UVM_GPU_PAGE_FAULTS" },
};

/* The variables are separated by zero bytes here, and by semicolons in an export. */
static void
add_environment (LullRep *self, LullWire variables)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (const guint8 *at = variables.at; at != variables.end; at++)
    g_string_append_c (text, *at != '\0' ? *at : ';');
  lull_rep_add_pair (self, MACHINE_TABLE, "DeviceEnvironment", text->str);
}

static void
add_text (LullRep *self, const char *table, const char *name, LullWire message, guint32 field)
{
  g_autofree char *text = lull_wire_find_text (message, field);

  if (text != NULL)
    lull_rep_add_pair (self, table, name, text);
}

static void
add_machine (LullRep *self, LullWire list)
{
  LullWireField field;

  while (lull_wire_next (&list, &field))
    {
      LullWire property = lull_wire_enter (&field);
      guint64 id = lull_wire_find_varint (property, 1, 0);

      if (id == PROPERTY_ENVIRONMENT)
        add_environment (self, lull_wire_find_message (property, 2));
      for (guint i = 0; i < G_N_ELEMENTS (properties); i++)
        if (properties[i].id == id)
          add_text (self, MACHINE_TABLE, properties[i].name, property, 2);
    }
}

static gboolean
has_option (LullWire message, const guint32 *path, gint64 number)
{
  LullWireField field;

  for (; path[1] != 0; path++)
    message = lull_wire_find_message (message, *path);
  while (lull_wire_next (&message, &field))
    if (lull_wire_is (&field, *path, LULL_WIRE_VARINT) && (number == ANY_VALUE || field.value == (guint64) number))
      return TRUE;
  return FALSE;
}

static void
add_argument (LullRep *self, guint place, const LullWireField *argument)
{
  g_autofree char *name = g_strdup_printf ("PROCESS_0:ARGUMENT_%u", place);
  g_autofree char *value = lull_wire_dup_text (argument);

  lull_rep_add_pair (self, OPTIONS_TABLE, name, value);
}

static void
add_variable (LullRep *self, LullWire variable)
{
  g_autofree char *name = lull_wire_find_text (variable, 1);
  g_autofree char *value = lull_wire_find_text (variable, 2);
  g_autofree char *assignment = name != NULL ? g_strconcat (name, "=", value, NULL) : g_strdup ("");

  lull_rep_add_pair (self, OPTIONS_TABLE, "PROCESS_0:ENVIRONMENT_VARIABLE", assignment);
}

static void
add_process (LullRep *self, LullWire process)
{
  guint n_arguments = 0;
  LullWireField field;

  add_text (self, OPTIONS_TABLE, "PROCESS_0:COMMAND", process, PROCESS_COMMAND);
  while (lull_wire_next (&process, &field) && lull_rep_check (self, NULL))
    if (field.number == PROCESS_ARGUMENT)
      add_argument (self, n_arguments++, &field);
    else if (field.number == PROCESS_VARIABLE)
      add_variable (self, lull_wire_enter (&field));
}

static gboolean
was_started_with (const LullRep *self, const char *pattern)
{
  g_autofree char *command = lull_wire_find_text (self->file->recorder, RECORDER_COMMAND);

  return command != NULL && g_regex_match_simple (pattern, command, 0, 0);
}

/* The profiler records the time that it takes to set a feature up, under the feature's name. */
gboolean
lull_rep_mentions_backtraces (const LullRep *self)
{
  for (guint i = 0; i < self->file->n_strings; i++)
    if (g_str_has_prefix (lull_rep_get_string (self, i), "CUDA backtrace"))
      return TRUE;
  return was_started_with (self, " --cudabacktrace[= ](?!none|false)");
}

/* It reads "2022.4.1.21-0db2c85". */
static void
set_version (const LullRep *self)
{
  g_autofree char *text = lull_wire_find_text (self->file->recorder, RECORDER_VERSION);
  g_autofree char *version = text != NULL ? g_strndup (text, MIN (strspn (text, "0123456789."), 32)) : g_strdup ("");

  if (*version != '\0')
    lull_builder_set_fact (self->tables->builder, LULL_FACT_TOOL_VERSION, version, LULL_PRIVACY_VENDOR);
}

void
lull_rep_add_session (LullRep *self)
{
  LullWire machine = lull_wire_find_message (self->file->session, SESSION_MACHINE);
  LullWire chosen = lull_wire_find_message (self->file->session, SESSION_OPTIONS);

  add_machine (self, lull_wire_find_message (machine, 2));
  add_text (self, OPTIONS_TABLE, "DEVICE_DISPLAY_NAME", chosen, OPTIONS_HOST);
  add_process (self, lull_wire_find_message (chosen, OPTIONS_PROCESS));
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    if (has_option (chosen, options[i].path, options[i].number))
      lull_rep_add_pair (self, OPTIONS_TABLE, options[i].name, options[i].value);
  for (guint i = 0; i < G_N_ELEMENTS (arguments); i++)
    if (was_started_with (self, arguments[i].pattern))
      lull_rep_add_pair (self, OPTIONS_TABLE, arguments[i].name, "true");
  set_version (self);
}
