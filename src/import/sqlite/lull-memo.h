#pragma once

/* Remembers a number for each pair of numbers: the one lookup that every row needs, so it is inline. It forgets
 * everything once it has grown large. */

#include <glib.h>

typedef struct
{
  guint64 a;
  guint64 b;
  guint32 value;
  gboolean is_used;
} LullMemoSlot;

typedef struct
{
  LullMemoSlot *slots;
  guint32 mask;
  guint32 n_used;
} LullMemo;

void lull_memo_init (LullMemo *self);
void lull_memo_clear (LullMemo *self);

/* The pair must be new. Returns @value. */
guint32 lull_memo_add (LullMemo *self, guint64 a, guint64 b, guint32 value);

/* The pair's slot if that is used, else where it would go. */
static inline LullMemoSlot *
lull_memo_find (const LullMemo *self, guint64 a, guint64 b)
{
  const guint64 golden = G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  guint64 mixed = a * golden + b;

  for (guint32 i = ((mixed ^ mixed >> 32) * golden) >> 32;; i++)
    {
      LullMemoSlot *slot = &self->slots[i & self->mask];

      if ((slot->a == a && slot->b == b) || !slot->is_used)
        return slot;
    }
}
