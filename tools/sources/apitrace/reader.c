/* SPDX-License-Identifier: MIT */

#include "reader.h"

#include <inttypes.h>

#include "model/anonymous.h"
#include "util/text.h"

#define LOOK_AHEAD_BYTES 32768
#define SNIFFED_BYTES    4096
#define BYTE_ORDER_MARK  "\xef\xbb\xbf"
#define RENDERED_WORDS   10
#define MAX_WORDS        (VPROF_MAX_COLUMNS + 3)

/* Beside the events. */
#define NO_EVENT ((enum vprof_event)(VPROF_EVENT_FAILED + 1))

static bool
check_is_text(const struct vprof_lines *lines, GError **error)
{
   const char *start = lines->next;
   size_t size = lines->size - (size_t)(start - lines->buffer);

   if (!size)
      return vprof_fail(error, "%s is empty%s", lines->name,
                        vprof_unpacker_was_cut(lines->unpacker) ? ", as far as it can be unpacked"
                                                                : "");

   unsigned line = 1;
   const char *at = start;
   for (; *at && at < start + MIN(size, SNIFFED_BYTES); at++)
      line += *at == '\n';
   if (at == start + MIN(size, SNIFFED_BYTES))
      return true;

   if (g_str_has_prefix(start + 1, "VPROF"))
      return vprof_fail(error,
                        "%s is a virglprof capture, where an apitrace profile was expected. "
                        "A capture is read only from a file, and not compressed",
                        lines->name);
   if (g_str_has_prefix(start, "at") || g_str_has_suffix(lines->name, ".trace"))
      return vprof_fail(error,
                        "%s is a trace, not a profile of one. Profile it with 'virglprof run "
                        "FILE', or with 'glretrace --pcpu' and 'glretrace --pgpu'",
                        lines->name);
   return vprof_fail(
      error,
      "%s is not a virglprof capture, nor the text of an apitrace profile: line %u has binary data",
      lines->name, line);
}

bool
vprof_reader_init(struct vprof_reader *reader, const char *path, GError **error)
{
   *reader = (struct vprof_reader){.layout = vprof_layout_standard()};
   return vprof_lines_init(&reader->lines, path, error) && check_is_text(&reader->lines, error);
}

void
vprof_reader_finish(struct vprof_reader *reader)
{
   vprof_lines_finish(&reader->lines);
}

static enum vprof_event
fail_here(const struct vprof_reader *reader, GError **error)
{
   g_prefix_error(error, "%s, line %" PRIu64 ": ", reader->lines.name, reader->line_number);
   return VPROF_EVENT_FAILED;
}

static void
quote(struct vprof_quote *quote, uint64_t line, const char *text, const char *end)
{
   if (quote->line)
      return;
   quote->line = line;
   snprintf(quote->text, sizeof(quote->text), "%.*s", (int)(end - text), text);
   g_strstrip(quote->text);
}

static enum vprof_event
pass_over(struct vprof_reader *reader, const char *text, const char *end)
{
   reader->other_lines++;
   quote(&reader->first_other, reader->line_number, text, end);
   if (g_str_has_prefix(text, "error:") && !reader->in_trailer)
      quote(&reader->first_error, reader->line_number, text, end);
   reader->in_trailer |= g_str_has_prefix(text, ">>>>>>");
   return NO_EVENT;
}

/* "# call no ...". The metrics of --pcalls and its like have "#", a tab, and other names. */
static enum vprof_event
read_comment(struct vprof_reader *reader, const struct vprof_word *words, unsigned count,
             const char *end, GError **error)
{
   const char *text = words[0].text;
   unsigned skipped = vprof_word_is(words[0], "#call") ? 1 : 2;
   bool of_calls = count > skipped && (skipped == 1 || vprof_word_is(words[1], "call"));
   bool has_times = memmem(text, (size_t)(end - text), "_dura", strlen("_dura"));

   /* It may be only a title, so this waits to see whether calls follow. */
   if (text[1] == '\t' && !has_times && !reader->tabbed_line)
      reader->tabbed_line = reader->line_number;
   if (!of_calls || !has_times)
      return pass_over(reader, text, end);

   reader->in_trailer = false;
   reader->has_header = true;
   return vprof_layout_parse(&reader->layout, words + skipped, count - skipped, error)
             ? VPROF_EVENT_HEADER
             : fail_here(reader, error);
}

