#include "export/page/lull-page-private.h"

/* Underscores inside a word are text already, and names are full of them. */
static gboolean
is_markup (const char *text, const char *p)
{
  gsize n_digits = (gsize) (p - text);

  if (*p == '_')
    return p == text || !g_ascii_isalnum (p[-1]) || !g_ascii_isalnum (p[1]);
  if (*p == '.' && p - text >= 3 && g_ascii_strncasecmp (p - 3, "www", 3) == 0)
    return TRUE;
  if (*p == '.' || *p == ')')
    return n_digits > 0 && n_digits <= 9 && strspn (text, "0123456789") == n_digits && !g_ascii_isdigit (p[1]);
  if (*p == ':')
    return g_str_has_prefix (p, "://");
  return strchr (p == text ? "\\`*[]|~#$&>+-=" : "\\`*[]|~#$&>", *p) != NULL;
}

static void
put (LullPage *page, const char *text)
{
  g_autofree char *printable = g_strstrip (lull_dup_printable (text));

  for (const char *p = printable; *p != '\0'; p++)
    if (*p == '<')
      g_string_append (page->out, "&lt;");
    else
      {
        if (is_markup (printable, p))
          g_string_append_c (page->out, '\\');
        g_string_append_c (page->out, *p);
      }
}

/* One backtick more than the longest run in @text. */
static char *
dup_fence (const char *text, gsize shortest)
{
  gsize length = shortest;

  for (const char *p = strchr (text, '`'); p != NULL; p = strchr (p + strspn (p, "`"), '`'))
    length = MAX (length, strspn (p, "`") + 1);
  return g_strnfill (length, '`');
}

static void
put_code (LullPage *page, const char *text)
{
  g_autofree char *printable = lull_dup_printable (text);
  g_autofree char *fence = dup_fence (printable, 1);
  const char *space = fence[1] != '\0' ? " " : "";

  if (printable[0] != '\0')
    g_string_append_printf (page->out, "%s%s%s%s%s", fence, space, printable, space, fence);
}

static void
put_between (LullPage *page, const char *before, const char *text, const char *after)
{
  g_string_append (page->out, before);
  put (page, text);
  g_string_append (page->out, after);
}

static void
start_block (LullPage *page)
{
  if (page->out->len > 0)
    g_string_append_c (page->out, '\n');
}

static void
set_heading (LullPage *page, LullHeading level, const char *text)
{
  start_block (page);
  g_string_append_len (page->out, "###", level);
  put_between (page, " ", text, "\n");
}

static void
set_paragraph (LullPage *page, LullTone tone, const char *label, const char *text)
{
  start_block (page);
  if (label != NULL)
    put_between (page, "**", label, "** ");
  put_between (page, tone == LULL_TONE_LEAD ? "> " : "", text, "\n");
}

static void
set_list (LullPage *page, const char *const *items)
{
  start_block (page);
  for (; *items != NULL; items++)
    put_between (page, "- ", *items, "\n");
}

static void
set_commands (LullPage *page, const char *const *commands)
{
  g_autofree char *all = g_strjoinv (" ", (char **) commands);
  g_autofree char *fence = dup_fence (all, 3);

  start_block (page);
  g_string_append_printf (page->out, "%ssh\n", fence);
  for (; *commands != NULL; commands++)
    {
      g_autofree char *printable = lull_dup_printable (*commands);

      g_string_append_printf (page->out, "%s\n", printable);
    }
  g_string_append_printf (page->out, "%s\n", fence);
}

/* A bar would end its cell even inside a code span, so such a name is set as escaped text. */
static void
put_cell (LullPage *page, LullColumnKind kind, const char *text)
{
  if (kind == LULL_COLUMN_BAR)
    return;
  g_string_append (page->out, "| ");
  if (kind == LULL_COLUMN_NAME && strchr (text, '|') == NULL)
    put_code (page, text);
  else
    put (page, text);
  g_string_append_c (page->out, ' ');
}

static void
put_titles (LullPage *page, const LullTable *table)
{
  for (guint i = 0; i < table->n_columns; i++)
    if (table->columns[i].kind != LULL_COLUMN_BAR)
      put_cell (page, LULL_COLUMN_TEXT, table->columns[i].title);
  g_string_append (page->out, "|\n");
  for (guint i = 0; i < table->n_columns; i++)
    if (table->columns[i].kind != LULL_COLUMN_BAR)
      g_string_append (page->out, table->columns[i].kind == LULL_COLUMN_NUMBER ? "|--:" : "|---");
  g_string_append (page->out, "|\n");
}

static void
set_table (LullPage *page, const LullTable *table)
{
  start_block (page);
  if (lull_table_has_titles (table))
    put_titles (page, table);
  for (guint row = 0; row < lull_table_count_rows (table); row++)
    if (lull_table_has_titles (table))
      {
        for (guint i = 0; i < table->n_columns; i++)
          put_cell (page, table->columns[i].kind, lull_table_get (table, row, i)->text);
        g_string_append (page->out, "|\n");
      }
    else
      {
        put_between (page, "- **", lull_table_get (table, row, 0)->text, ":** ");
        put_between (page, "", lull_table_get (table, row, 1)->text, "\n");
      }
}

static void
set_chain (LullPage *page, const LullPageLink *links, guint n_links)
{
  start_block (page);
  for (guint i = 0; i < n_links; i++)
    {
      g_string_append_printf (page->out, "%u. ", i + 1);
      put_between (page, "*", links[i].part, ":* ");
      put_code (page, links[i].name);
      put_between (page, " — ", links[i].detail, "\n");
    }
}

static void
set_picture (LullPage *page, const char *url, const char *description)
{
  start_block (page);
  put_between (page, "![", description, "]");
  g_string_append_printf (page->out, "(%s)\n", url);
}

LullPage *
lull_page_new_markdown (void)
{
  static const LullPageSetter setter = {
    .heading = set_heading,
    .paragraph = set_paragraph,
    .list = set_list,
    .commands = set_commands,
    .table = set_table,
    .chain = set_chain,
    .picture = set_picture,
    .ending = "",
  };

  return lull_page_new (&setter);
}
