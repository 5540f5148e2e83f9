query_sources = files(
  'lull-arguments.c',
  'lull-counters.c',
  'lull-derived.c',
  'lull-event-list.c',
  'lull-flame.c',
  'lull-group.c',
  'lull-histogram.c',
  'lull-hits.c',
  'lull-large.c',
  'lull-occupancy.c',
  'lull-order.c',
  'lull-scope.c',
  'lull-search.c',
  'lull-stats.c',
  'lull-stems.c',
  'lull-tally.c',
  'lull-track-set.c',
  'lull-walk.c',
)
subdir('attribution')
query_deps = [model_dep, dependency('libpcre2-8', version: '>= 10.34', include_type: 'system')]

query_dep = declare_dependency(
  link_with: static_library('lull-query', query_sources, dependencies: query_deps),
  dependencies: query_deps,
)

subdir('sql')
