#include "import/sqlite/lull-memo.h"

/* So roomy that the first slot is nearly always the right one. */
#define MIN_SLOTS 1024
#define MAX_SLOTS (1 << 18)

static void
allocate (LullMemo *self, guint32 n_slots)
{
  *self = (LullMemo){ .slots = g_new0 (LullMemoSlot, n_slots), .mask = n_slots - 1 };
}

void
lull_memo_init (LullMemo *self)
{
  allocate (self, MIN_SLOTS);
}

void
lull_memo_clear (LullMemo *self)
{
  g_clear_pointer (&self->slots, g_free);
}

static void
insert (LullMemo *self, LullMemoSlot slot)
{
  *lull_memo_find (self, slot.a, slot.b) = slot;
  self->n_used++;
}

static void
make_room (LullMemo *self)
{
  g_autofree LullMemoSlot *old = self->slots;
  guint32 n_old = self->mask + 1;

  allocate (self, MIN (2 * n_old, MAX_SLOTS));
  for (guint32 i = 0; n_old < MAX_SLOTS && i < n_old; i++)
    if (old[i].is_used)
      insert (self, old[i]);
}

guint32
lull_memo_add (LullMemo *self, guint64 a, guint64 b, guint32 value)
{
  if (self->n_used > self->mask / 4)
    make_room (self);
  insert (self, (LullMemoSlot){ a, b, value, TRUE });
  return value;
}