/* "Rendered 7 frames in 1.04942 secs, average of 6.67036 fps" */
static bool
read_rendered(struct vprof_reader *reader, const struct vprof_word *words, unsigned count,
              const char *end)
{
   char *out = reader->text;

   if (count != RENDERED_WORDS || !vprof_word_is(words[0], "Rendered") ||
       !vprof_word_is(words[count - 1], "fps") || end - words[0].text >= VPROF_MAX_CALL_LINE - 1)
      return false;

   for (unsigned i = 0; i < count; i++) {
      out = mempcpy(out, words[i].text, (size_t)words[i].length);
      *out++ = i + 1 < count ? ' ' : '\n';
   }
   *out = '\0';
   reader->seconds = g_ascii_strtod(words[4].text, NULL);
   return true;
}

static bool
read_call(struct vprof_reader *reader, const struct vprof_word *words, unsigned count,
          GError **error)
{
   return vprof_call_line_rewrite(&reader->call, reader->text, &reader->layout, words + 1,
                                  count - 1, error);
}

/* A message with no newline of its own runs into the line that follows it. */
static enum vprof_event
read_after_message(struct vprof_reader *reader, const struct vprof_word *words, unsigned count,
                   const char *end)
{
   unsigned length = reader->layout.column_count + 1;
   const struct vprof_word *last = &words[count - 1], *first = last - MIN(length, count) + 1;

   pass_over(reader, words[0].text, end);
   if (reader->in_trailer)
      return NO_EVENT;
   if (count >= length && first->length >= 4 &&
       !memcmp(first[0].text + first->length - 4, "call", 4) &&
       read_call(reader, first, length, NULL))
      return VPROF_EVENT_CALL;

   /* With a space before it, it is more likely to be part of the message. */
   size_t glued = strlen("frame_end");
   return reader->calls && (size_t)last->length > glued &&
                !memcmp(last->text + last->length - glued, "frame_end", glued)
             ? VPROF_EVENT_FRAME_END
             : NO_EVENT;
}

static enum vprof_event
read_line(struct vprof_reader *reader, const char *text, const char *end, bool whole,
          GError **error)
{
   struct vprof_word words[MAX_WORDS];

   /* Files that are put end to end each keep their mark. */
   if (end - text >= 3 && !memcmp(text, BYTE_ORDER_MARK, 3))
      text += strlen(BYTE_ORDER_MARK);

   unsigned count = vprof_words_split(text, end, words, MAX_WORDS);
   if (!count)
      return NO_EVENT;
   if (!reader->in_trailer && count == 1 && vprof_word_is(words[0], "frame_end"))
      return VPROF_EVENT_FRAME_END;
   if (!(reader->in_trailer && reader->event == VPROF_EVENT_RENDERED) &&
       read_rendered(reader, words, count, end))
      return VPROF_EVENT_RENDERED;

   /* Even a call that has all its columns may have lost the end of its name. */
   if (!whole && !reader->in_trailer) {
      reader->cut_line = reader->line_number;
      quote(&reader->first_other, reader->line_number, text, end);
      return NO_EVENT;
   }
   if (words[0].text[0] == '#')
      return read_comment(reader, words, count, end, error);

   if (vprof_word_is(words[0], "call") && read_call(reader, words, count, NULL))
      return VPROF_EVENT_CALL;
   if (vprof_word_is(words[0], "call") && !reader->in_trailer &&
       (reader->has_header || reader->calls) && count > 1 &&
       (g_ascii_isdigit(words[1].text[0]) || count == reader->layout.column_count + 1)) {
      read_call(reader, words, count, error);
      return fail_here(reader, error);
   }
   return count <= MAX_WORDS ? read_after_message(reader, words, count, end)
                             : pass_over(reader, text, end);
}

