/* SPDX-License-Identifier: MIT */

#include "format.h"

#include <stdbool.h>

#include "common/base/vprof_value.h"

const char *const vprof_format_words[] = {"table", "csv", "json", NULL};
const char *const vprof_document_format_words[] = {"table", "csv", "json", "markdown", NULL};

void
vprof_csv_text(FILE *out, const char *text)
{
   bool formula = *text && strchr("=+-@\t\r", *text);
   bool quoted = strpbrk(text, ",\"\r\n");

   fputs(quoted ? "\"" : "", out);
   fputs(formula ? "'" : "", out);
   for (; *text; text++) {
      if (*text == '"')
         fputc('"', out);
      fputc(*text, out);
   }
   fputs(quoted ? "\"" : "", out);
}

json_t *
vprof_json_number(uint64_t value)
{
   return value > INT64_MAX ? json_null() : json_integer((json_int_t)value);
}

json_t *
vprof_json_signed(int64_t value)
{
   return value == VPROF_SIGNED_NONE ? json_null() : json_integer(value);
}

json_t *
vprof_json_text(const char *text)
{
   g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

   return valid ? json_string(valid) : json_null();
}

json_t *
vprof_json_texts(const GPtrArray *texts)
{
   json_t *array = json_array();

   for (unsigned i = 0; i < texts->len; i++)
      json_array_append_new(array, vprof_json_text(texts->pdata[i]));
   return array;
}

void
vprof_json_put_number(json_t *object, const char *key, uint64_t value)
{
   json_object_set_new(object, key, vprof_json_number(value));
}

void
vprof_json_put_text(json_t *object, const char *key, const char *text)
{
   json_object_set_new(object, key, vprof_json_text(text));
}

json_t *
vprof_json_put(json_t *parent, const char *key, json_t *member)
{
   if (key)
      json_object_set_new(parent, key, member);
   else
      json_array_append_new(parent, member);
   return member;
}

static void
flatten(json_t *flat, const char *prefix,
        json_t *object) /* NOLINT(misc-no-recursion): our own, shallow objects */
{
   const char *key;
   json_t *value;

   json_object_foreach (object, key, value) {
      g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", key, NULL);

      if (json_is_object(value))
         flatten(flat, path, value);
      else if (!json_is_array(value))
         json_object_set(flat, path, value);
   }
}

static void
write_csv(FILE *out, json_t *object)
{
   json_auto_t *flat = json_object();
   const char *key, *joint = "";
   json_t *value;

   flatten(flat, "", object);
   json_object_foreach (flat, key, value) {
      fprintf(out, "%s%s", joint, key);
      joint = ",";
   }

   joint = "\n";
   json_object_foreach (flat, key, value) {
      fputs(joint, out);
      joint = ",";
      if (json_is_string(value))
         vprof_csv_text(out, json_string_value(value));
      else if (!json_is_null(value))
         json_dumpf(value, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
   }
   fputc('\n', out);
}

void
vprof_json_write(FILE *out, json_t *object, enum vprof_format format)
{
   if (format == VPROF_FORMAT_CSV) {
      write_csv(out, object);
   } else {
      json_dumpf(object, out, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
      fputc('\n', out);
   }
}
