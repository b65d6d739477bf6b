/* SPDX-License-Identifier: MIT */

#include "top_screen.h"

#include <inttypes.h>
#include <stdlib.h>

#include <curses.h>

#include "common/format/vprof_stubs.h"
#include "top_output.h"
#include "util/text.h"

#define FOOTER_LINES 3

struct view {
   struct vprof_watch *watch;
   uint64_t selected; /* a program's name, or VPROF_NONE */
   char *message;     /* about the last key, or NULL */
   char *own_capture; /* the one that the r key began, or NULL */
};

static uint32_t
stubs_of(const struct vprof_status *status)
{
   uint32_t stubs = 0;

   if (status->stubs)
      vprof_parse_word_set(status->stubs, vprof_stub_words, &stubs);
   return stubs;
}

/* The selected program's place in the ranking, or -1. */
static int
selected_row(const struct view *view)
{
   const GArray *programs = view->watch->programs;

   for (unsigned i = 0; i < programs->len; i++) {
      if (g_array_index(programs, struct vprof_watched_program, i).program == view->selected)
         return (int)i;
   }
   return -1;
}

/* Cuts the text at the screen's edge, where curses would go on to the next line. */
static void
put(const char *text, attr_t attributes)
{
   attrset(attributes);
   for (int left = COLS - 1 - getcurx(stdscr); *text; text = g_utf8_next_char(text)) {
      left -= g_unichar_iswide(g_utf8_get_char(text)) ? 2 : 1;
      if (left < 0)
         break;
      addnstr(text, (int)(g_utf8_next_char(text) - text));
   }
   attrset(A_NORMAL);
}

static void
draw_reading(const struct view *view)
{
   char *text = NULL;
   size_t size;
   FILE *out = open_memstream(&text, &size);

   if (!out)
      return;
   vprof_top_write(out, view->watch, VPROF_FORMAT_TABLE);
   fclose(out);

   g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
   int count = (int)g_strv_length(lines), first_program = count - (int)view->watch->programs->len;
   int selected = selected_row(view);
   for (int i = 0; i < MIN(count, LINES - FOOTER_LINES); i++) {
      move(i, 0);
      put(lines[i], i == 1                                           ? A_BOLD
                    : selected >= 0 && i == first_program + selected ? A_REVERSE
                                                                     : A_NORMAL);
   }
   free(text);
}

static char *
state_of(const struct view *view)
{
   const struct vprof_status *status = &view->watch->status;

   if (view->message)
      return g_strdup(view->message);
   if (!g_strcmp0(status->state, "recording"))
      return g_strdup_printf("Recording: %s in %s",
                             vprof_text_counted(status->frames_recorded, "frame").text,
                             status->output);
   return g_strdup(g_strcmp0(status->state, "experiment") ? "" : "An experiment is running.");
}

/* A stub's key is underlined. One that is on has brackets too, for a plain terminal. */
static void
draw_footer(const struct view *view)
{
   const struct vprof_status *status = &view->watch->status;
   g_autofree char *state = state_of(view);
   g_autofree char *printable = vprof_text_printable(state);

   move(MAX(LINES - FOOTER_LINES, 0), 0);
   put(printable, A_BOLD);

   move(MAX(LINES - 2, 0), 0);
   put("Stubs", A_NORMAL);
   for (unsigned i = 0; vprof_stub_words[i]; i++) {
      const char *word = vprof_stub_words[i], *key = strchr(word, vprof_stub_keys[i]);
      bool on = stubs_of(status) & 1u << i;
      attr_t attributes = on ? A_REVERSE : A_NORMAL;

      if (!*word)
         continue;
      put(on ? "[" : " ", attributes);
      for (; *word; word++)
         put((char[]){*word, '\0'}, word == key ? attributes | A_BOLD | A_UNDERLINE : attributes);
      put(on ? "]" : " ", attributes);
   }

   g_autofree char *only = status->only_program == VPROF_NONE
                              ? g_strdup("up, down, o: only one program")
                              : g_strdup_printf("o: only program %" PRIu64, status->only_program);
   g_autofree char *keys = g_strdup_printf("first letter: stub  n: none  %s  r: %s  q: quit", only,
                                           status->can_stop ? "stop" : "record");
   move(LINES - 1, 0);
   put(keys, A_NORMAL);
}

/* In a VMM the keys are for the context that is shown. */
static void
begin_command(const struct view *view, const char *word)
{
   struct vprof_client *client = view->watch->client;

   vprof_client_begin(client, word);
   vprof_client_add(client, "lease", "1");
   if (view->watch->status.is_host && view->watch->context != VPROF_NONE)
      vprof_message_add_number(&client->command, "context", view->watch->context);
}

static bool
set_stubs(struct view *view, uint32_t stubs, uint64_t only_program, GError **error)
{
   struct vprof_client *client = view->watch->client;

   begin_command(view, "stub");
   vprof_client_add(client, "stubs", vprof_stub_list(stubs).text);
   if (only_program != VPROF_NONE)
      vprof_message_add_number(&client->command, "only-program", only_program);
   return vprof_client_ask(client, 0, error);
}

static bool
start_recording(struct view *view, GError **error)
{
   struct vprof_client *client = view->watch->client;
   g_autofree char *path = NULL;

   for (unsigned number = 1; !path || g_file_test(path, G_FILE_TEST_EXISTS); number++) {
      g_free(path);
      path = g_strdup_printf("virglprof-%" PRIu64 "-%u.vprof", client->pid, number);
   }
   begin_command(view, "start");
   if (!vprof_client_ask_with_file(client, path, 0, error))
      return false;
   g_free(view->own_capture);
   view->own_capture = g_steal_pointer(&path);
   return true;
}

