#pragma once

/* The JSON in which notes are stored and exchanged; docs/notes.md describes it. */

#include <json-glib/json-glib.h>

#include "model/privacy/lull-namer.h"
#include "notes/lull-fingerprint.h"
#include "notes/lull-note.h"

#define LULL_NOTEBOOK_VERSION 1
#define LULL_NOTEBOOK_SUFFIX ".json"
#define LULL_NOTEBOOK_MAX_BYTES (16 << 20)

/* Where the user was. */
typedef struct
{
  LullSpan view; /* empty if unknown */
  LullSpan range;
  JsonNode *tracks; /* as from lull_track_state_to_json(); nullable */
} LullPlace;

/* A file that notes were made on, and where it lies in a capture. */
typedef struct
{
  LullFingerprint fingerprint;
  guint source;
  gint64 offset_ns; /* the capture's time minus the file's */
} LullHome;

/* Returns: (transfer full): a LullHome for each source. */
GArray *lull_list_own_homes (const LullCapture *capture);

/* Notes and a place, on the clock of one capture. */
typedef struct
{
  LullCapture *capture;
  GArray *homes; /* LullHome; a note is written with the one whose index is its source */

  GPtrArray *notes; /* LullNote */
  LullPlace place;
  guint n_foreign;    /* how many of the notes were made on another capture, and placed by the ruler */
  guint n_unreadable; /* notes or files that are damaged, or from a newer Lull */
} LullNotebook;

LullNotebook *lull_notebook_new (const LullCapture *capture);
LullNotebook *lull_notebook_new_at (const LullCapture *capture, const LullHome *homes, guint n_homes);
void lull_notebook_free (LullNotebook *self);

/* Adds the notes in @json, and takes its place if it has one. */
gboolean lull_notebook_parse (LullNotebook *self, GBytes *json, GError **error);
gboolean lull_notebook_read (LullNotebook *self, const char *path, GError **error);

/* Passes the notes' text through @namer, before they go to someone else. */
void lull_notebook_withhold (LullNotebook *self, LullNamer *namer);

/* Returns: (transfer full) */
char *lull_notebook_to_json (const LullNotebook *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullNotebook, lull_notebook_free)
