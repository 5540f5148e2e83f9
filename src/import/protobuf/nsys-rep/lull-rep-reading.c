/* Reads the blocks of a report on all cores, and hands each record to the export's schema as a row. */

#include "import/protobuf/nsys-rep/lull-rep-finder.h"
#include "import/protobuf/nsys-rep/lull-rep-generic.h"
#include "import/protobuf/nsys-rep/lull-rep-remarks.h"
#include "import/protobuf/nsys-rep/lull-rep-survey.h"

#define RECORDS_PER_JOB 112000

/* How many records around a job may hold the call that one of its own nests in. */
#define NEIGHBORS 512

#define N_TYPES 256
#define TEXT_CHUNK_BYTES 1024

typedef struct
{
  guint64 by_kind[LULL_REP_MAX_KINDS];
  guint64 unknown[N_TYPES]; /* by type; the last stands for all higher ones */
  guint64 unreadable;
  guint64 generic;
} Counts;

typedef struct
{
  LullScan *scan;
  LullRepBuffer buffer;
  GStringChunk *texts;
  LullMemo domains; /* those that were searched for */
  GByteArray *remarks;
  Counts counts;
} Worker;

typedef struct
{
  LullRep *rep;
  LullNsysTarget *target;
  LullRepLayouts *layouts;
  LullRepSurvey *survey;
  Worker *workers;
  Counts counts; /* of the workers that have ended */

  guint blocks_per_job;
  guint n_jobs;
  LullEdges **edges; /* by job, like the next */
  GByteArray **remarks;
} Reading;

static Worker *
get_worker (Reading *self, guint index)
{
  static const LullTableSet part = { &lull_nsys_schema, 0, 1 };
  Worker *worker = &self->workers[index];

  if (worker->scan == NULL)
    {
      worker->scan = lull_scan_new (lull_database_open (self->rep->tables, ""), &part, self->target);
      worker->texts = g_string_chunk_new (TEXT_CHUNK_BYTES);
      lull_memo_init (&worker->domains);
    }
  return worker;
}

static void
end_worker (Reading *self, Worker *worker)
{
  if (worker->scan == NULL)
    return;

  for (guint i = 0; i < LULL_REP_MAX_KINDS; i++)
    self->counts.by_kind[i] += worker->counts.by_kind[i];
  for (guint i = 0; i < N_TYPES; i++)
    self->counts.unknown[i] += worker->counts.unknown[i];
  self->counts.unreadable += worker->counts.unreadable;
  self->counts.generic += worker->counts.generic;

  lull_memo_clear (&worker->domains);
  g_string_chunk_free (worker->texts);
  lull_rep_buffer_clear (&worker->buffer);
  lull_scan_free (worker->scan);
  *worker = (Worker){ 0 };
}

static inline void
get_row (Worker *worker, const LullRepRecord *record, LullCell *row)
{
  worker->scan->table = record->plan->table;
  worker->scan->table_index = record->plan->table_index;
  lull_rep_fields_get_row (&record->fields, &record->plan->selection, worker->texts, row);
}

static inline void
read_row (Worker *worker, const LullRepRecord *record)
{
  LullCell row[LULL_MAX_COLUMNS];

  get_row (worker, record, row);
  record->plan->table->read (worker->scan, row);
}

static inline void
read_call (Worker *worker, const LullRepRecord *record, gint64 stack_rowid)
{
  LullCell row[LULL_MAX_COLUMNS];

  get_row (worker, record, row);
  lull_nsys_add_call (worker->scan, row, stack_rowid);
}

static void
read_sample (Worker *worker, const LullRepRecord *record)
{
  LullWire innermost = lull_rep_fields_get_bytes (&record->fields, record->plan->frames);
  const LullCell frame[] = {
    lull_cell_of_number ((gint64) lull_wire_find_varint (innermost, LULL_REP_FRAME_SYMBOL, G_MAXUINT32)),
    lull_cell_of_number ((gint64) lull_wire_find_varint (innermost, LULL_REP_FRAME_MODULE, G_MAXUINT32)),
  };
  LullCell row[LULL_MAX_COLUMNS];

  get_row (worker, record, row);
  lull_nsys_add_sample (worker->scan, row, innermost.at != NULL ? frame : NULL);
}

