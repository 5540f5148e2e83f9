#include <math.h>

#include "export/page/lull-page-private.h"
#include "model/capture/lull-abridge.h"

#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define CYAN "\033[36m"
#define RESET "\033[0m"

#define MAX_PROSE_WIDTH 100
#define MIN_ROOM 24
#define MAX_NAME_WIDTH 160
#define BAR_WIDTH 20
#define GUTTER 2

static guint
char_width (const char *p)
{
  gunichar c = g_utf8_get_char (p);

  return g_unichar_iswide (c) ? 2 : !g_unichar_iszerowidth (c);
}

static guint
text_width (const char *text)
{
  g_autofree char *printable = lull_dup_printable (text);
  guint width = 0;

  for (const char *p = printable; *p != '\0'; p = g_utf8_next_char (p))
    width += char_width (p);
  return width;
}

/* The end of as much of @text as fits. */
static const char *
fit (const char *text, guint room)
{
  guint width = 0;

  while (*text != '\0' && (width += char_width (text)) <= room)
    text = g_utf8_next_char (text);
  return text;
}

/* As the space in "218 ms" does. */
static gboolean
joins_unit (const char *space)
{
  const char *unit = space + 1;

  if (g_str_has_prefix (unit, "µ") || *unit == 'm' || *unit == 'n')
    unit = g_utf8_next_char (unit);
  return g_ascii_isdigit (space[-1]) && *unit == 's' && !g_ascii_isalpha (unit[1]);
}

/* Breaks at a space or between wide characters. A word that is longer than the line stays whole. */
static const char *
find_break (const char *text, guint room)
{
  const char *limit = fit (text, room);

  if (*limit == '\0')
    return limit;
  for (const char *p = limit; p > text; p = g_utf8_prev_char (p))
    if ((*p == ' ' && !joins_unit (p)) || (char_width (p) == 2 && !g_unichar_ispunct (g_utf8_get_char (p))))
      return p;
  return limit + strcspn (limit, " ");
}

static void
pad (LullPage *page, guint width)
{
  g_string_append_printf (page->out, "%*s", (int) width, "");
}

static void
put_styled (LullPage *page, const char *style, const char *start, const char *end)
{
  gboolean is_styled = page->style.is_styled && style != NULL && start < end;

  g_string_append (page->out, is_styled ? style : "");
  g_string_append_len (page->out, start, end - start);
  g_string_append (page->out, is_styled ? RESET : "");
}

static void
put (LullPage *page, const char *style, const char *text)
{
  g_autofree char *printable = lull_dup_printable (text);

  put_styled (page, style, printable, printable + strlen (printable));
}

static void
end_line (LullPage *page)
{
  while (page->out->len > 0 && page->out->str[page->out->len - 1] == ' ')
    g_string_truncate (page->out, page->out->len - 1);
  g_string_append_c (page->out, '\n');
}

static guint
room_between (guint column, guint width)
{
  return MAX (width, column + MIN_ROOM) - column;
}

/* Goes on at @column, starts further lines at @indent, and ends the last. */
static void
put_prose (LullPage *page, const char *style, const char *text, guint column, guint indent)
{
  g_autofree char *printable = lull_dup_printable (text);
  const char *line = printable;

  for (;; column = indent)
    {
      const char *end = find_break (line, room_between (column, MIN (page->style.width, MAX_PROSE_WIDTH)));

      put_styled (page, style, line, end);
      end_line (page);
      line = end + strspn (end, " ");
      if (*line == '\0')
        return;
      pad (page, indent);
    }
}

static void
put_name (LullPage *page, const char *style, const char *name, guint column)
{
  g_autofree char *printable = lull_dup_printable (name);
  guint room = page->style.is_fitted ? room_between (column, page->style.width) : G_MAXUINT;
  guint most = page->style.is_fitted ? MIN (2 * room, MAX (room, MAX_NAME_WIDTH)) : MAX_NAME_WIDTH;
  gboolean is_cut = !page->style.has_whole_names && *fit (printable, most) != '\0';
  const char *line = printable;

  if (is_cut)
    printable[fit (printable, most - 1) - printable] = '\0';
  for (;;)
    {
      const char *end = fit (line, room);

      put_styled (page, style, line, end);
      if (*end == '\0')
        break;
      line = end;
      end_line (page);
      pad (page, column);
    }
  g_string_append (page->out, is_cut ? "…" : "");
  end_line (page);
}

