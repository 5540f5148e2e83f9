#include "import/protobuf/nsys-rep/lull-rep-survey.h"

#include <stdlib.h>

#include "model/lull-sorted.h"

typedef struct
{
  guint64 thread;
  guint64 link;
  gint64 rowid;
  gint is_claimed;
} Backtrace;

struct _LullRepSurvey
{
  const LullRep *rep;
  LullNsysTarget *target;
  gint *is_searched; /* for domains, by block */

  GMutex lock;
  GArray *backtraces; /* sorted by thread and link; NULL if the report has none */
};

typedef void (*Visit) (LullRepSurvey *self, const LullRepRecord *record, gint64 rowid);

/* Damage is left for the reading to find. */
static void
search_block (LullRepSurvey *self, guint block, guint32 body, Visit visit)
{
  const LullRepFile *file = self->rep->file;
  g_auto (LullRepBuffer) buffer = { 0 };
  gint64 rowid = (gint64) block * file->records_per_block;
  LullRepRecord record;
  LullWireField field;

  if (!lull_builder_check (self->rep->tables->builder, NULL))
    return;

  for (LullWire records = lull_rep_file_get_records (file, block, &buffer); lull_wire_next (&records, &field); rowid++)
    if (field.number == LULL_REP_EVENT && lull_rep_peek (lull_wire_enter (&field)) == body
        && lull_rep_record_decode (&record, lull_wire_enter (&field), file->n_strings) == LULL_REP_SOUND)
      visit (self, &record, rowid);
}

static Backtrace
identify_call (const LullRepRecord *record, gint64 rowid)
{
  return (Backtrace){ record->fields.values[LULL_REP_HOST_THREAD], record->fields.values[LULL_REP_LINK], rowid };
}

static int
compare_calls (gconstpointer a, gconstpointer b)
{
  const Backtrace *first = a;
  const Backtrace *second = b;

  if (first->thread != second->thread)
    return LULL_COMPARE (first->thread, second->thread);
  return LULL_COMPARE (first->link, second->link);
}

static int
compare_backtraces (gconstpointer a, gconstpointer b)
{
  int order = compare_calls (a, b);

  return order != 0 ? order : LULL_COMPARE (((const Backtrace *) a)->rowid, ((const Backtrace *) b)->rowid);
}

static void
visit_backtrace (LullRepSurvey *self, const LullRepRecord *record, gint64 rowid)
{
  if (record->plan->kind->use != LULL_REP_USE_BACKTRACE)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Backtrace backtrace = identify_call (record, rowid);

  g_array_append_val (self->backtraces, backtrace);
}

static void
search_for_backtraces (guint block, guint worker, gpointer data)
{
  search_block (data, block, LULL_REP_HOST, visit_backtrace);
}

LullRepSurvey *
lull_rep_survey_new (const LullRep *rep, LullNsysTarget *target)
{
  LullRepSurvey *self = g_new0 (LullRepSurvey, 1);

  self->rep = rep;
  self->target = target;
  self->is_searched = g_new0 (gint, rep->file->n_blocks);
  g_mutex_init (&self->lock);
  if (lull_rep_mentions_backtraces (rep))
    {
      self->backtraces = g_array_new (FALSE, FALSE, sizeof (Backtrace));
      lull_parallel_for (rep->file->n_blocks, search_for_backtraces, self);
      g_array_sort (self->backtraces, compare_backtraces);
    }
  return self;
}

void
lull_rep_survey_free (LullRepSurvey *self)
{
  g_clear_pointer (&self->backtraces, g_array_unref);
  g_mutex_clear (&self->lock);
  g_free (self->is_searched);
  g_free (self);
}

void
lull_rep_survey_note_nvtx (LullRepSurvey *self, const LullRepRecord *record)
{
  const LullRepFields *fields = &record->fields;

  if (fields->values[LULL_REP_NVTX_TYPE] != LULL_NSYS_NVTX_DOMAIN_CREATED)
    return;

  g_autofree char *text = lull_wire_find_text (record->body, LULL_REP_NVTX_TEXT);
  const char *name = text != NULL ? text : "";

  if (lull_rep_has_field (fields->numbers, LULL_REP_NVTX_TEXT_ID))
    name = lull_rep_get_string (self->rep, fields->values[LULL_REP_NVTX_TEXT_ID]);
  lull_nsys_define_domain (self->target, fields->values[LULL_REP_NVTX_THREAD],
                           (gint64) lull_rep_fields_get_number (fields, LULL_REP_NVTX_DOMAIN), name);
}

void
lull_rep_survey_note_block (LullRepSurvey *self, guint block)
{
  g_atomic_int_set (&self->is_searched[block], TRUE);
}

static void
visit_nvtx (LullRepSurvey *self, const LullRepRecord *record, gint64 rowid)
{
  lull_rep_survey_note_nvtx (self, record);
}

void
lull_rep_survey_find_domain (LullRepSurvey *self, guint64 global_id, gint64 domain)
{
  for (guint block = 0; block < self->rep->file->n_blocks; block++)
    {
      if (g_atomic_int_get (&self->is_searched[block]))
        continue;
      if (lull_nsys_knows_domain (self->target, global_id, domain))
        return;
      search_block (self, block, LULL_REP_NVTX, visit_nvtx);
      lull_rep_survey_note_block (self, block);
    }
}

gboolean
lull_rep_survey_has_backtraces (const LullRepSurvey *self)
{
  return self->backtraces != NULL;
}

gint64
lull_rep_survey_claim_backtrace (LullRepSurvey *self, const LullRepRecord *call)
{
  Backtrace key = identify_call (call, 0);

  if (G_LIKELY (self->backtraces == NULL) || self->backtraces->len == 0 || key.link == 0)
    return -1;

  Backtrace *found = bsearch (&key, self->backtraces->data, self->backtraces->len, sizeof key, compare_calls);

  if (found == NULL)
    return -1;
  g_atomic_int_set (&found->is_claimed, TRUE);
  return found->rowid;
}

GArray *
lull_rep_survey_list_unclaimed (const LullRepSurvey *self)
{
  GArray *rowids = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; self->backtraces != NULL && i < self->backtraces->len; i++)
    if (!g_array_index (self->backtraces, Backtrace, i).is_claimed)
      g_array_append_val (rowids, g_array_index (self->backtraces, Backtrace, i).rowid);
  g_array_sort (rowids, lull_compare_int64);
  return rowids;
}
