/* What importers tell the builder beside events. */

#include "model/index/lull-builder-private.h"

/* Further texts of a notice are only counted. */
#define MAX_NOTICES 1000

void
lull_catalog_init (LullCatalog *self)
{
  self->owners = g_hash_table_new_full (lull_track_key_hash, lull_track_key_equal, g_free, NULL);
  self->gpus = lull_section_new (LULL_SECTION_GPUS);
  self->facts = lull_section_new (LULL_SECTION_FACTS);
  self->notices = lull_section_new (LULL_SECTION_NOTICES);
  self->overlong = lull_section_new (LULL_SECTION_OVERLONG);
}

void
lull_catalog_clear (LullCatalog *self)
{
  g_hash_table_unref (self->owners);
  g_array_unref (self->gpus);
  g_array_unref (self->facts);
  g_array_unref (self->notices);
  g_array_unref (self->overlong);
}

static LullTrackKey
process_key (gint64 process)
{
  return (LullTrackKey){ LULL_N_TRACK_KINDS, LULL_NO_NAME, LULL_NO_ID, process, LULL_NO_ID };
}

static LullTrackKey
gpu_key (gint64 gpu)
{
  return (LullTrackKey){ LULL_TRACK_BUSY, LULL_NO_NAME, gpu, LULL_NO_ID, LULL_NO_ID };
}

static LullTrackKey
thread_key (gint64 process, gint64 thread)
{
  return (LullTrackKey){ LULL_TRACK_CALLS, LULL_NO_NAME, LULL_NO_ID, process, thread };
}

static LullTrackKey
stream_key (gint64 gpu, gint64 process, gint64 stream)
{
  return (LullTrackKey){ LULL_TRACK_STREAM, LULL_NO_NAME, gpu, process, stream };
}

static LullTrackKey
counter_key (LullNameId title)
{
  return (LullTrackKey){ LULL_TRACK_COUNTER, title, LULL_NO_ID, LULL_NO_ID, LULL_NO_ID };
}

static LullTrackRecord
get_owner (const LullCatalog *self, LullTrackKey key)
{
  const LullTrackRecord *record = g_hash_table_lookup (self->owners, &key);

  if (record != NULL)
    return *record;
  return (LullTrackRecord){
    .key = key,
    .pid = key.process,
    .context = LULL_NO_ID,
    .scale = 1,
    .gpu_number = key.gpu,
    .gpu_origin.rank = LULL_NO_ID,
    .process_origin.rank = LULL_NO_ID,
  };
}

static LullTrackRecord *
edit_owner (LullCatalog *self, LullTrackKey key)
{
  LullTrackRecord *record = g_hash_table_lookup (self->owners, &key);

  if (record == NULL)
    {
      record = g_new (LullTrackRecord, 1);
      *record = get_owner (self, key);
      g_hash_table_add (self->owners, record);
    }
  return record;
}

static LullTrackRecord
describe_stream (const LullCatalog *self, const LullTrackKey *key)
{
  LullTrackRecord stream = get_owner (self, stream_key (key->gpu, key->process, key->id));
  LullTrackRecord anywhere = get_owner (self, stream_key (LULL_NO_ID, key->process, key->id));

  if (stream.own_name == LULL_NO_NAME)
    stream.own_name = anywhere.own_name;
  if (stream.stream_kind == LULL_STREAM_UNKNOWN)
    stream.stream_kind = anywhere.stream_kind;
  if (stream.context == LULL_NO_ID)
    stream.context = anywhere.context;
  return stream;
}

LullTrackRecord
lull_catalog_describe (const LullCatalog *self, const LullTrackKey *key)
{
  LullTrackRecord process = get_owner (self, process_key (key->process));
  LullTrackRecord gpu = get_owner (self, gpu_key (key->gpu));
  LullTrackRecord record;

  if (key->kind == LULL_TRACK_STREAM || key->kind == LULL_TRACK_GPU_RANGES || key->kind == LULL_TRACK_SYNCS)
    record = describe_stream (self, key);
  else if (key->kind == LULL_TRACK_COUNTER)
    record = get_owner (self, counter_key (key->title));
  else
    record = get_owner (self, thread_key (key->process, key->id));

  record.key = *key;
  record.pid = process.pid;
  record.process_name = process.process_name;
  record.process_origin = process.process_origin;
  record.gpu_number = gpu.gpu_number;
  record.gpu_origin = gpu.gpu_origin;
  return record;
}

