#include "model/capture/lull-details.h"

#include "model/index/lull-names.h"
#include "model/privacy/lull-scrubber.h"

static void
clear_field (gpointer data)
{
  LullField *field = data;

  g_free (field->label);
  g_free (field->value);
}

static void
clear_frame (gpointer data)
{
  LullFrame *frame = data;

  g_free (frame->symbol);
  g_free (frame->module);
}

LullDetails *
lull_details_new (void)
{
  LullDetails *self = g_new0 (LullDetails, 1);

  self->fields = g_array_new (FALSE, FALSE, sizeof (LullField));
  self->stack = g_array_new (FALSE, FALSE, sizeof (LullFrame));
  g_array_set_clear_func (self->fields, clear_field);
  g_array_set_clear_func (self->stack, clear_frame);
  return self;
}

void
lull_details_free (LullDetails *self)
{
  g_clear_pointer (&self->fields, g_array_unref);
  g_array_unref (self->stack);
  g_free (self);
}

static char *
dup_text (LullName name)
{
  return lull_clean_text (name.text != NULL ? name.text : "");
}

void
lull_details_add (LullDetails *self, LullName label, LullName value)
{
  LullField field;

  if (self->fields == NULL)
    return;
  field = (LullField){ dup_text (label), dup_text (value), label.privacy, value.privacy };
  if (label.privacy != LULL_PRIVACY_VENDOR && value.privacy != LULL_PRIVACY_PRIVATE
      && lull_is_private_label (field.label))
    field.privacy = LULL_PRIVACY_PRIVATE;
  g_array_append_val (self->fields, field);
}

void
lull_details_add_frame (LullDetails *self, LullName symbol, LullName module)
{
  LullFrame frame = { dup_text (symbol), dup_text (module), symbol.privacy, module.privacy };

  g_array_append_val (self->stack, frame);
}
