query_sources += files(
  'lull-allocations.c',
  'lull-attribution.c',
  'lull-budget.c',
  'lull-call-tree-ranges.c',
  'lull-call-tree.c',
  'lull-children.c',
  'lull-cost.c',
  'lull-launched.c',
  'lull-launchers.c',
  'lull-operators.c',
  'lull-range-stats.c',
  'lull-step-windows.c',
)
