ui_sources += files(
  'lull-hint.c',
  'lull-hover-card.c',
  'lull-inquiry.c',
  'lull-timeline-actions.c',
  'lull-timeline-derive.c',
  'lull-timeline-drag.c',
  'lull-timeline-frame.c',
  'lull-timeline-menu.c',
  'lull-timeline-motion.c',
  'lull-timeline-pointer.c',
  'lull-timeline-tracks.c',
  'lull-timeline.c',
)
