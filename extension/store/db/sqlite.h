// SQLite's C API, routed through the host's table of functions. Linking a second copy of SQLite
// into a process can corrupt the files that both open.
#pragma once

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3
