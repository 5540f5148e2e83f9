#pragma once

/* Which record of a report is which row of its SQLite export. What a row means is in import/sqlite/nsys. */

#include <glib.h>

/* A record is a message, which may hold one more that depends on its kind. Columns name the fields of both. */
#define LULL_REP_MAX_FIELDS 64
#define LULL_REP_INNER(field) (LULL_REP_MAX_FIELDS + (field))

/* The field of an event that holds its record. */
enum
{
  LULL_REP_BY_TYPE = 0, /* for kinds that are known only by the event's type */
  LULL_REP_NVTX = 102,
  LULL_REP_GPU = 107,
  LULL_REP_HOST = 108,
};

/* Fields that code reads. */
enum
{
  LULL_REP_START = 1,
  LULL_REP_END = 2,
  LULL_REP_LINK = 3,
  LULL_REP_GPU_VARIETY = 7,
  LULL_REP_HOST_CLASS = 6,
  LULL_REP_HOST_THREAD = 13,
  LULL_REP_NVTX_TYPE = 1,
  LULL_REP_NVTX_TEXT = 7,
  LULL_REP_NVTX_PAYLOAD = 8,
  LULL_REP_NVTX_THREAD = 9,
  LULL_REP_NVTX_END_THREAD = 11,
  LULL_REP_NVTX_TEXT_ID = 12,
  LULL_REP_NVTX_DOMAIN = 13,
  LULL_REP_FAULT_ACCESS = 7,
  LULL_REP_FRAME_SYMBOL = 1,
  LULL_REP_FRAME_MODULE = 2,
};

typedef enum
{
  LULL_REP_REQUIRED = 1 << 0,
  LULL_REP_STRING_ID = 1 << 1,
  LULL_REP_TEXT = 1 << 2,
  LULL_REP_FRAMES = 1 << 3, /* a call stack, of which a row only says that it is there */
} LullRepColumnFlags;

typedef struct
{
  const char *name; /* NULL ends a list */
  guint8 field;
  LullRepColumnFlags flags;
} LullRepColumn;

typedef enum
{
  LULL_REP_USE_NONE,
  LULL_REP_USE_ROW, /* the table's own function reads it */
  LULL_REP_USE_CALL,
  LULL_REP_USE_BACKTRACE,
  LULL_REP_USE_NVTX,
  LULL_REP_USE_SAMPLE,
  LULL_REP_USE_GPU_FAULT,
  LULL_REP_USE_DIAGNOSTIC,
  LULL_REP_USE_PROCESS,
} LullRepUse;

typedef enum
{
  LULL_REP_NO_LOSS,
  LULL_REP_NOT_SHOWN,    /* nor would it be from an export */
  LULL_REP_NEEDS_EXPORT, /* an export shows it, or may */
} LullRepLoss;

typedef struct
{
  guint8 body;
  const char *varieties; /* those of GPU work, the classes of host events, or the types; with spaces between them */
  LullRepUse use;
  const char *table;
  const LullRepColumn *columns[2]; /* those that it shares with other kinds, and its own; both nullable */
  guint8 inner;                    /* the field that holds the inner message */

  LullRepLoss loss;
  const char *title; /* of what is lost; without one, the event's type stands for it */
} LullRepKind;

/* The first entries of lull_rep_kinds. */
enum
{
  LULL_REP_KIND_UNKNOWN,
  LULL_REP_KIND_UNKNOWN_WORK,
};

#define LULL_REP_MAX_KINDS 64

extern const LullRepKind lull_rep_kinds[];
extern const guint lull_rep_n_kinds;