static void
read_nvtx (Reading *self, Worker *worker, LullRepRecord *record)
{
  LullRepFields *fields = &record->fields;
  guint64 thread = fields->values[LULL_REP_NVTX_THREAD];
  guint64 domain = lull_rep_fields_get_number (fields, LULL_REP_NVTX_DOMAIN);

  lull_rep_survey_note_nvtx (self->survey, record);
  if (domain != 0 && !lull_memo_find (&worker->domains, lull_nsys_process (thread), domain)->is_used)
    {
      lull_rep_survey_find_domain (self->survey, thread, (gint64) domain);
      lull_memo_add (&worker->domains, lull_nsys_process (thread), domain, 0);
    }

  /* A range can only end in the process where it began. */
  if (lull_nsys_process (lull_rep_fields_get_number (fields, LULL_REP_NVTX_END_THREAD)) != lull_nsys_process (thread))
    fields->values[LULL_REP_NVTX_END_THREAD] = 0;
  read_row (worker, record);
}

/* Which field is the fault count and which the kind of access is assumed from the order of the export's columns: they
 * were equal in every record that could be compared. If the assumption is wrong, kinds beyond the last valid one
 * appear, and are reported as unreadable. */
static void
read_gpu_fault (Worker *worker, const LullRepRecord *record)
{
  const guint64 last_access = 4;

  worker->counts.unreadable += record->fields.values[LULL_REP_FAULT_ACCESS] > last_access;
  read_row (worker, record);
}

/* Returns FALSE if the report cannot be trusted. */
static inline gboolean
read_event (Reading *self, Worker *worker, const guint8 *bytes, gsize size)
{
  LullWire event = lull_wire_new (bytes, size);
  LullRepRecord record;
  LullRepVerdict verdict = lull_rep_record_decode (&record, event, self->rep->file->n_strings);

  if (G_UNLIKELY (verdict != LULL_REP_SOUND))
    worker->counts.unreadable++;
  else if (G_UNLIKELY (record.plan->index <= LULL_REP_KIND_UNKNOWN_WORK))
    worker->counts.unknown[MIN (record.type, N_TYPES - 1)]++;
  else
    worker->counts.by_kind[record.plan->index]++;

  switch (record.plan->kind->use)
    {
    case LULL_REP_USE_ROW:
      read_row (worker, &record);
      break;
    case LULL_REP_USE_CALL:
      read_call (worker, &record, lull_rep_survey_claim_backtrace (self->survey, &record));
      break;
    case LULL_REP_USE_SAMPLE:
      read_sample (worker, &record);
      break;
    case LULL_REP_USE_GPU_FAULT:
      read_gpu_fault (worker, &record);
      break;
    case LULL_REP_USE_NVTX:
      read_nvtx (self, worker, &record);
      lull_rep_remarks_keep (worker->remarks, &record, event);
      break;
    case LULL_REP_USE_DIAGNOSTIC:
    case LULL_REP_USE_PROCESS:
      lull_rep_remarks_keep (worker->remarks, &record, event);
      break;
    case LULL_REP_USE_BACKTRACE:
    case LULL_REP_USE_NONE:
      break;
    }
  return verdict != LULL_REP_MISPLACED;
}

