/* SPDX-License-Identifier: MIT */

#include "call_line.h"

#define MAX_DIGITS  19
#define SHOWN_BYTES 40

static const char *const field_names[VPROF_FIELD_COUNT] = {
   "no",         "gpu_start", "gpu_dura", "cpu_start", "cpu_dura", "vsize_start",
   "vsize_dura", "rss_start", "rss_dura", "pixels",    "program",  "name",
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The first of them is in the lowest bits. */
static inline uint64_t
eight_bytes(const char *text)
{
   uint64_t bytes;

   memcpy(&bytes, text, sizeof(bytes));
   return GUINT64_FROM_LE(bytes);
}

/* Reads up to eight digits with no branch on their count, which no processor can predict. */
static inline unsigned
parse_digits(const char *text, uint64_t *value)
{
   uint64_t digits = eight_bytes(text) ^ EACH_BYTE('0');
   uint64_t others =
      (((digits & EACH_BYTE(0x7f)) + EACH_BYTE(0x80 - 10)) | digits) & EACH_BYTE(0x80);
   unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;

   /* Zeros come in front; then neighbours are joined in twos, fours and eights. */
   digits = count ? digits << 8 * (8 - count) : 0;
   digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
   digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
   *value = (digits * 10000 + (digits >> 32)) & UINT32_MAX;
   return count;
}

/* Returns the first space or control character. */
static inline const char *
skip_word(const char *text)
{
   for (;; text += 8) {
      uint64_t bytes = eight_bytes(text);
      uint64_t low = (bytes - EACH_BYTE(' ' + 1)) & ~bytes & EACH_BYTE(0x80);

      if (low)
         return text + __builtin_ctzll(low) / 8;
   }
}

/* Returns what follows the digits, or NULL. */
static inline const char *
parse_number(const char *text, int64_t *number)
{
   bool negative = *text == '-';
   const char *first = text += negative;
   uint64_t value;
   unsigned count = parse_digits(text, &value);

   for (text += count; count == 8 && (unsigned)(*text - '0') <= 9; text++)
      value = value * 10 + (unsigned)(*text - '0');
   *number = (int64_t)(negative ? 0 - value : value);
   return (size_t)(text - first - 1) < MAX_DIGITS && value <= (uint64_t)INT64_MAX + negative ? text
                                                                                             : NULL;
}

const char *
vprof_call_line_parse(struct vprof_call_line *call, const char *text)
{
   const char *at = text + strlen("call ");

   if (text[0] != 'c' || text[1] != 'a' || text[2] != 'l' || text[3] != 'l' || text[4] != ' ')
      return NULL;

#pragma GCC unroll 11
   for (unsigned i = 0; i < VPROF_FIELD_NAME; i++) {
      call->starts[i] = (unsigned)(at - text);
      if (at[0] == '0' && at[1] == ' ') {
         call->values[i] = 0;
         at += 2;
         continue;
      }
      at = parse_number(at, &call->values[i]);
      if (!at || *at++ != ' ')
         return NULL;
   }

   const char *name = at;
   at = skip_word(at);
   if (at == name || at - name > VPROF_MAX_FUNCTION_NAME ||
       (call->values[VPROF_FIELD_NO] | call->values[VPROF_FIELD_PROGRAM]) < 0)
      return NULL;
   call->text = text;
   call->starts[VPROF_FIELD_NAME] = (unsigned)(name - text);
   call->length = (unsigned)(at - text);

   at += *at == ' ';
   at += *at == '\r';
   return *at == '\n' ? at + 1 : NULL;
}

unsigned
vprof_words_split(const char *text, const char *end, struct vprof_word *words, unsigned room)
{
   unsigned count = 0;

   while (text < end) {
      const char *start = text;

      while (text < end && !g_ascii_isspace(*text))
         text++;
      if (text > start && count < room)
         words[count] = (struct vprof_word){start, (int)(text - start)};
      count += text > start;
      text++;
   }
   return count;
}

struct vprof_layout
vprof_layout_standard(void)
{
   struct vprof_layout layout = {.standard = true, .column_count = VPROF_FIELD_COUNT};

   for (int i = 0; i < VPROF_FIELD_COUNT; i++)
      layout.columns[i] = i;
   return layout;
}

bool
vprof_layout_parse(struct vprof_layout *layout, const struct vprof_word *words, unsigned count,
                   GError **error)
{
   if (count > VPROF_MAX_COLUMNS)
      return vprof_fail(error, "the header has more than %d columns", VPROF_MAX_COLUMNS);

   *layout = (struct vprof_layout){.standard = count == VPROF_FIELD_COUNT, .column_count = count};
   for (int field = 0; field < VPROF_FIELD_COUNT; field++) {
      int *column = &layout->columns[field];

      *column = -1;
      for (int i = 0; i < (int)count; i++) {
         if (vprof_word_is(words[i], field_names[field]) && *column >= 0)
            return vprof_fail(error, "the header has two columns named %s", field_names[field]);
         if (vprof_word_is(words[i], field_names[field]))
            *column = i;
      }
      if (*column < 0 && (field == VPROF_FIELD_NO || field == VPROF_FIELD_NAME))
         return vprof_fail(error, "the header has no column named %s", field_names[field]);
      layout->standard &= *column == field;
   }
   return layout->columns[VPROF_FIELD_GPU_DURA] >= 0 ||
          layout->columns[VPROF_FIELD_CPU_DURA] >= 0 ||
          vprof_fail(error, "the header has neither gpu_dura nor cpu_dura");
}

static bool
check_field(enum vprof_field field, struct vprof_word word, GError **error)
{
   bool names = field == VPROF_FIELD_NO || field == VPROF_FIELD_PROGRAM;
   int64_t number;

   if (field == VPROF_FIELD_NAME)
      return word.length <= VPROF_MAX_FUNCTION_NAME ||
             vprof_fail(error, "the name is longer than %d bytes", VPROF_MAX_FUNCTION_NAME);
   return (parse_number(word.text, &number) == word.text + word.length && !(names && number < 0)) ||
          vprof_fail(error, "%s is '%.*s', which is not a whole number %s", field_names[field],
                     MIN(word.length, SHOWN_BYTES), word.text, names ? "from 0 up" : "of 64 bits");
}

bool
vprof_call_line_rewrite(struct vprof_call_line *call, char text[VPROF_MAX_CALL_LINE],
                        const struct vprof_layout *layout, const struct vprof_word *words,
                        unsigned count, GError **error)
{
   static const char zero[16] = "0"; /* digits are read eight at a time */
   char *out = g_stpcpy(text, "call");

   if (count != layout->column_count)
      return vprof_fail(error, "this call has %u columns, and should have %u", count,
                        layout->column_count);

   for (enum vprof_field field = 0; field < VPROF_FIELD_COUNT; field++) {
      struct vprof_word word =
         layout->columns[field] < 0 ? (struct vprof_word){zero, 1} : words[layout->columns[field]];

      if (!check_field(field, word, error))
         return false;
      *out++ = ' ';
      out = mempcpy(out, word.text, (size_t)word.length);
   }
   *out = '\n';
   return vprof_call_line_parse(call, text) ||
          vprof_fail(error, "the name has a control character");
}