static void
start_block (LullPage *page)
{
  if (page->out->len > 0 && !page->follows_heading)
    end_line (page);
  page->follows_heading = FALSE;
}

static void
set_heading (LullPage *page, LullHeading level, const char *text)
{
  page->follows_heading = FALSE;
  start_block (page);
  if (level == LULL_HEADING_ITEM)
    page->indent = 3;
  else
    page->indent = level == LULL_HEADING_SECTION ? 2 : 0;
  if (page->style.is_fitted)
    put_prose (page, BOLD, text, 0, page->indent);
  else
    {
      put (page, BOLD, text);
      end_line (page);
    }
  page->follows_heading = TRUE;
}

static void
set_paragraph (LullPage *page, LullTone tone, const char *label, const char *text)
{
  static const char *const styles[] = {
    [LULL_TONE_PLAIN] = NULL, [LULL_TONE_LEAD] = BOLD, [LULL_TONE_SUBTITLE] = CYAN, [LULL_TONE_ASIDE] = FAINT
  };
  guint column = page->indent;

  if (tone == LULL_TONE_LEAD)
    page->follows_heading = FALSE;
  start_block (page);
  pad (page, page->indent);
  if (label != NULL)
    {
      put (page, BOLD, label);
      pad (page, 1);
      column += text_width (label) + 1;
    }
  put_prose (page, styles[tone], text, column, page->indent);

  /* What a sentence announces follows it closely. */
  page->follows_heading = g_str_has_suffix (text, ":");
}

static void
set_list (LullPage *page, const char *const *items)
{
  start_block (page);
  for (; *items != NULL; items++)
    {
      pad (page, page->indent);
      g_string_append (page->out, "• ");
      put_prose (page, NULL, *items, page->indent + 2, page->indent + 2);
    }
}

/* Never wrapped, so that they can be copied. */
static void
set_commands (LullPage *page, const char *const *commands)
{
  start_block (page);
  for (; *commands != NULL; commands++)
    {
      pad (page, page->indent + GUTTER);
      put (page, CYAN, *commands);
      end_line (page);
    }
}

static void
put_bar (LullPage *page, double share)
{
  static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
  guint length = (guint) lround (share * BAR_WIDTH * 8);
  g_autoptr (GString) bar = g_string_new (NULL);

  for (guint i = 0; i < length / 8; i++)
    g_string_append (bar, "█");
  g_string_append (bar, eighths[length % 8]);
  put (page, CYAN, bar->str);
  pad (page, BAR_WIDTH - (length + 7) / 8);
}

static void
put_cell (LullPage *page, LullColumnKind kind, const char *style, const char *text, guint width)
{
  guint spare = width - text_width (text);

  pad (page, kind == LULL_COLUMN_NUMBER ? spare : 0);
  put (page, style, text);
  pad (page, kind == LULL_COLUMN_NUMBER ? 0 : spare);
}

/* Returns: (transfer full): what stands for each name that is too long for its line. */
static GStrv
abridge (const LullPage *page, const char *const *names, guint n_names)
{
  return page->style.is_fitted && !page->style.has_whole_names ? lull_abridge_names (names, n_names) : NULL;
}

static const char *
choose_name (const LullPage *page, const char *name, const char *abridged, guint column)
{
  return abridged != NULL && column + text_width (name) > page->style.width ? abridged : name;
}

/* Where the figures leave little room, a long name gets a line of its own. */
static void
put_name_cell (LullPage *page, const char *style, const char *name, guint column)
{
  if (page->style.is_fitted && 2 * column > page->style.width && column + text_width (name) > page->style.width)
    {
      column = page->indent + GUTTER;
      style = CYAN;
      end_line (page);
      pad (page, column);
    }
  put_name (page, style, name, column);
}

