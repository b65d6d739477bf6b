/* SPDX-License-Identifier: MIT */

/* Writes the tables of `report --by` into a database. Only our own names are ever part of its SQL.
 */

#include "export.h"

#include <sys/stat.h>

#include <sqlite3.h>

#include "render/summary_output.h"

#define APPLICATION_ID 0x56505246 /* "VPRF" */
#define BUSY_MS        30000
#define NOT_OURS       "it is another program's database"

/* clang-format off */
static const char schema[] =
   "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID) ";"
   "PRAGMA user_version = 1;"
   "CREATE TABLE IF NOT EXISTS runs (run INTEGER PRIMARY KEY, name TEXT, file TEXT);"
   "CREATE TABLE IF NOT EXISTS summaries"
   " (run INTEGER REFERENCES runs, pid INTEGER, context INTEGER, summary TEXT);"
   "CREATE VIEW IF NOT EXISTS draws AS SELECT * FROM calls WHERE draws > 0;";
/* clang-format on */

struct database {
   sqlite3 *db;
   char *failure; /* the first */
   sqlite3_int64 run;
};

/* A view's table, as it is filled. */
struct target {
   struct database *database;
   const struct vprof_view *view;
   sqlite3_stmt *insert;
};

static void
check(struct database *database, int status)
{
   if (status != SQLITE_OK && status != SQLITE_DONE && status != SQLITE_ROW && !database->failure)
      database->failure = g_strdup(sqlite3_errmsg(database->db));
}

static void
execute(struct database *database, const char *sql)
{
   if (!database->failure)
      check(database, sqlite3_exec(database->db, sql, NULL, NULL, NULL));
}

/* Returns NULL after a failure, which SQLite's functions on statements accept. */
static sqlite3_stmt *
prepare(struct database *database, const char *sql)
{
   sqlite3_stmt *statement = NULL;

   if (!database->failure)
      check(database, sqlite3_prepare_v2(database->db, sql, -1, &statement, NULL));
   return statement;
}

/* Runs it once, and returns the first number that it gives. */
static sqlite3_int64
finish(struct database *database, sqlite3_stmt *statement)
{
   if (!statement)
      return 0;
   check(database, sqlite3_step(statement));

   sqlite3_int64 number = sqlite3_column_int64(statement, 0);
   sqlite3_finalize(statement);
   return number;
}

static void
bind_number(sqlite3_stmt *statement, int place, uint64_t number)
{
   if (number == VPROF_NONE)
      sqlite3_bind_null(statement, place);
   else
      sqlite3_bind_int64(statement, place, (sqlite3_int64)number);
}

static void
bind_text(sqlite3_stmt *statement, int place, const char *text)
{
   sqlite3_bind_text(statement, place, text ? g_utf8_make_valid(text, -1) : NULL, -1, g_free);
}

static void
bind_place(struct database *database, sqlite3_stmt *statement,
           const struct vprof_recorded_context *context)
{
   sqlite3_bind_int64(statement, 1, database->run);
   bind_number(statement, 2, context->pid);
   bind_number(statement, 3, context->index);
}

/* Every table begins with these, whether its view has them or not. */
static bool
is_place(const struct vprof_column *column)
{
   return !strcmp(column->name, "run") || !strcmp(column->name, "pid") ||
          !strcmp(column->name, "context");
}

static void
insert_row(void *data, const void *row)
{
   const struct target *target = data;
   struct database *database = target->database;
   sqlite3_stmt *insert = target->insert;
   int place = 3;

   for (const struct vprof_column *column = target->view->columns; column->name; column++) {
      const void *cell = G_STRUCT_MEMBER_P(row, column->offset);

      if (is_place(column))
         continue;
      if (vprof_cell_is_missing(row, column))
         sqlite3_bind_null(insert, ++place);
      else if (column->type == VPROF_CELL_TEXT)
         sqlite3_bind_text(insert, ++place, *(const char *const *)cell, -1, SQLITE_STATIC);
      else if (vprof_column_is_real(column))
         sqlite3_bind_double(insert, ++place, *(const double *)cell);
      else
         sqlite3_bind_int64(insert, ++place, *(const int64_t *)cell);
   }
   if (!database->failure)
      check(database, sqlite3_step(insert));
   sqlite3_reset(insert);
}

