#include "render/lull-typesetter.h"

#include <math.h>

#define MAX_LINE_CHARS 240
#define MAX_CACHED_BYTES (24 << 20)

static const struct
{
  double size;
  PangoWeight weight;
} font_styles[LULL_N_FONTS] = {
  [LULL_FONT_BODY] = { 13, PANGO_WEIGHT_NORMAL },  [LULL_FONT_BOLD] = { 13, PANGO_WEIGHT_BOLD },
  [LULL_FONT_SMALL] = { 12, PANGO_WEIGHT_NORMAL }, [LULL_FONT_SMALL_BOLD] = { 12, PANGO_WEIGHT_BOLD },
  [LULL_FONT_TITLE] = { 17, PANGO_WEIGHT_BOLD },
};

struct _LullTypesetter
{
  PangoContext *context;
  PangoFontDescription *fonts[LULL_N_FONTS];
  GHashTable *lines[LULL_N_FONTS];
  gsize cached_bytes;
};

static void
free_line (gpointer data)
{
  LullLine *line = data;

  cairo_surface_destroy (line->mask);
  g_free (line);
}

static PangoContext *
new_context (void)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  cairo_font_options_t *options = cairo_font_options_create ();

  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_ON);
  pango_cairo_context_set_font_options (context, options);
  cairo_font_options_destroy (options);
  return context;
}

LullTypesetter *
lull_typesetter_new (const char *family, double scale)
{
  LullTypesetter *self = g_new0 (LullTypesetter, 1);

  self->context = new_context ();
  for (LullFont font = 0; font < LULL_N_FONTS; font++)
    {
      self->fonts[font] = pango_font_description_new ();
      pango_font_description_set_family (self->fonts[font], family);
      pango_font_description_set_weight (self->fonts[font], font_styles[font].weight);
      pango_font_description_set_absolute_size (self->fonts[font],
                                                round (font_styles[font].size * scale) * PANGO_SCALE);
      self->lines[font] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_line);
    }
  return self;
}

void
lull_typesetter_free (LullTypesetter *self)
{
  for (LullFont font = 0; font < LULL_N_FONTS; font++)
    {
      pango_font_description_free (self->fonts[font]);
      g_hash_table_unref (self->lines[font]);
    }
  g_object_unref (self->context);
  g_free (self);
}

PangoLayout *
lull_typesetter_new_layout (LullTypesetter *self, LullFont font, const char *text)
{
  PangoLayout *layout = pango_layout_new (self->context);

  pango_layout_set_font_description (layout, self->fonts[font]);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_text (layout, text, -1);
  return layout;
}

static void
find_stops (LullLine *line, PangoLayout *layout, guint max_stops)
{
  PangoLayoutIter *iter = pango_layout_get_iter (layout);

  do
    {
      PangoRectangle extents;

      pango_layout_iter_get_cluster_extents (iter, NULL, &extents);
      line->stops[line->n_stops++] = PANGO_PIXELS (extents.x);
    }
  while (line->n_stops < max_stops && pango_layout_iter_next_cluster (iter));
  pango_layout_iter_free (iter);
}

static LullLine *
set_line (LullTypesetter *self, LullFont font, const char *text)
{
  glong n_chars = g_utf8_strlen (text, -1);
  guint max_stops = (guint) MIN (n_chars, MAX_LINE_CHARS) + 1;
  g_autofree char *shown = g_utf8_substring (text, 0, max_stops - 1);
  g_autoptr (PangoLayout) layout = lull_typesetter_new_layout (self, font, shown);
  LullLine *line = g_malloc0 (sizeof *line + max_stops * sizeof line->stops[0]);
  cairo_t *cr;

  line->is_cut = n_chars > MAX_LINE_CHARS;
  pango_layout_get_pixel_size (layout, &line->width, &line->height);
  find_stops (line, layout, max_stops);

  /* The last letter's ink can reach past its advance. */
  line->mask = cairo_image_surface_create (CAIRO_FORMAT_A8, MIN (line->width + 1, G_MAXINT16), line->height);
  cr = cairo_create (line->mask);
  pango_cairo_show_layout (cr, layout);
  cairo_destroy (cr);
  cairo_surface_flush (line->mask);
  return line;
}

const LullLine *
lull_typesetter_get_line (LullTypesetter *self, LullFont font, const char *text)
{
  LullLine *line = g_hash_table_lookup (self->lines[font], text);

  if (line == NULL)
    {
      line = set_line (self, font, text);
      g_hash_table_insert (self->lines[font], g_strdup (text), line);
      self->cached_bytes += (gsize) line->width * line->height + strlen (text);
    }
  return line;
}

void
lull_typesetter_trim (LullTypesetter *self)
{
  if (self->cached_bytes < MAX_CACHED_BYTES)
    return;

  for (LullFont font = 0; font < LULL_N_FONTS; font++)
    g_hash_table_remove_all (self->lines[font]);
  self->cached_bytes = 0;
}

int
lull_line_fit (const LullLine *self, int width)
{
  int fit = 0;

  for (guint i = 0; i < self->n_stops && self->stops[i] <= width; i++)
    fit = self->stops[i];
  return fit;
}
