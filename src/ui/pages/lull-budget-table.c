#include "ui/pages/lull-budget-table.h"

#include <glib/gi18n.h>

#include "ui/pages/lull-figures.h"

#define MAX_COLUMNS (6 + LULL_N_STEP_KINDS)

struct _LullBudgetTable
{
  LullGrid *grid;
  LullGridColumn columns[MAX_COLUMNS];
  LullBudget budget;
};

static void
fill_row (gpointer owner, guint64 index, LullGridRow *row)
{
  const LullBudget *budget = &((const LullBudgetTable *) owner)->budget;
  const LullBudgetRow *figures = &budget->rows[index];
  char **cell = row->cells;

  row->has_color = TRUE;
  row->color = lull_palette_for_work (lull_get_palette (), lull_work_kind_of_class (figures->work_class));
  *cell++ = g_strdup (lull_work_class_get_label (figures->work_class));
  *cell++ = lull_dup_share ((double) figures->gpu_ns / (double) MAX (budget->gpu_ns, 1));
  *cell++ = lull_dup_duration (figures->gpu_ns);
  *cell++ = lull_dup_count (figures->count);
  for (LullStepKind kind = 0; kind < LULL_N_STEP_KINDS; kind++)
    if (budget->steps[kind].count > 0)
      *cell++ = lull_dup_any_duration (figures->step_ns[kind]);
  *cell++ = lull_dup_flop_rate (lull_get_rate (figures->cost.flops, figures->costed_ns));
  *cell = lull_dup_byte_rate (lull_get_rate (figures->cost.bytes, figures->costed_ns));
}

LullBudgetTable *
lull_budget_table_new (void)
{
  static const LullGridSource source = { fill_row };
  LullBudgetTable *self = g_new0 (LullBudgetTable, 1);

  self->columns[0] = (LullGridColumn){ N_ ("Kind"), 24, LULL_GRID_EXPANDS };
  self->columns[1] = (LullGridColumn){ N_ ("Share"), 6, LULL_GRID_NUMERIC };
  self->columns[2] = (LullGridColumn){ N_ ("Total"), 8, LULL_GRID_NUMERIC };
  self->columns[3] = (LullGridColumn){ N_ ("Count"), 9, LULL_GRID_NUMERIC | LULL_GRID_OPTIONAL };
  self->grid = lull_grid_new (_ ("Kinds of kernel"), self->columns, 1, &source, self);
  return self;
}

void
lull_budget_table_free (LullBudgetTable *self)
{
  g_free (self);
}

LullGrid *
lull_budget_table_get_widget (LullBudgetTable *self)
{
  return self->grid;
}

const LullBudgetRow *
lull_budget_table_get_selected (LullBudgetTable *self)
{
  guint64 index = lull_grid_get_selected (self->grid);

  return index != LULL_GRID_NO_ROW ? &self->budget.rows[index] : NULL;
}

void
lull_budget_table_show (LullBudgetTable *self, const LullBudget *budget)
{
  LullGridColumn *column = &self->columns[4];

  self->budget = *budget;
  for (LullStepKind kind = 0; kind < LULL_N_STEP_KINDS; kind++)
    if (budget->steps[kind].count > 0)
      *column++ = (LullGridColumn){ lull_step_kind_get_label (kind), 12, LULL_GRID_NUMERIC | LULL_GRID_VERBATIM };
  if (budget->has_costs)
    {
      *column++ = (LullGridColumn){ N_ ("Arithmetic"), 12, LULL_GRID_NUMERIC };
      *column++ = (LullGridColumn){ N_ ("Traffic"), 10, LULL_GRID_NUMERIC | LULL_GRID_OPTIONAL };
    }
  lull_grid_set_columns (self->grid, self->columns, column - self->columns);
  lull_grid_reset (self->grid, budget->n_rows);
}