/* @cells is NULL for the titles. */
static void
put_row (LullPage *page, const LullTable *table, const LullCell *cells, const guint *widths, const char *abridged)
{
  guint column = page->indent;

  pad (page, column);
  for (guint i = 0; i < table->n_columns; i++)
    {
      LullColumnKind kind = table->columns[i].kind;
      const char *text = cells != NULL ? cells[i].text : table->columns[i].title;
      const char *style = cells == NULL || (i == 0 && !lull_table_has_titles (table)) ? FAINT : NULL;

      if (kind == LULL_COLUMN_NAME)
        {
          put_name_cell (page, style, choose_name (page, text, abridged, column), column);
          return;
        }
      if (kind == LULL_COLUMN_TEXT && i + 1 == table->n_columns)
        {
          put_prose (page, style, text, column, column);
          return;
        }
      if (kind == LULL_COLUMN_BAR && cells != NULL)
        put_bar (page, cells[i].share);
      else
        put_cell (page, kind, style, text, widths[i]);
      pad (page, GUTTER);
      column += widths[i] + GUTTER;
    }
  end_line (page);
}

static guint
measure_column (const LullTable *table, guint column)
{
  guint width = lull_table_has_titles (table) ? text_width (table->columns[column].title) : 0;

  if (table->columns[column].kind == LULL_COLUMN_BAR)
    return MAX (width, BAR_WIDTH);
  for (guint row = 0; table->columns[column].kind != LULL_COLUMN_NAME && row < lull_table_count_rows (table); row++)
    {
      guint cell_width = text_width (lull_table_get (table, row, column)->text);

      width = MAX (width, cell_width);
    }
  return width;
}

static void
set_table (LullPage *page, const LullTable *table)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_auto (GStrv) abridged = NULL;
  guint widths[LULL_MAX_COLUMNS] = { 0 };

  for (guint row = 0; row < lull_table_count_rows (table); row++)
    g_ptr_array_add (names, lull_table_get (table, row, table->n_columns - 1)->text);
  abridged = abridge (page, (const char *const *) names->pdata, names->len);
  for (guint i = 0; i < table->n_columns; i++)
    widths[i] = measure_column (table, i);

  start_block (page);
  if (lull_table_has_titles (table))
    put_row (page, table, NULL, widths, NULL);
  for (guint row = 0; row < lull_table_count_rows (table); row++)
    put_row (page, table, lull_table_get (table, row, 0), widths, abridged != NULL ? abridged[row] : NULL);
}

static void
set_chain (LullPage *page, const LullPageLink *links, guint n_links)
{
  g_autofree const char **names = g_new (const char *, n_links);
  g_auto (GStrv) abridged = NULL;
  guint part_width = 0;
  guint column;

  for (guint i = 0; i < n_links; i++)
    {
      part_width = MAX (part_width, text_width (links[i].part));
      names[i] = links[i].name;
    }
  abridged = abridge (page, names, n_links);
  column = page->indent + 3 + GUTTER + part_width + GUTTER;

  start_block (page);
  for (guint i = 0; i < n_links; i++)
    {
      g_string_append_printf (page->out, "%*u", (int) page->indent + 3, i + 1);
      pad (page, GUTTER);
      put_cell (page, LULL_COLUMN_TEXT, NULL, links[i].part, part_width + GUTTER);
      put_name (page, CYAN, choose_name (page, names[i], abridged != NULL ? abridged[i] : NULL, column), column);
      pad (page, column);
      put_prose (page, FAINT, links[i].detail, column, column);
    }
}

LullPage *
lull_page_new_text (LullTextStyle style)
{
  static const LullPageSetter setter = {
    .heading = set_heading,
    .paragraph = set_paragraph,
    .list = set_list,
    .commands = set_commands,
    .table = set_table,
    .chain = set_chain,
    .ending = "",
  };
  LullPage *page = lull_page_new (&setter);

  page->style = style;
  return page;
}