static bool
stop_recording(struct view *view, GError **error)
{
   struct vprof_client *client = view->watch->client;

   g_clear_pointer(&view->own_capture, g_free);
   vprof_client_begin(client, "stop");
   if (!vprof_client_ask(client, VPROF_PATIENCE_MS, error))
      return false;

   struct vprof_status status = vprof_status_of_capture(client);
   const char *failure = vprof_client_text(client, "last_error");
   view->message =
      failure
         ? g_strdup_printf("Could not write %s: %s", status.output, failure)
         : g_strdup_printf("Wrote %s to %s",
                           vprof_text_counted(status.frames_recorded, "frame").text, status.output);
   return true;
}

static void
move_selection(struct view *view, int step)
{
   const GArray *programs = view->watch->programs;
   int row = CLAMP(selected_row(view) + step, 0, (int)programs->len - 1);

   if (programs->len)
      view->selected = g_array_index(programs, struct vprof_watched_program, row).program;
}

static bool
handle_key(struct view *view, int key, GError **error)
{
   const struct vprof_status *status = &view->watch->status;

   for (unsigned i = 0; vprof_stub_words[i]; i++) {
      if (key && key == vprof_stub_keys[i])
         return set_stubs(view, stubs_of(status) ^ 1u << i, status->only_program, error);
   }

   switch (key) {
   case 'n':
      return set_stubs(view, 0, VPROF_NONE, error);
   case 'o':
      if (view->selected == VPROF_NONE)
         move_selection(view, 0);
      return set_stubs(view, stubs_of(status),
                       status->only_program == view->selected ? VPROF_NONE : view->selected, error);
   case 'r':
      return status->can_stop ? stop_recording(view, error) : start_recording(view, error);
   case KEY_UP:
   case KEY_DOWN:
      move_selection(view, key == KEY_UP ? -1 : 1);
      return true;
   default:
      return true;
   }
}

/* A refusal is only shown. If the program has gone, the next reading says so. */
static void
press(struct view *view, int key)
{
   struct vprof_watch *watch = view->watch;
   g_autoptr(GError) error = NULL;

   g_clear_pointer(&view->message, g_free);
   if (handle_key(view, key, &error))
      watch->status = vprof_status_of(watch->client);
   else
      view->message = g_strdup(error->message);
}

static bool
run_until_quit(struct view *view, GError **error)
{
   uint64_t due_ns = vprof_monotonic_ns() + VPROF_REFRESH_MS * VPROF_MS;

   for (;;) {
      erase();
      draw_reading(view);
      draw_footer(view);
      timeout((int)(vprof_minus(due_ns, vprof_monotonic_ns()) / VPROF_MS) + 1);

      int key = getch();
      if (key == 'q')
         return true;
      if (key != ERR && key != KEY_RESIZE)
         press(view, key);

      if (vprof_monotonic_ns() >= due_ns) {
         if (!vprof_watch_read(view->watch, error))
            return false;
         due_ns = vprof_monotonic_ns() + VPROF_REFRESH_MS * VPROF_MS;
      }
   }
}

static SCREEN *
open_screen(GError **error)
{
   SCREEN *screen = newterm(NULL, stdout, stdin);

   if (!screen) {
      vprof_fail(error, "the terminal '%s' is not known; set TERM, or pipe the output",
                 g_getenv("TERM") ? g_getenv("TERM") : "");
      return NULL;
   }
   cbreak();
   noecho();
   keypad(stdscr, true);
   curs_set(0);
   return screen;
}

static void
draw_desktop(const struct vprof_desktop *desktop)
{
   char *text = NULL;
   size_t size;
   FILE *out = open_memstream(&text, &size);

   if (!out)
      return;
   vprof_top_write_desktop(out, desktop, VPROF_FORMAT_TABLE);
   fclose(out);

   g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
   erase();
   for (int i = 0; lines[i] && i < LINES - 1; i++) {
      move(i, 0);
      put(lines[i], i ? A_NORMAL : A_BOLD);
   }
   move(MAX(LINES - 1, 0), 0);
   put("'virglprof top NAME' watches one  q: quit", A_NORMAL);
   free(text);
}

bool
vprof_screen_run_desktop(struct vprof_desktop *desktop, GError **error)
{
   SCREEN *screen = open_screen(error);

   if (!screen)
      return false;
   timeout(VPROF_REFRESH_MS);
   for (int key = ERR; key != 'q'; key = getch()) {
      if (key == ERR)
         vprof_desktop_read(desktop);
      draw_desktop(desktop);
   }
   endwin();
   delscreen(screen);
   return true;
}

bool
vprof_screen_run(struct vprof_watch *watch, GError **error)
{
   struct view view = {.watch = watch, .selected = VPROF_NONE};
   SCREEN *screen = open_screen(error);

   if (!screen)
      return false;

   bool quit = run_until_quit(&view, error);
   endwin();
   delscreen(screen);

   g_clear_pointer(&view.message, g_free);
   if (quit && view.own_capture && watch->status.can_stop && stop_recording(&view, NULL))
      vprof_say("%s", view.message);
   g_free(view.message);
   g_free(view.own_capture);
   return quit;
}
