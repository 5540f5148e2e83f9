#include <math.h>

#include "export/page/lull-page-private.h"

/* The policy is a second line of defence: the page runs and fetches nothing, whatever a name holds. */
static const char head[] = "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" "
                           "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n";

static const char style[] =
    "<style>\n"
    ":root { color-scheme: light dark; --page: #fff; --text: #1f2328; --dim: #5b636d; --line: #dde1e6;\n"
    "  --shade: #f4f6f8; --accent: #1a5fb4; --mark: #b3480c; }\n"
    "@media screen and (prefers-color-scheme: dark) { :root { --page: #1c1d20; --text: #e8e9eb; --dim: #a2a8b0;\n"
    "  --line: #3a3d42; --shade: #27292d; --accent: #8ab8f5; } }\n"
    "body { max-width: 56rem; margin: 0 auto; padding: 2.5rem 1.25rem 4rem; background: var(--page);\n"
    "  color: var(--text); font: 16px/1.55 system-ui, sans-serif; overflow-wrap: anywhere; }\n"
    "h1, h2, h3 { line-height: 1.25; break-after: avoid; }\n"
    "h1 { margin: 0; font-size: 1.8rem; }\n"
    "h2 { margin: 2.75rem 0 1rem; padding-bottom: .4rem; border-bottom: 1px solid var(--line); font-size: 1.3rem; }\n"
    "h3 { margin: 2.5rem 0 0; font-size: 1.12rem; }\n"
    "p { margin: .8rem 0; }\n"
    ".lead { margin: 1.5rem 0; padding: .9rem 1.1rem; border-left: 4px solid var(--accent);\n"
    "  background: var(--shade); font-size: 1.1rem; }\n"
    ".subtitle { margin-top: .3rem; color: var(--accent); }\n"
    ".aside, small { color: var(--dim); font-size: .875rem; }\n"
    "code, pre { font: .86rem/1.45 ui-monospace, monospace; }\n"
    "pre { padding: .75rem 1rem; border-radius: 6px; background: var(--shade); white-space: pre-wrap; }\n"
    "img { display: block; box-sizing: border-box; width: 100%; margin: 1.1rem 0; border: 1px solid var(--line);\n"
    "  border-radius: 6px; }\n"
    ".table { margin: 1rem 0; overflow-x: auto; }\n"
    "table { width: 100%; border-collapse: collapse; font-size: .94rem; }\n"
    "th, td { padding: .35rem 1.1rem .35rem 0; border-bottom: 1px solid var(--line); text-align: left;\n"
    "  vertical-align: baseline; }\n"
    "th { color: var(--dim); font-weight: 500; white-space: nowrap; }\n"
    "td { min-width: 9rem; }\n"
    "tbody th, .number { width: 1%; min-width: 0; }\n"
    ".number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }\n"
    ".bar { width: 40%; min-width: 4rem; padding-right: 0; }\n"
    ".bar div { height: .7rem; min-width: 1px; border-radius: 2px; print-color-adjust: exact; }\n"
    ".chain { margin: .8rem 0; padding: 0; list-style: none; counter-reset: link; }\n"
    ".chain li { position: relative; padding: 0 0 .6rem 2.2rem; break-inside: avoid; }\n"
    ".chain li::before { content: counter(link); counter-increment: link; position: absolute; left: 0; top: .1rem;\n"
    "  width: 1.45rem; border-radius: 50%; background: var(--mark); color: #fff; text-align: center;\n"
    "  font: 600 .8rem/1.45rem system-ui, sans-serif; print-color-adjust: exact; }\n"
    ".chain code { display: block; padding-top: .2rem; }\n"
    "</style>\n";

static void
put_between (LullPage *page, const char *before, const char *text, const char *after)
{
  g_autofree char *printable = lull_dup_printable (text);
  g_autofree char *escaped = g_markup_escape_text (printable, -1);

  g_string_append (page->out, before);
  g_string_append (page->out, escaped);
  g_string_append (page->out, after);
}

static void
set_heading (LullPage *page, LullHeading level, const char *text)
{
  g_string_append_printf (page->out, "<h%u>", level);
  put_between (page, "", text, "");
  g_string_append_printf (page->out, "</h%u>\n", level);
}