/* A database from an earlier release gets the columns that it lacks. */
static void
add_column(struct database *database, const char *table, const char *name, const char *type)
{
   g_autofree char *count = g_strdup_printf(
      "SELECT count(*) FROM pragma_table_info('%s') WHERE name = '%s'", table, name);
   g_autofree char *add = g_strdup_printf("ALTER TABLE %s ADD COLUMN \"%s\" %s", table, name, type);

   if (!finish(database, prepare(database, count)))
      execute(database, add);
}

/* Returns the statement that adds a row. */
static sqlite3_stmt *
prepare_table(struct database *database, const char *name, const struct vprof_column *columns)
{
   g_autoptr(GString) sql = g_string_new(NULL);
   g_autoptr(GString) names = g_string_new("run, pid, context");
   g_autoptr(GString) places = g_string_new("?, ?, ?");

   g_string_printf(
      sql,
      "CREATE TABLE IF NOT EXISTS %s (run INTEGER REFERENCES runs, pid INTEGER, context INTEGER)",
      name);
   execute(database, sql->str);

   for (const struct vprof_column *column = columns; column->name; column++) {
      if (is_place(column))
         continue;
      g_string_append_printf(names, ", \"%s\"", column->name);
      g_string_append(places, ", ?");
      add_column(database, name, column->name,
                 column->type == VPROF_CELL_TEXT ? "TEXT"
                 : vprof_column_is_real(column)  ? "REAL"
                                                 : "INTEGER");
   }

   g_string_printf(sql, "INSERT INTO %s (%s) VALUES (%s)", name, names->str, places->str);
   return prepare(database, sql->str);
}

static void
write_context(struct database *database, struct target *targets, unsigned count,
              const struct vprof_selection *selection)
{
   sqlite3_stmt *insert = prepare(database, "INSERT INTO summaries VALUES (?, ?, ?, ?)");
   struct vprof_filler fillers[VPROF_VIEW_COUNT];
   struct vprof_summary summary;

   if (!insert)
      return;
   for (unsigned i = 0; i < count; i++) {
      fillers[i] = (struct vprof_filler){
         .view = targets[i].view, .sink = insert_row, .sink_data = &targets[i]};
      bind_place(database, targets[i].insert, selection->contexts[0]);
   }
   vprof_views_fill(fillers, count, selection, &summary);

   json_auto_t *json = vprof_summary_json(&summary, VPROF_SUMMARY_TOP);
   bind_place(database, insert, selection->contexts[0]);
   sqlite3_bind_text(insert, 4, json_dumps(json, JSON_COMPACT), -1, free);
   finish(database, insert);
   vprof_summary_finish(&summary);
}

/* A run ended as a process of it that failed did, or else as its main one. */
static const struct vprof_recorded_context *
ending_of_run(const struct vprof_profile *profile, uint64_t run)
{
   if (profile->failed && profile->failed->run == run)
      return profile->failed;
   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];

      if (context->run == run && vprof_ending_is_failure(&context->ending))
         return context;
   }
   return vprof_profile_choose_in_run(profile, run, NULL, NULL);
}

