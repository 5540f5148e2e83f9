#include "notes/lull-note.h"

#include "model/lull-sorted.h"

LullNote *
lull_note_new (LullSpan span)
{
  LullNote *self = g_new0 (LullNote, 1);

  self->id = g_uuid_string_random ();
  self->span = span;
  self->text = g_strdup ("");
  return self;
}

LullNote *
lull_note_copy (const LullNote *self)
{
  LullNote *copy = g_new (LullNote, 1);

  *copy = (LullNote){
    .id = g_strdup (self->id),
    .span = self->span,
    .source = self->source,
    .track = g_strdup (self->track),
    .event = g_strdup (self->event),
    .text = g_strdup (self->text),
  };
  return copy;
}

void
lull_note_free (LullNote *self)
{
  g_free (self->id);
  g_free (self->track);
  g_free (self->event);
  g_free (self->text);
  g_free (self);
}

GPtrArray *
lull_note_array_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) lull_note_free);
}

static int
compare_notes (gconstpointer a, gconstpointer b)
{
  const LullNote *first = *(LullNote *const *) a;
  const LullNote *second = *(LullNote *const *) b;

  if (first->span.start_ns != second->span.start_ns)
    return LULL_COMPARE (first->span.start_ns, second->span.start_ns);
  return g_strcmp0 (first->id, second->id);
}

void
lull_note_array_sort (GPtrArray *notes)
{
  g_ptr_array_sort (notes, compare_notes);
}

gboolean
lull_note_array_equal (const GPtrArray *a, const GPtrArray *b)
{
  for (guint i = 0; i < a->len && a->len == b->len; i++)
    {
      const LullNote *first = a->pdata[i];
      const LullNote *second = b->pdata[i];

      if (compare_notes (&first, &second) != 0 || first->source != second->source
          || !g_str_equal (first->text, second->text))
        return FALSE;
    }
  return a->len == b->len;
}
