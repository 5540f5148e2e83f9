#pragma once

/* Cuts tables into slabs of about equally many rows. Where rows are in order of time, a slab is one stretch of time in
 * all tables. Whatever the order, every row lies in exactly one slab. */

#include "import/sqlite/lull-database.h"

typedef struct _LullSlabs LullSlabs;

typedef struct
{
  gint64 first;
  gint64 last;
} LullRowids;

LullSlabs *lull_slabs_new (void);
void lull_slabs_free (LullSlabs *self);

/* Tables are numbered in the order they are added. One without @time_column is spread evenly over the slabs. */
void lull_slabs_add_table (LullSlabs *self, LullDatabase *database, const char *table, const char *time_column);

/* Call this after the last table. Returns the number of slabs, at least 1. */
guint lull_slabs_cut (LullSlabs *self);

/* Whether the slab holds any of the table. Any thread may ask, each with a connection of its own. @probe keeps a
 * statement for this table and connection from call to call; it starts as NULL, and is the caller's to finalize. */
gboolean lull_slabs_get_rowids (const LullSlabs *self, guint slab, guint table, LullDatabase *database,
                                sqlite3_stmt **probe, LullRowids *rowids);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullSlabs, lull_slabs_free)
