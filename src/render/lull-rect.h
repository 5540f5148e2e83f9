#pragma once

#include <glib.h>

/* Half-open. Like every length in the renderer, it is in the surface's own pixels. */
typedef struct
{
  int left;
  int top;
  int right;
  int bottom;
} LullRect;

static inline int
lull_rect_width (LullRect rect)
{
  return rect.right - rect.left;
}

static inline int
lull_rect_height (LullRect rect)
{
  return rect.bottom - rect.top;
}

static inline int
lull_rect_middle (LullRect rect)
{
  return (rect.top + rect.bottom) / 2;
}

static inline gboolean
lull_rect_is_empty (LullRect rect)
{
  return rect.right <= rect.left || rect.bottom <= rect.top;
}

static inline gboolean
lull_rect_contains (LullRect rect, int x, int y)
{
  return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

static inline LullRect
lull_rect_intersect (LullRect a, LullRect b)
{
  return (LullRect){ MAX (a.left, b.left), MAX (a.top, b.top), MIN (a.right, b.right), MIN (a.bottom, b.bottom) };
}

static inline LullRect
lull_rect_inset (LullRect rect, int x, int y)
{
  return (LullRect){ rect.left + x, rect.top + y, rect.right - x, rect.bottom - y };
}

/* The same rows, between other columns. */
static inline LullRect
lull_rect_between (LullRect rect, int left, int right)
{
  return (LullRect){ left, rect.top, right, rect.bottom };
}

/* The same columns, between other rows. */
static inline LullRect
lull_rect_from_to (LullRect rect, int top, int bottom)
{
  return (LullRect){ rect.left, top, rect.right, bottom };
}
