analysis_sources += files(
  'lull-comparison-words.c',
  'lull-comparison.c',
  'lull-event-list.c',
  'lull-flame.c',
  'lull-group.c',
  'lull-histogram.c',
  'lull-hits.c',
  'lull-search.c',
  'lull-stats.c',
  'lull-step-choice.c',
  'lull-tally.c',
  'lull-walk.c',
)
analysis_deps += dependency('libpcre2-8', version: '>= 10.34', include_type: 'system')
