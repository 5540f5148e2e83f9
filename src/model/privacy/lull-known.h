#pragma once

/* Whole names that libraries define, each followed by a space. Add one only from a library's own source or binary. */

extern const char lull_known_symbols[];
extern const char lull_known_operators[];
extern const char lull_known_python_files[];
extern const char lull_known_python_functions[];
