/* Lets the commands link while parts of the layers below are unwritten. Linked last, so the real ones win. */
#include <glib.h>
#define PENDING(name) void name (void); __attribute__ ((weak)) void name (void) { g_error ("%s is not written yet", #name); }
GStrv lull_list_unrecorded (void);
__attribute__ ((weak)) GStrv lull_list_unrecorded (void) { return g_new0 (char *, 1); }
PENDING (lull_analysis_compare_step)
PENDING (lull_analysis_dup_verdict)
PENDING (lull_analysis_ref)
PENDING (lull_analysis_unref)
PENDING (lull_analyze)
PENDING (lull_cause_get_family)
PENDING (lull_cause_get_id)
PENDING (lull_cause_get_label)
PENDING (lull_confidence_get_id)
PENDING (lull_confidence_get_label)
PENDING (lull_crop_write)
PENDING (lull_finding_describe)
PENDING (lull_part_get_id)
PENDING (lull_part_get_label)
PENDING (lull_picture_encode)
PENDING (lull_picture_format_from_path)
PENDING (lull_words_free)
PENDING (lull_analysis_get_waits)
