<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/lull_viewer/Lull">
    <file>lull-compare-window.ui</file>
    <file>lull-finding-card.ui</file>
    <file>lull-finding-story.ui</file>
    <file>lull-menus.ui</file>
    <file>lull-search-bar.ui</file>
    <file>lull-share-dialog.ui</file>
    <file>lull-shortcuts.ui</file>
    <file>lull-stall-panel.ui</file>
    <file>lull-status-bar.ui</file>
    <file>lull-status-page.ui</file>
    <file>lull-welcome.ui</file>
    <file>lull-window.ui</file>
    <file>lull-workspace.ui</file>
    <file>contrast.css</file>
    <file>opaque.css</file>
    <file>pages.css</file>
    <file>style.css</file>
    <file alias="icons/scalable/apps/io.github.lull_viewer.Lull.svg">io.github.lull_viewer.Lull.svg</file>
  </gresource>
</gresources>
