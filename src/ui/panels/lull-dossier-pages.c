/* The two pages that show a dossier: Details and Capture. */

#include <glib/gi18n.h>

#include "ui/pages/lull-tool-page.h"
#include "ui/panels/lull-dossier-view.h"
#include "ui/panels/lull-panels.h"
#include "ui/widgets/lull-widgets.h"

typedef struct
{
  LullCapture *capture;
  LullAnalysis *analysis;
  LullEventRef event;
  LullSpan range;
  LullTrackSet *tracks;
  GStrv paths;
  GtkLabel *rank_label;

  LullDossier *dossier;
  char *rank;
} Request;

static Request *
request_new (LullDocument *document)
{
  Request *request = g_new0 (Request, 1);

  request->capture = lull_capture_ref (lull_document_get_capture (document));
  request->analysis = lull_document_ref_analysis (document);
  request->event = lull_document_get_selection (document);
  request->range = lull_document_get_range (document);
  request->tracks = lull_track_set_ref (lull_document_get_area_tracks (document));
  return request;
}

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->dossier, lull_dossier_free);
  g_clear_pointer (&request->analysis, lull_analysis_unref);
  lull_capture_unref (request->capture);
  lull_track_set_unref (request->tracks);
  g_strfreev (request->paths);
  g_free (request->rank);
  g_free (request);
}

static void
show_dossier (gpointer page, gpointer data)
{
  const Request *request = data;

  lull_tool_page_show_scrolled (page,
                                lull_dossier_view_new (request->dossier, lull_tool_page_get_document (page), NULL));
}

static void
rank_event (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  request->rank = lull_describe_rank (request->capture, request->event, cancellable);
}

static void
show_rank (gpointer page, gpointer data)
{
  const Request *request = data;

  gtk_label_set_text (request->rank_label, request->rank);
}

static void
describe_event (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  request->dossier = lull_describe_event (request->capture, request->analysis, request->event);
}

static void
show_event (gpointer page, gpointer data)
{
  static const LullJobKind ranking = { rank_event, show_rank, request_free };
  LullDocument *document = lull_tool_page_get_document (page);
  const Request *request = data;
  Request *next = request_new (document);
  GtkWidget *label = lull_line_new ("", "dim-label");

  g_object_set (label, "selectable", TRUE, "ellipsize", PANGO_ELLIPSIZE_NONE, "has-tooltip", FALSE, "yalign", 0.0,
                "margin-top", 4, NULL);
  lull_tool_page_show_scrolled (page, lull_dossier_view_new (request->dossier, document, label));
  next->rank_label = GTK_LABEL (label);
  lull_tool_page_start_job (page, &ranking, next);
}

static void
describe_range (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  request->dossier = lull_describe_range (request->capture, request->range, request->tracks);
}

static void
build_details (LullToolPage *page, LullDocument *document)
{
  static const LullJobKind for_event = { describe_event, show_event, request_free };
  static const LullJobKind for_range = { describe_range, show_dossier, request_free };

  if (lull_document_get_selection (document).track != LULL_NO_TRACK)
    lull_tool_page_start_job (page, &for_event, request_new (document));
  else if (lull_span_length (lull_document_get_range (document)) > 0)
    lull_tool_page_start_job (page, &for_range, request_new (document));
  else
    lull_tool_page_show_message (page, _ ("Nothing Selected"),
                                 _ ("Click an event, or drag across the tracks to measure a range."));
}

GtkWidget *
lull_details_page_new (LullDocument *document)
{
  static const char *const signals[] = { "selection-changed", "range-changed", "analysis-changed", NULL };

  return lull_tool_page_new_plain (document, _ ("Details"), signals, build_details);
}

static void
describe_capture (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  request->dossier = lull_describe_capture (request->capture, (const char *const *) request->paths);
}

static void
build_capture (LullToolPage *page, LullDocument *document)
{
  static const LullJobKind kind = { describe_capture, show_dossier, request_free };
  Request *request;

  if (!lull_document_is_loaded (document))
    {
      lull_tool_page_show_message (page, _ ("Still Loading"), _ ("The facts follow in a moment."));
      return;
    }

  request = request_new (document);
  request->paths = g_strdupv ((GStrv) lull_document_get_paths (document));
  lull_tool_page_start_job (page, &kind, request);
}

GtkWidget *
lull_capture_page_new (LullDocument *document)
{
  return lull_tool_page_new_plain (document, _ ("Capture"), (const char *const[]){ NULL }, build_capture);
}
