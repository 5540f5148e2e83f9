#include "ui/panels/lull-dossier.h"

static void
row_clear (gpointer data)
{
  LullDossierRow *row = data;

  g_free (row->label);
  g_free (row->value);
}

static void
section_free (gpointer data)
{
  LullSection *section = data;

  g_array_unref (section->rows);
  g_free (section->title);
  g_free (section);
}

LullDossier *
lull_dossier_new (const char *heading)
{
  LullDossier *self = g_new0 (LullDossier, 1);

  self->heading = g_strdup (heading);
  self->sections = g_ptr_array_new_with_free_func (section_free);
  return self;
}

void
lull_dossier_free (LullDossier *self)
{
  g_ptr_array_unref (self->sections);
  g_free (self->heading);
  g_free (self);
}

void
lull_dossier_begin (LullDossier *self, const char *title, LullSectionStyle style)
{
  LullSection *section = g_new (LullSection, 1);

  *section = (LullSection){ g_strdup (title), style, g_array_new (FALSE, FALSE, sizeof (LullDossierRow)) };
  g_array_set_clear_func (section->rows, row_clear);
  g_ptr_array_add (self->sections, section);
}

static void
take_row (LullDossier *self, LullDossierRow row)
{
  LullSection *section = self->sections->pdata[self->sections->len - 1];

  g_array_append_val (section->rows, row);
}

void
lull_dossier_add (LullDossier *self, const char *label, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  take_row (self, (LullDossierRow){ g_strdup (label), g_strdup_vprintf (format, arguments), LULL_NO_EVENT });
  va_end (arguments);
}

void
lull_dossier_add_link (LullDossier *self, const char *label, const LullCapture *capture, LullEventRef ref)
{
  LullEvent event;

  lull_capture_get_event (capture, ref, &event);
  take_row (self,
            (LullDossierRow){ g_strdup (label), g_strdup (lull_capture_get_name (capture, event.name).text), ref });
}

char *
lull_dossier_to_text (const LullDossier *self)
{
  GString *text = g_string_new (self->heading);

  g_string_append_c (text, '\n');
  for (guint i = 0; i < self->sections->len; i++)
    {
      const LullSection *section = self->sections->pdata[i];

      if (section->rows->len > 0)
        g_string_append_printf (text, "\n%s\n", section->title);
      for (guint j = 0; j < section->rows->len; j++)
        {
          const LullDossierRow *row = &g_array_index (section->rows, LullDossierRow, j);

          if (row->label != NULL)
            g_string_append_printf (text, "  %s: ", row->label);
          g_string_append_printf (text, "%s\n", row->value);
        }
    }
  return g_string_free (text, FALSE);
}