static gboolean
read_block (Reading *self, Worker *worker, guint block)
{
  const LullRepFile *file = self->rep->file;
  LullWire records = lull_rep_file_get_records (file, block, &worker->buffer);
  LullScan *scan = worker->scan;
  gint64 first = (gint64) block * file->records_per_block;
  LullWireField field;

  for (scan->rowid = first; lull_wire_next (&records, &field); scan->rowid++)
    if (G_LIKELY (lull_wire_is (&field, LULL_REP_EVENT, LULL_WIRE_BYTES)))
      {
        if (!read_event (self, worker, field.bytes, field.value))
          return FALSE;
      }
    else if (lull_wire_is (&field, LULL_REP_GENERIC_EVENT, LULL_WIRE_BYTES))
      {
        worker->counts.generic++;
        worker->counts.unreadable += !lull_rep_layouts_read (self->layouts, scan, lull_wire_enter (&field));
      }
    else
      return FALSE;

  lull_rep_survey_note_block (self->survey, block);
  return !records.damaged && scan->rowid - first == lull_rep_file_count_records (file, block);
}

/* Shows the scan the calls among another job's records, from the place @from up to @to. */
static void
read_neighbors (Reading *self, Worker *worker, guint block, guint from, guint to)
{
  LullWire records = lull_rep_file_get_records (self->rep->file, block, &worker->buffer);
  LullRepRecord record;
  LullWireField field;

  worker->scan->is_neighbor = TRUE;
  for (guint place = 0; place < to && lull_wire_next (&records, &field); place++)
    if (place >= from && field.number == LULL_REP_EVENT
        && lull_rep_record_decode (&record, lull_wire_enter (&field), self->rep->file->n_strings) == LULL_REP_SOUND
        && record.plan->kind->use == LULL_REP_USE_CALL)
      read_call (worker, &record, -1);
  worker->scan->is_neighbor = FALSE;
}

static gboolean
read_job (LullBatch *batch, guint job, guint worker_index, gpointer data, GError **error)
{
  Reading *self = data;
  const LullRepFile *file = self->rep->file;
  Worker *worker = get_worker (self, worker_index);
  guint first = job * self->blocks_per_job;
  guint end = MIN (first + self->blocks_per_job, file->n_blocks);
  gboolean is_sound = TRUE;

  worker->scan->batch = batch;
  worker->scan->edges = self->edges[job];
  worker->remarks = self->remarks[job];

  if (first > 0)
    read_neighbors (self, worker, first - 1, MAX (file->records_per_block, NEIGHBORS) - NEIGHBORS, G_MAXUINT);
  for (guint block = first; block < end && is_sound; block++)
    is_sound = read_block (self, worker, block);
  if (end < file->n_blocks)
    read_neighbors (self, worker, end, 0, NEIGHBORS);
  lull_scan_flush_calls (worker->scan);
  return is_sound || lull_rep_file_fail (file, error);
}

/* A backtrace whose call was not traced stands for that call. */
static void
read_unclaimed_backtraces (Reading *self, Worker *worker)
{
  g_autoptr (GArray) rowids = lull_rep_survey_list_unclaimed (self->survey);
  g_autoptr (LullRepFinder) finder = lull_rep_finder_new (self->rep->file);
  LullRepRecord record;

  for (guint i = 0; i < rowids->len; i++)
    {
      worker->scan->rowid = g_array_index (rowids, gint64, i);
      if (lull_rep_finder_get (finder, worker->scan->rowid, &record)
          && record.plan->kind->use == LULL_REP_USE_BACKTRACE)
        read_call (worker, &record, worker->scan->rowid);
    }
  lull_scan_flush_calls (worker->scan);
}

static void
add_notices (const Reading *self, LullBuilder *builder)
{
  for (guint i = 0; i < lull_rep_n_kinds; i++)
    {
      const LullRepKind *kind = &lull_rep_kinds[i];
      LullRepLoss loss = kind->loss;

      if (kind->use == LULL_REP_USE_BACKTRACE && !lull_rep_survey_has_backtraces (self->survey))
        loss = LULL_REP_NEEDS_EXPORT;
      if (self->counts.by_kind[i] > 0 && loss != LULL_REP_NO_LOSS)
        lull_builder_add_notice (builder, loss == LULL_REP_NOT_SHOWN ? LULL_NOTICE_NOT_SHOWN : LULL_NOTICE_NEEDS_EXPORT,
                                 self->counts.by_kind[i], kind->title);
    }

  for (guint type = 0; type < N_TYPES; type++)
    if (self->counts.unknown[type] > 0)
      {
        g_autofree char *text = g_strdup_printf ("events of type %u%s", type, type == N_TYPES - 1 ? " or higher" : "");

        lull_builder_add_notice (builder, LULL_NOTICE_NEEDS_EXPORT, self->counts.unknown[type], text);
      }

  if (self->counts.unreadable > 0)
    lull_builder_add_notice (builder, LULL_NOTICE_NEEDS_EXPORT, self->counts.unreadable,
                             "events that are damaged or have a new layout");
  lull_rep_layouts_add_notices (self->layouts, builder);
}