static LullNameId
intern_text (LullBuilder *self, const char *text)
{
  return lull_builder_intern (self, (LullName){ text, LULL_PRIVACY_PRIVATE, LULL_ROLE_NONE });
}

void
lull_builder_set_format (LullBuilder *self, const char *format)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->catalog.format = intern_text (self, format);
}

void
lull_builder_set_clock (LullBuilder *self, LullClock clock)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->catalog.clock = clock;
}

void
lull_builder_set_fact (LullBuilder *self, const char *key, const char *value, LullPrivacy privacy)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  LullFactRecord record = { intern_text (self, key), intern_text (self, value), privacy };
  GArray *facts = self->catalog.facts;
  guint at = 0;

  while (at < facts->len && g_array_index (facts, LullFactRecord, at).key != record.key)
    at++;
  g_array_set_size (facts, MAX (facts->len, at + 1));
  g_array_index (facts, LullFactRecord, at) = record;
}

void
lull_builder_add_notice (LullBuilder *self, LullNoticeKind kind, guint64 count, const char *text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  GArray *notices = self->catalog.notices;
  LullNoticeRecord record = { kind, notices->len < MAX_NOTICES ? intern_text (self, text) : LULL_NO_NAME, count };

  if (count == 0)
    return;
  for (guint i = 0; i < notices->len; i++)
    {
      LullNoticeRecord *known = &g_array_index (notices, LullNoticeRecord, i);

      if (known->kind == kind && known->text == record.text)
        {
          known->count += count;
          return;
        }
    }
  g_array_append_val (notices, record);
}

void
lull_builder_set_gpu (LullBuilder *self, gint64 gpu, const LullGpuFacts *facts)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  LullGpuRecord record = { gpu, intern_text (self, facts->name), intern_text (self, facts->uuid), *facts };

  record.facts.name = record.facts.uuid = NULL;
  g_array_append_val (self->catalog.gpus, record);
}

static LullNameId
add_noun (LullBuilder *self, LullNameId id, LullNoun noun)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->names_mutex);
  LullName name = lull_names_get (self->names, id);

  name.noun = noun;
  return id != LULL_NO_NAME && name.privacy == LULL_PRIVACY_USER ? lull_names_intern (self->names, name) : id;
}

void
lull_builder_set_process (LullBuilder *self, gint64 process, gint64 pid, LullNameId name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  LullTrackRecord *record = edit_owner (&self->catalog, process_key (process));

  record->pid = pid;
  record->process_name = add_noun (self, name, LULL_NOUN_PROCESS);
}

static LullOriginRecord
record_origin (LullBuilder *self, LullOrigin origin)
{
  return (LullOriginRecord){ CLAMP (origin.rank, LULL_NO_ID, G_MAXINT32), intern_text (self, origin.file), origin.run };
}

void
lull_builder_set_gpu_origin (LullBuilder *self, gint64 gpu, gint64 number, LullOrigin origin)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  LullTrackRecord *record = edit_owner (&self->catalog, gpu_key (gpu));

  record->gpu_number = number;
  record->gpu_origin = record_origin (self, origin);
}

void
lull_builder_set_process_origin (LullBuilder *self, gint64 process, LullOrigin origin)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  edit_owner (&self->catalog, process_key (process))->process_origin = record_origin (self, origin);
}

void
lull_builder_name_thread (LullBuilder *self, gint64 process, gint64 thread, LullNameId name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  edit_owner (&self->catalog, thread_key (process, thread))->own_name = add_noun (self, name, LULL_NOUN_THREAD);
}

void
lull_builder_name_stream (LullBuilder *self, gint64 gpu, gint64 process, gint64 stream, LullNameId name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  edit_owner (&self->catalog, stream_key (gpu, process, stream))->own_name = add_noun (self, name, LULL_NOUN_STREAM);
}

void
lull_builder_set_stream (LullBuilder *self, gint64 gpu, gint64 process, gint64 stream, LullStreamKind kind,
                         gint64 context)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  LullTrackRecord *record = edit_owner (&self->catalog, stream_key (gpu, process, stream));

  record->stream_kind = kind;
  record->context = context;
}

void
lull_builder_set_counter (LullBuilder *self, LullNameId title, double scale, const char *unit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  LullTrackRecord *record = edit_owner (&self->catalog, counter_key (title));

  record->scale = scale;
  record->own_name = intern_text (self, unit);
}
