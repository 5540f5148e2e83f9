/* Ranks that were merged into one file, as SGLang does it: each pid gets its rank's label, as in "[TP01-DP00] 500", and
 * everything else stays as it was, so that correlation ids and GPU numbers repeat. */

#include "import/json/chrome/lull-chrome-trace.h"

#define GPU_BITS 16
#define MAX_RANKS 4096

struct _LullChromeRank
{
  char *label;
  gint64 process; /* stands for all of its pids */
  gint64 number;
  guint index;
  const LullChromeGroup *host; /* the pid of its threads; nullable */
  GHashTable *gpus;            /* the numbers of those that it used */
};

void
lull_chrome_rank_free (LullChromeRank *self)
{
  g_hash_table_unref (self->gpus);
  g_free (self->label);
  g_free (self);
}

/* Takes the tensor-parallel rank from the label. If that is in use, takes the position, since ranks come in order. */
static gint64
choose_number (const GPtrArray *ranks, const char *label)
{
  gint64 number = g_ascii_strtoll (label + strlen ("[TP"), NULL, 10);

  for (guint i = 0; i < ranks->len; i++)
    if (((const LullChromeRank *) ranks->pdata[i])->number == number)
      return ranks->len;
  return number;
}

static LullChromeRank *
find_rank (LullChromeTrace *self, const char *label)
{
  LullChromeRank *rank;

  for (guint i = self->ranks->len; i-- > 0;)
    if (g_str_equal (((LullChromeRank *) self->ranks->pdata[i])->label, label))
      return self->ranks->pdata[i];
  if (self->ranks->len == MAX_RANKS)
    return NULL;

  rank = g_new (LullChromeRank, 1);
  *rank = (LullChromeRank){
    .label = g_strdup (label),
    .process = lull_chrome_number_word (self, lull_json_text (label)),
    .number = choose_number (self->ranks, label),
    .index = self->ranks->len,
    .gpus = g_hash_table_new (NULL, NULL),
  };
  g_ptr_array_add (self->ranks, rank);
  lull_builder_set_process_origin (self->builder, rank->process, (LullOrigin){ rank->number });
  return rank;
}

void
lull_chrome_find_rank (LullChromeTrace *self, LullChromeGroup *process)
{
  const char *end = strstr (process->label, "] ");
  g_autofree char *label = end != NULL ? g_strndup (process->label, end + 1 - process->label) : NULL;

  if (label == NULL || !g_regex_match_simple ("^\\[TP\\d{1,6}(-[DPE]P\\d{1,6}){0,3}\\]$", label, 0, 0))
    return;
  process->rank = find_rank (self, label);
  lull_json_to_integer (lull_json_text (end + strlen ("] ")), &process->number);
}

static gint64
get_gpu_id (const LullChromeRank *rank, gint64 number)
{
  return (gint64) rank->index << GPU_BITS | (number & ((1 << GPU_BITS) - 1));
}

void
lull_chrome_add (LullChromeTrace *self, LullChromeItem *item)
{
  const LullChromeGroup *process =
      self->ranks->len > 0 ? lull_chrome_lookup (self->groups, item->pid, LULL_WHOLE_GROUP) : NULL;
  LullChromeRank *rank = process != NULL ? process->rank : NULL;

  if (rank != NULL)
    {
      if (rank->host == NULL && (item->key.kind == LULL_TRACK_CALLS || item->key.kind == LULL_TRACK_RANGES)
          && item->key.gpu == LULL_NO_ID && process->number > 0)
        rank->host = process;
      item->key.process = rank->process;
      item->needs &= ~LULL_NEEDS_PROCESS;
    }
  if (rank != NULL && item->key.gpu != LULL_NO_ID)
    {
      gint64 number = item->key.gpu;

      item->key.gpu = get_gpu_id (rank, number);
      if (g_hash_table_add (rank->gpus, GINT_TO_POINTER (number)))
        lull_builder_set_gpu_origin (self->builder, item->key.gpu, number, (LullOrigin){ rank->number });
    }
  lull_chrome_queue_add (self->queue, item);
}

void
lull_chrome_set_gpu (LullChromeTrace *self, gint64 number, const LullGpuFacts *facts)
{
  if (self->ranks->len == 0)
    lull_builder_set_gpu (self->builder, number, facts);
  for (guint i = 0; i < self->ranks->len; i++)
    {
      const LullChromeRank *rank = self->ranks->pdata[i];

      if (g_hash_table_contains (rank->gpus, GINT_TO_POINTER (number)))
        lull_builder_set_gpu (self->builder, get_gpu_id (rank, number), facts);
    }
}

static void
pass_name (gpointer key, gpointer value, gpointer data)
{
  const LullChromeGroup *group = key;
  LullChromeTrace *self = data;
  const LullChromeGroup *process =
      g_hash_table_lookup (self->groups, &(LullChromeGroup){ group->pid, LULL_WHOLE_GROUP });
  const LullChromeRank *rank = process != NULL ? process->rank : NULL;

  if (rank == NULL || rank->host != process)
    return;
  if (group == process)
    {
      g_autofree char *name = g_str_has_prefix (group->label, rank->label)
                                  ? g_strdup (rank->label)
                                  : g_strconcat (rank->label, " ", group->label, NULL);

      lull_builder_set_process (self->builder, rank->process, group->number,
                                lull_builder_intern (self->builder, (LullName){ name, LULL_PRIVACY_USER }));
    }
  else if (group->name != LULL_NO_NAME)
    lull_builder_name_thread (self->builder, rank->process, group->tid, group->name);
}

void
lull_chrome_name_ranks (LullChromeTrace *self)
{
  if (self->ranks->len > 0)
    g_hash_table_foreach (self->groups, pass_name, self);
}
