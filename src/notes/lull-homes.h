#pragma once

/* Which folders of notes belong to a capture. Notes never move, so every version of Lull finds them where it left them.
 */

#include "notes/lull-notebook.h"

/* Returns: (transfer full): LullHome items: one for each source, whether or not its folder exists, and then the other
 * folders that were made for the same recordings. Adds landmarks to folders that lack them. Blocks. */
GArray *lull_find_homes (const LullCapture *capture);

/* Returns: (transfer full) */
char *lull_home_dup_folder (const LullHome *self);

/* Adds the notes in the folder of @home. */
void lull_home_read (const LullHome *self, LullNotebook *notebook);