static void
insert_run(struct database *database, const char *name, const struct vprof_profile *profile,
           uint64_t repeat)
{
   static const char *const columns[][2] = {
      {"repeat", "INTEGER"}, {"ending", "TEXT"},        {"status", "INTEGER"},
      {"signal", "TEXT"},    {"last_frame", "INTEGER"}, {"last_call", "TEXT"},
   };
   const struct vprof_recorded_context *ended = ending_of_run(profile, repeat);

   for (unsigned i = 0; i < G_N_ELEMENTS(columns); i++)
      add_column(database, "runs", columns[i][0], columns[i][1]);

   sqlite3_stmt *insert =
      prepare(database, "INSERT INTO runs (name, file, repeat, ending, status, signal, last_frame, "
                        "last_call) VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
   bind_text(insert, 1, name);
   bind_text(insert, 2, profile->name);
   bind_number(insert, 3, repeat);
   bind_text(insert, 4, vprof_how_words[ended->ending.how]);
   bind_number(insert, 5, ended->ending.status);
   bind_text(insert, 6, ended->ending.signal);
   bind_number(insert, 7, vprof_ending_last_frame(ended));
   bind_text(insert, 8, vprof_ending_last_call(ended));
   finish(database, insert);
   database->run = sqlite3_last_insert_rowid(database->db);
}

/* Each of those that `run --repeat` made is a run of its own. */
static void
write_runs(struct database *database, const char *name, const struct vprof_selection *selection)
{
   struct target targets[VPROF_VIEW_COUNT];
   unsigned count = 0;

   for (unsigned i = 0; i < VPROF_VIEW_COUNT; i++) {
      const struct vprof_view *view = vprof_views[i];

      if (view->sql_table)
         targets[count++] = (struct target){
            database, view, prepare_table(database, view->sql_table, view->columns)};
   }

   for (uint64_t run = 0; run < selection->profile->runs; run++) {
      struct vprof_selection one = {selection->profile, NULL, 1, .frames = selection->frames};

      for (unsigned i = 0; i < selection->context_count && !database->failure; i++) {
         if (selection->contexts[i]->run != run)
            continue;
         if (!one.contexts)
            insert_run(database, name, selection->profile, run);
         one.contexts = selection->contexts + i;
         write_context(database, targets, count, &one);
      }
   }
   for (unsigned i = 0; i < count; i++)
      sqlite3_finalize(targets[i].insert);
}

/* By the file's header, since SQLite writes even to open some databases. */
bool
vprof_sqlite_check_owner(const char *path, GError **error)
{
   struct {
      char magic[16], other[52];
      uint32_t application_id;
   } header = {0};
   FILE *file = fopen(path, "re");
   bool is_database = file && fread(&header, sizeof(header), 1, file) &&
                      !memcmp(header.magic, "SQLite format 3", sizeof(header.magic));

   if (file)
      fclose(file);
   return !is_database || GUINT32_FROM_BE(header.application_id) == APPLICATION_ID ||
          vprof_fail(error, "cannot write %s: " NOT_OURS, path);
}

bool
vprof_sqlite_write(const char *temporary, const char *path, const char *run_name,
                   const struct vprof_selection *selection, GError **error)
{
   /* So that no name is taken for ":memory:" or a URI. */
   g_autofree char *absolute = g_canonicalize_filename(temporary ? temporary : path, NULL);
   struct database database = {0};

   /* SQLite takes a file of one byte for an empty database. */
   struct stat status;
   if (!stat(absolute, &status) && status.st_size == 1)
      return vprof_fail(error, "cannot write %s: file is not a database", path);

   check(&database, sqlite3_open(absolute, &database.db));
   sqlite3_busy_timeout(database.db, BUSY_MS);
   if (temporary)
      execute(&database, "PRAGMA journal_mode = OFF");
   execute(&database, "BEGIN IMMEDIATE");
   if (finish(&database, prepare(&database, "SELECT count(*) FROM sqlite_master")) &&
       finish(&database, prepare(&database, "PRAGMA application_id")) != APPLICATION_ID &&
       !database.failure)
      database.failure = g_strdup(NOT_OURS);

   execute(&database, schema);
   write_runs(&database, run_name, selection);
   execute(&database, "COMMIT");
   sqlite3_close(database.db);

   g_autofree char *failure = database.failure;
   return !failure || vprof_fail(error, "cannot write %s: %s", path, failure);
}
