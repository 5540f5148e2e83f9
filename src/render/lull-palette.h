#pragma once

#include <cairo.h>

#include "analysis/findings/lull-summary.h"
#include "model/lull-event.h"
#include "query/attribution/lull-budget.h"

/* 0xRRGGBB */
typedef guint32 LullColor;

typedef enum
{
  LULL_THEME_LIGHT = 0,
  LULL_THEME_DARK = 1 << 0,
  LULL_THEME_CONTRAST = 1 << 1,
} LullTheme;

#define LULL_N_WORK_COLORS 4
#define LULL_N_RANGE_COLORS 6

/* Work is cool and solid, waiting is grey or striped, and warm colours are kept for stalls. No meaning rests on red
 * against green, or on hue alone. */
typedef struct
{
  LullTheme theme;

  LullColor background;
  LullColor band; /* behind a group's heading */
  LullColor grid;
  LullColor border;
  LullColor text;
  LullColor dim_text;
  LullColor accent; /* the selection and the measured range */
  LullColor hit;    /* search hits */
  LullColor note;

  LullColor compute; /* also kernels of no known kind */
  LullColor matrix;
  LullColor attention;
  LullColor convolution;
  LullColor reduction;
  LullColor elementwise;
  LullColor rearranging;
  LullColor communication;
  LullColor copy;
  LullColor call;
  LullColor waiting;
  LullColor running;
  LullColor counter;

  LullColor work[LULL_N_WORK_COLORS]; /* shades of `compute`, which tell names apart */
  LullColor ranges[LULL_N_RANGE_COLORS];
  LullColor families[LULL_N_FAMILIES];
} LullPalette;

const LullPalette *lull_palette_get (LullTheme theme);

/* GPU work, as its colour tells it. */
typedef enum
{
  LULL_WORK_MATRIX,
  LULL_WORK_ATTENTION,
  LULL_WORK_CONVOLUTION,
  LULL_WORK_REDUCTION,
  LULL_WORK_ELEMENTWISE,
  LULL_WORK_REARRANGING,
  LULL_WORK_OTHER,
  LULL_WORK_COMMUNICATION,
  LULL_WORK_COPY,
  LULL_N_WORK_KINDS
} LullWorkKind;

/* LULL_N_WORK_KINDS for what is no GPU work. */
LullWorkKind lull_get_work_kind (LullEventKind kind, LullRole role);
LullWorkKind lull_work_kind_of_class (LullWorkClass work_class);
const char *lull_work_kind_get_label (LullWorkKind kind);
LullColor lull_palette_for_work (const LullPalette *self, LullWorkKind kind);

/* The same for the same kind and text in every capture. */
LullColor lull_palette_for_event (const LullPalette *self, LullEventKind kind, LullName name);

/* Processes that share a GPU often share a name too. */
LullColor lull_palette_for_process (const LullPalette *self, gint64 pid);

LullColor lull_palette_for_cause (const LullPalette *self, LullCause cause);

/* A colour in any theme: its offset in LullPalette. */
#define LULL_PALETTE_COLOR(field) G_STRUCT_OFFSET (LullPalette, field)

gsize lull_cause_color (LullCause cause);
gsize lull_slice_color (const LullSlice *slice);

static inline LullColor
lull_palette_look_up (const LullPalette *self, gsize color)
{
  return G_STRUCT_MEMBER (const LullColor, self, color);
}

/* Dark or light, whichever reads better on @fill. */
LullColor lull_color_for_text (LullColor fill);

/* @share of the way from @from to @to. */
LullColor lull_color_mix (LullColor from, LullColor to, double share);

void lull_color_set_source (LullColor color, cairo_t *cr);

/* Whether such an event is time spent waiting: a synchronization, a sleep, a lock. */
gboolean lull_event_is_waiting (LullEventKind kind, LullRole role);
