#pragma once

#include <glib.h>

/* A row that means something only next to others, such as one end of a range. */
typedef struct
{
  gint64 order;
  gint64 values[2];
  guint64 detail;
} LullEdge;

/* Edges by table and owner. Not thread-safe. */
typedef struct _LullEdges LullEdges;

LullEdges *lull_edges_new (void);
void lull_edges_free (LullEdges *self);

void lull_edges_add (LullEdges *self, guint table, guint64 owner, const LullEdge *edge);

/* Moves all of @other to the end of @self. */
void lull_edges_take (LullEdges *self, LullEdges *other);

/* Calls @func for each table and owner in turn, with the edges sorted by order and then by detail. */
typedef void (*LullEdgesFunc) (guint table, guint64 owner, const LullEdge *edges, guint n_edges, gpointer data);
void lull_edges_foreach (LullEdges *self, LullEdgesFunc func, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullEdges, lull_edges_free)
