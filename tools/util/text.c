/* SPDX-License-Identifier: MIT */

#include "text.h"

#include <inttypes.h>

#include "common/base/vprof_value.h"

static const struct vprof_short_text missing = {"-"};

/* To three figures, in the first unit that leaves no more in front of the point. */
static struct vprof_short_text
scaled(uint64_t value, double step, const char *const *units)
{
   struct vprof_short_text out;
   double amount = (double)value;
   unsigned unit = 0;

   if (value == VPROF_NONE)
      return missing;
   for (; amount >= 999.5 && units[unit + 1]; unit++)
      amount /= step;

   int decimals = !unit || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
   snprintf(out.text, sizeof(out.text), "%.*f %s", decimals, amount, units[unit]);
   return out;
}

struct vprof_short_text
vprof_text_duration(uint64_t ns)
{
   return ns ? scaled(ns, 1000, (const char *[]){"ns", "us", "ms", "s", NULL})
             : (struct vprof_short_text){"0"};
}

struct vprof_short_text
vprof_text_signed_duration(int64_t ns)
{
   struct vprof_short_text out;

   if (ns == VPROF_SIGNED_NONE)
      return missing;
   snprintf(out.text, sizeof(out.text), "%s%.30s", ns < 0 ? "-" : "",
            vprof_text_duration((uint64_t)ABS(ns)).text);
   return out;
}

struct vprof_short_text
vprof_text_fps(uint64_t frame_ns)
{
   struct vprof_short_text out;
   double fps = 1e9 / (double)MAX(frame_ns, 1);

   snprintf(out.text, sizeof(out.text), "%.*f", fps < 99.95, fps);
   return frame_ns == VPROF_NONE ? missing : out;
}

struct vprof_short_text
vprof_text_bytes(uint64_t bytes)
{
   return scaled(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", NULL});
}

struct vprof_short_text
vprof_text_count(uint64_t count)
{
   struct vprof_short_text out = {{0}};
   char digits[24];

   if (count == VPROF_NONE)
      return missing;

   int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
   for (int i = 0, at = 0; i < length; i++) {
      if (i && (length - i) % 3 == 0)
         out.text[at++] = ',';
      out.text[at++] = digits[i];
   }
   return out;
}

struct vprof_short_text
vprof_text_counted(uint64_t count, const char *noun)
{
   struct vprof_short_text out;

   snprintf(out.text, sizeof(out.text), "%.26s %.26s%s", vprof_text_count(count).text, noun,
            count == 1 ? "" : "s");
   return out;
}

struct vprof_short_text
vprof_text_rate(uint64_t total, uint64_t frames)
{
   struct vprof_short_text out;

   if (total == VPROF_NONE || !frames || total % frames == 0 || total / frames >= 10)
      return vprof_text_count(vprof_value_mean(total, frames));

   double rate = (double)total / (double)frames;
   snprintf(out.text, sizeof(out.text), rate < 0.095 ? "%.1g" : "%.1f", rate);
   if (g_str_has_suffix(out.text, ".0"))
      out.text[strlen(out.text) - 2] = '\0';
   return out;
}

struct vprof_short_text
vprof_text_percent(uint64_t part, uint64_t whole)
{
   struct vprof_short_text out;

   if (part == VPROF_NONE || !whole)
      return missing;
   snprintf(out.text, sizeof(out.text), "%.0f%%", 100.0 * (double)part / (double)whole);
   return out;
}

/* Controls can drive a terminal, and direction marks can reorder what follows. */
static bool
is_unsafe(gunichar c)
{
   return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *
vprof_text_printable(const char *text)
{
   GString *out = g_string_new(NULL);

   while (*text) {
      gunichar c = g_utf8_get_char_validated(text, -1);

      if (!g_unichar_validate(c)) {
         g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
         continue;
      }
      if (c == '\n')
         g_string_append(out, "\\n");
      else if (is_unsafe(c))
         g_string_append_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
      else
         g_string_append_unichar(out, c);
      text = g_utf8_next_char(text);
   }
   return g_string_free(out, false);
}

static unsigned
columns_at(const char *text)
{
   gunichar c = g_utf8_get_char(text);

   return c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : 1 + (unsigned)g_unichar_iswide(c);
}

unsigned
vprof_text_columns(const char *printable)
{
   unsigned columns = 0;

   for (; *printable; printable = g_utf8_next_char(printable))
      columns += columns_at(printable);
   return columns;
}

char *
vprof_text_fit(const char *text, unsigned columns)
{
   g_autofree char *whole = vprof_text_printable(text);
   const char *end = whole;

   if (vprof_text_columns(whole) <= columns)
      return g_steal_pointer(&whole);
   for (unsigned used = 3; used + columns_at(end) <= columns; end = g_utf8_next_char(end))
      used += columns_at(end);
   return g_strdup_printf("%.*s...", (int)(end - whole), whole);
}

char **
vprof_text_lines(const char *printable, unsigned columns, unsigned most)
{
   g_auto(GStrv) words = g_strsplit(printable, " ", -1);
   g_autoptr(GString) lines = g_string_new(NULL);
   unsigned used = 0;

   for (char **word = words; *word; word++) {
      if (used && used + 1 + vprof_text_columns(*word) > columns) {
         g_string_append_c(lines, '\n');
         used = 0;
      } else if (used) {
         g_string_append_c(lines, ' ');
         used++;
      }
      for (const char *at = *word; *at; at = g_utf8_next_char(at)) {
         if (used && used + columns_at(at) > most) {
            g_string_append_c(lines, '\n');
            used = 0;
         }
         g_string_append_unichar(lines, g_utf8_get_char(at));
         used += columns_at(at);
      }
   }
   return lines->len ? g_strsplit(lines->str, "\n", -1) : g_strdupv((char *[]){"", NULL});
}

int
vprof_text_compare(const void *a, const void *b)
{
   return strcmp(*(char *const *)a, *(char *const *)b);
}

char *
vprof_text_list(GPtrArray *texts)
{
   if (!texts->len)
      return NULL;
   g_ptr_array_add(texts, NULL);
   return g_strjoinv(", ", (char **)texts->pdata);
}

char *
vprof_text_bar(double fraction, unsigned columns)
{
   static const char *const eighths[] = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
   bool unicode = g_get_charset(NULL);
   unsigned left = (unsigned)(CLAMP(fraction, 0, 1) * columns * 8);
   GString *bar = g_string_new(NULL);

   for (; left >= (unicode ? 1 : 4); left -= MIN(left, 8))
      g_string_append(bar, unicode ? eighths[MIN(left, 8) - 1] : "#");
   return g_string_free(bar, false);
}

char *
vprof_text_interval(double low, double high, unsigned columns)
{
   bool unicode = g_get_charset(NULL);
   GString *bar = g_string_new(NULL);

   for (unsigned i = 0; i < columns && i + 0.5 < high * columns; i++) {
      if (i + 0.5 < low * columns)
         g_string_append(bar, unicode ? "█" : "#");
      else
         g_string_append(bar, unicode ? "░" : "-");
   }
   return g_string_free(bar, false);
}
