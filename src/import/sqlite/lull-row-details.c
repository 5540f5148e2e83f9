#include "import/sqlite/lull-row-details.h"

#include "import/vocabulary/lull-words.h"

void
lull_details_add_text (LullDetails *details, const char *label, const char *text, LullPrivacy privacy)
{
  if (*text != '\0')
    lull_details_add (details, (LullName){ label, LULL_PRIVACY_VENDOR }, (LullName){ text, privacy });
}

void
lull_details_set_launch (LullDetails *details, LullSqlRow row)
{
  for (guint i = 0; i < 3; i++)
    {
      details->grid[i] = lull_int (row, i);
      details->block[i] = lull_int (row, 3 + i);
    }
  details->registers_per_thread = lull_int (row, 6);
  details->shared_bytes = (guint32) lull_int (row, 7) + (guint32) lull_int (row, 8);
}

static char *
dup_choice (const char *choices, LullSqlRow value)
{
  g_auto (GStrv) names = g_strsplit (choices, "|", -1);
  gint64 number = lull_int (value, 0);

  return number >= 0 && number < g_strv_length (names) ? g_strdup (names[number]) : lull_dup_text (value, 0);
}

static void
add_field (LullDatabase *database, const LullSchema *schema, const LullFieldFormat *format, LullSqlRow value,
           LullDetails *details)
{
  LullPrivacy privacy = lull_type (value, 0) == SQLITE_TEXT ? LULL_PRIVACY_USER : LULL_PRIVACY_VENDOR;
  gint64 number = lull_int (value, 0);
  g_autofree char *text = NULL;

  switch (format->kind)
    {
    case LULL_FIELD_ID:
      if (number == 0 || number == -1 || number == G_MAXUINT32)
        return;
      break;
    case LULL_FIELD_HEX:
      if (privacy == LULL_PRIVACY_VENDOR)
        text = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", (guint64) number);
      break;
    case LULL_FIELD_CHOICE:
      text = dup_choice (format->choices, value);
      break;
    case LULL_FIELD_STRING:
    case LULL_FIELD_PATH:
      text = g_strdup (lull_text_find (database, schema->strings, number));
      privacy = format->kind == LULL_FIELD_PATH ? LULL_PRIVACY_PRIVATE : LULL_PRIVACY_USER;
      break;
    case LULL_FIELD_TEXT:
      privacy = LULL_PRIVACY_USER;
      break;
    case LULL_FIELD_NUMBER:
      break;
    }
  if (text == NULL)
    text = lull_dup_text (value, 0);
  lull_details_add_text (details, format->label, text, privacy);
}

static const LullFieldFormat *
find_format (const LullFieldFormat *formats, const char *column)
{
  for (; formats != NULL && formats->columns != NULL; formats++)
    if (lull_words_match (formats->columns, column))
      return formats;
  return NULL;
}

void
lull_describe_column (LullDatabase *database, const LullSchema *schema, const char *column, LullSqlRow value,
                      LullDetails *details)
{
  int type = lull_type (value, 0);

  if (type == SQLITE_NULL || type == SQLITE_BLOB || lull_words_match (schema->hidden_columns, column))
    return;

  const LullFieldFormat *format = find_format (schema->fields, column);

  if (format == NULL)
    format = find_format (lull_common_fields, column);
  if (format != NULL)
    {
      add_field (database, schema, format, value, details);
      return;
    }

  g_autofree char *text = lull_dup_text (value, 0);

  if (*text != '\0')
    lull_details_add (details, (LullName){ column, LULL_PRIVACY_USER },
                      (LullName){ text, type == SQLITE_TEXT ? LULL_PRIVACY_USER : LULL_PRIVACY_VENDOR });
}

void
lull_describe_row (LullDatabase *database, const LullSchema *schema, const LullSqlTable *table, gint64 rowid,
                   LullDetails *details)
{
  const GPtrArray *columns = lull_database_get_columns (database, table->name);
  LullSqlRow row = details->fields != NULL ? lull_sql_row_get (database, table->name, NULL, rowid) : NULL;

  for (guint i = 0; row != NULL && i < columns->len; i++)
    lull_describe_column (database, schema, columns->pdata[i], row + i, details);

  if (table->describe != NULL)
    table->describe (database, table->name, rowid, details);
}
