// Runs a script on an empty database in memory, up to its first error. SQLite is built with no file system at all.
//
// It keeps global state, so a run cannot be abandoned. Its own limits bound the work instead.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "sqlite3.h"

#define STEPS_PER_TICK 100
#define TICKS 200
#define HEAP_SIZE (16 << 20)
#define SLOT_SIZE 1200
#define SLOTS 40

// SQLite compares each freed address with this pool's. On the heap, their order would depend on earlier runs.
static _Alignas(16) char lookaside[SLOTS * SLOT_SIZE];

static const int LIMITS[][2] = {
    {SQLITE_LIMIT_LENGTH, 20000}, {SQLITE_LIMIT_VDBE_OP, 25000}, {SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 250}};

// These would outlast the run.
static const char *const GLOBAL_PRAGMAS[] = {"hard_heap_limit", "soft_heap_limit", "temp_store_directory"};

static int open_nothing(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags) {
    file->pMethods = NULL;
    return SQLITE_CANTOPEN;
}

static int find_nothing(sqlite3_vfs *vfs, const char *name, int flags, int *exists) {
    *exists = 0;
    return SQLITE_OK;
}

static int delete_nothing(sqlite3_vfs *vfs, const char *name, int sync) { return SQLITE_IOERR_DELETE_NOENT; }

static int resolve_nothing(sqlite3_vfs *vfs, const char *name, int len, char *path) { return SQLITE_CANTOPEN; }

static int fixed_bytes(sqlite3_vfs *vfs, int len, char *bytes) {
    memset(bytes, 0x5A, len);
    return len;
}

static int skip_sleep(sqlite3_vfs *vfs, int microseconds) { return microseconds; }

static int fixed_time(sqlite3_vfs *vfs, double *julian_day) {
    *julian_day = 2451545.0;
    return SQLITE_OK;
}

int sqlite3_os_init(void) {
    static sqlite3_vfs none = {
        .iVersion = 1, .szOsFile = sizeof(sqlite3_file), .mxPathname = 64, .zName = "none",
        .xOpen = open_nothing, .xAccess = find_nothing, .xDelete = delete_nothing, .xFullPathname = resolve_nothing,
        .xRandomness = fixed_bytes, .xSleep = skip_sleep, .xCurrentTime = fixed_time,
    };
    return sqlite3_vfs_register(&none, 1);
}

int sqlite3_os_end(void) { return SQLITE_OK; }

static int authorize(void *unused, int action, const char *name, const char *b, const char *c, const char *d) {
    // A plain VACUUM attaches the nameless database, which is in memory.
    if (action == SQLITE_ATTACH) return name && !*name ? SQLITE_OK : SQLITE_DENY;
    for (size_t i = 0; action == SQLITE_PRAGMA && i < sizeof GLOBAL_PRAGMAS / sizeof *GLOBAL_PRAGMAS; i++) {
        if (sqlite3_stricmp(name, GLOBAL_PRAGMAS[i]) == 0) return SQLITE_DENY;
    }
    return SQLITE_OK;
}

static int tick(void *ticks) { return ++*(int *)ticks > TICKS; }

static int take_row(void *unused, int count, char **values, char **names) { return 0; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sqlite3 *database;
    int ticks = 0;
    sqlite3_hard_heap_limit64(HEAP_SIZE);
    sqlite3_randomness(0, NULL);
    if (sqlite3_open(":memory:", &database) != SQLITE_OK) abort();
    if (sqlite3_db_config(database, SQLITE_DBCONFIG_LOOKASIDE, lookaside, SLOT_SIZE, SLOTS) != SQLITE_OK) abort();
    for (size_t i = 0; i < sizeof LIMITS / sizeof *LIMITS; i++) sqlite3_limit(database, LIMITS[i][0], LIMITS[i][1]);
    sqlite3_set_authorizer(database, authorize, NULL);
    sqlite3_progress_handler(database, STEPS_PER_TICK, tick, &ticks);

    char *script = strndup((const char *)data, size);
    sqlite3_exec(database, script, take_row, NULL, NULL);
    free(script);
    sqlite3_close(database);
    return 0;
}