/* The facts ask which tables have rows. */
static void
mark_tables (const Reading *self)
{
  for (guint i = 0; i < lull_rep_n_kinds; i++)
    if (self->counts.by_kind[i] > 0 && lull_rep_kinds[i].body == LULL_REP_GPU)
      lull_rep_add_row (self->rep, lull_rep_kinds[i].table, "start", &(LullCell){ 0 });
}

static gboolean
finish (Reading *self, GError **error)
{
  LullBuilder *builder = self->rep->tables->builder;

  if (self->counts.generic != self->rep->file->n_generic_events)
    return lull_rep_file_fail (self->rep->file, error);
  lull_rep_remarks_add (self->rep, self->remarks, self->n_jobs);
  mark_tables (self);

  g_autoptr (LullBatch) batch = lull_batch_new (builder);
  Worker *worker = get_worker (self, 0);

  worker->scan->batch = batch;
  read_unclaimed_backtraces (self, worker);
  for (guint i = 1; i < self->n_jobs; i++)
    lull_edges_take (self->edges[0], self->edges[i]);
  lull_scan_read_edges (worker->scan, self->edges[0]);
  lull_nsys_rename_processes (worker->scan);
  lull_nsys_set_facts (worker->scan->database, builder);
  end_worker (self, worker);
  add_notices (self, builder);
  return lull_rep_check (self->rep, error);
}

static gboolean
read_jobs (Reading *self, GError **error)
{
  guint n_workers = lull_count_workers ();
  g_autofree Worker *workers = self->workers = g_new0 (Worker, n_workers);
  g_autofree LullEdges **edges = self->edges = g_new (LullEdges *, self->n_jobs);
  g_autofree GByteArray **remarks = self->remarks = g_new (GByteArray *, self->n_jobs);

  for (guint i = 0; i < self->n_jobs; i++)
    {
      edges[i] = lull_edges_new ();
      remarks[i] = g_byte_array_new ();
    }

  gboolean is_read = lull_builder_run (self->rep->tables->builder, self->n_jobs, read_job, self, error);

  for (guint i = 0; i < n_workers; i++)
    end_worker (self, &workers[i]);
  is_read = is_read && finish (self, error);
  for (guint i = 0; i < self->n_jobs; i++)
    {
      lull_edges_free (edges[i]);
      g_byte_array_unref (remarks[i]);
    }
  return is_read;
}

gboolean
lull_rep_read (LullRep *rep, GError **error)
{
  Reading self = { .rep = rep, .layouts = lull_rep_layouts_new (rep) };

  lull_rep_add_session (rep);
  lull_rep_add_clock (rep);

  /* The facts are set once more at the end, when the records have added to them. */
  LullDatabase *database = lull_database_open (rep->tables, "");

  self.target = lull_nsys_schema.begin (database, rep->tables->builder);
  lull_database_free (database);
  self.survey = lull_rep_survey_new (rep, self.target);
  self.blocks_per_job = MAX (RECORDS_PER_JOB / MAX (rep->file->records_per_block, 1), 1);
  self.n_jobs = MAX ((rep->file->n_blocks + self.blocks_per_job - 1) / self.blocks_per_job, 1);

  gboolean is_read = read_jobs (&self, error);

  lull_rep_survey_free (self.survey);
  lull_nsys_target_free (self.target);
  lull_rep_layouts_free (self.layouts);
  return is_read;
}