static void
set_paragraph (LullPage *page, LullTone tone, const char *label, const char *text)
{
  static const char *const tags[] = {
    [LULL_TONE_PLAIN] = "<p>",
    [LULL_TONE_LEAD] = "<p class=\"lead\">",
    [LULL_TONE_SUBTITLE] = "<p class=\"subtitle\">",
    [LULL_TONE_ASIDE] = "<p class=\"aside\">",
  };

  g_string_append (page->out, tags[tone]);
  if (label != NULL)
    put_between (page, "<strong>", label, "</strong> ");
  put_between (page, "", text, "</p>\n");
}

static void
set_list (LullPage *page, const char *const *items)
{
  g_string_append (page->out, "<ul>\n");
  for (; *items != NULL; items++)
    put_between (page, "<li>", *items, "</li>\n");
  g_string_append (page->out, "</ul>\n");
}

static void
set_commands (LullPage *page, const char *const *commands)
{
  for (; *commands != NULL; commands++)
    put_between (page, "<pre>", *commands, "</pre>\n");
}

static void
put_cell (LullPage *page, LullColumnKind kind, const LullCell *cell)
{
  long tenths = lround (cell->share * 1000);

  if (kind == LULL_COLUMN_BAR)
    g_string_append_printf (page->out,
                            "<td class=\"bar\"><div style=\"width: %ld.%ld%%; background: #%06x\"></div></td>",
                            tenths / 10, tenths % 10, cell->color);
  else if (kind == LULL_COLUMN_NAME)
    put_between (page, "<td><code>", cell->text, "</code></td>");
  else
    put_between (page, kind == LULL_COLUMN_NUMBER ? "<td class=\"number\">" : "<td>", cell->text, "</td>");
}

static void
put_titles (LullPage *page, const LullTable *table)
{
  g_string_append (page->out, "<thead><tr>");
  for (guint i = 0; i < table->n_columns; i++)
    put_between (page, table->columns[i].kind == LULL_COLUMN_NUMBER ? "<th class=\"number\">" : "<th>",
                 table->columns[i].title, "</th>");
  g_string_append (page->out, "</tr></thead>\n");
}

static void
set_table (LullPage *page, const LullTable *table)
{
  g_string_append (page->out, "<div class=\"table\"><table>\n");
  if (lull_table_has_titles (table))
    put_titles (page, table);
  g_string_append (page->out, "<tbody>\n");
  for (guint row = 0; row < lull_table_count_rows (table); row++)
    {
      g_string_append (page->out, "<tr>");
      for (guint i = 0; i < table->n_columns; i++)
        if (i == 0 && !lull_table_has_titles (table))
          put_between (page, "<th scope=\"row\">", lull_table_get (table, row, i)->text, "</th>");
        else
          put_cell (page, table->columns[i].kind, lull_table_get (table, row, i));
      g_string_append (page->out, "</tr>\n");
    }
  g_string_append (page->out, "</tbody>\n</table></div>\n");
}

static void
set_chain (LullPage *page, const LullPageLink *links, guint n_links)
{
  g_string_append (page->out, "<ol class=\"chain\">\n");
  for (guint i = 0; i < n_links; i++)
    {
      put_between (page, "<li><code>", links[i].name, "</code>");
      put_between (page, "<small><strong>", links[i].part, "</strong>");
      put_between (page, " · ", links[i].detail, "</small></li>\n");
    }
  g_string_append (page->out, "</ol>\n");
}

static void
set_picture (LullPage *page, const char *url, const char *description)
{
  put_between (page, "<img alt=\"", description, "\" src=\"");
  g_string_append (page->out, url);
  g_string_append (page->out, "\">\n");
}

LullPage *
lull_page_new_html (const char *title)
{
  static const LullPageSetter setter = {
    .heading = set_heading,
    .paragraph = set_paragraph,
    .list = set_list,
    .commands = set_commands,
    .table = set_table,
    .chain = set_chain,
    .picture = set_picture,
    .ending = "</body>\n</html>\n",
  };
  LullPage *page = lull_page_new (&setter);

  put_between (page, head, "", "<title>");
  put_between (page, "", title, "</title>\n");
  g_string_append (page->out, style);
  g_string_append (page->out, "</head>\n<body>\n");
  return page;
}