static enum vprof_event
reach_end(const struct vprof_reader *reader, GError **error)
{
   const struct vprof_quote *message = &reader->first_error, *other = &reader->first_other;
   const char *name = reader->lines.name;

   if (reader->calls || reader->looking_ahead)
      return VPROF_EVENT_END;
   if (reader->tabbed_line)
      vprof_fail(error,
                 "%s, line %" PRIu64 ": this is the tab-separated format of glretrace's --pcalls, "
                 "--pdrawcalls or --pframes. Profile with --pcpu and --pgpu instead",
                 name, reader->tabbed_line);
   else if (message->line)
      vprof_fail(error, "%s holds no calls, because glretrace failed. Line %" PRIu64 " says: %s",
                 name, message->line, message->text);
   else if (other->line)
      vprof_fail(error,
                 "%s is not a virglprof capture, and holds no calls of an apitrace profile. "
                 "Line %" PRIu64 " reads: %s",
                 name, other->line, other->text);
   else
      vprof_fail(error, "%s holds no calls in its %" PRIu64 " line%s", name, reader->line_number,
                 reader->line_number == 1 ? "" : "s");
   return VPROF_EVENT_FAILED;
}

static enum vprof_event
next_event(struct vprof_reader *reader, GError **error)
{
   struct vprof_lines *lines = &reader->lines;

   if (lines->end - lines->next < LOOK_AHEAD_BYTES && !lines->last && !reader->looking_ahead &&
       !vprof_lines_refill(lines, error))
      return VPROF_EVENT_FAILED;
   if (lines->next == lines->end && (lines->last || reader->looking_ahead))
      return reach_end(reader, error);

   reader->line_number++;
   if (lines->next == lines->end) {
      vprof_fail(error, "this line is longer than %zu KiB", VPROF_MAX_LINE / 1024);
      return fail_here(reader, error);
   }

   const char *text = lines->next;
   const char *after = reader->layout.standard ? vprof_call_line_parse(&reader->call, text) : NULL;
   if (after) {
      lines->next = after;
      return VPROF_EVENT_CALL;
   }

   const char *newline = memchr(text, '\n', (size_t)(lines->end - text));
   lines->next = newline ? newline + 1 : lines->end;
   return read_line(reader, text, newline ? newline : lines->end, newline, error);
}

enum vprof_event
vprof_reader_step(struct vprof_reader *reader, GError **error)
{
   enum vprof_event event;

   if (reader->event >= VPROF_EVENT_END)
      return reader->event;
   while ((event = next_event(reader, error)) == NO_EVENT)
      continue;
   if (event == VPROF_EVENT_CALL) {
      reader->calls++;
      reader->in_trailer = false;
   }
   return reader->event = event;
}

struct vprof_reader
vprof_reader_look_ahead(const struct vprof_reader *reader)
{
   struct vprof_reader ahead = *reader;

   ahead.looking_ahead = true;
   return ahead;
}

bool
vprof_reader_was_cut(const struct vprof_reader *reader)
{
   return reader->cut_line || vprof_unpacker_was_cut(reader->lines.unpacker);
}

void
vprof_reader_add_notes(const struct vprof_reader *reader, GPtrArray *notes)
{
   const char *name = reader->lines.name;

   if (reader->other_lines)
      vprof_note(notes, "%s: %s of other text left out, from line %" PRIu64 " on.", name,
                 vprof_text_counted(reader->other_lines, "line").text, reader->first_other.line);
   if (reader->first_error.line && vprof_is_anonymous())
      vprof_note(notes, "%s: line %" PRIu64 " is an error message.", name,
                 reader->first_error.line);
   else if (reader->first_error.line)
      vprof_note(notes, "%s: line %" PRIu64 " says: %s", name, reader->first_error.line,
                 reader->first_error.text);
   if (vprof_reader_was_cut(reader))
      vprof_note(notes, "%s is cut off %s line %" PRIu64 ". What is whole was read.", name,
                 reader->cut_line ? "in" : "after", reader->line_number);
}
