/* SPDX-License-Identifier: MIT */

#include "page.h"

#include <stdlib.h>

#include "common/base/vprof_version.h"
#include "html_vocabulary.h"
#include "run/system/install.h"
#include "util/output_file.h"
#include "util/text.h"

static char *
read_part(const char *name, GError **error)
{
   const char *path = vprof_install_path(name);
   char *text = NULL;

   if (!g_file_get_contents(path, &text, NULL, NULL))
      vprof_fail(error, "%s is missing; build or install virglprof again", path);
   return text;
}

/* In JSON a '<' can only be inside a string, and without one no text can end the element. */
static int
put_json(const char *text, size_t size, void *out)
{
   for (const char *end = text + size, *at; text < end; text = at + 1) {
      at = memchr(text, '<', (size_t)(end - text));
      at = at ? at : end;
      fwrite(text, 1, (size_t)(at - text), out);
      fputs(at < end ? "\\u003c" : "", out);
   }
   return 0;
}

/* The policy lets only this one script run, and lets it fetch nothing. */
static void
put_policy(FILE *out, const char *script)
{
   g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
   uint8_t digest[32];
   size_t size = sizeof(digest);

   g_checksum_update(checksum, (const uint8_t *)script, -1);
   g_checksum_get_digest(checksum, digest, &size);
   g_autofree char *hash = g_base64_encode(digest, size);
   fprintf(
      out,
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
      "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n",
      hash);
}

/* Lists of tabs, bookmarks and previews show it, so it has none of the program's arguments. */
static char *
title_of(const json_t *data)
{
   const char *name = json_string_value(json_object_get(json_object_get(data, "source"), "name"));
   g_autofree char *text = vprof_text_printable(name ? name : "");

   return g_markup_printf_escaped("%s%svirglprof", text, *text ? " - " : "");
}

bool
vprof_page_write(FILE *out, const char *kind, json_t *data, GError **error)
{
   g_autofree char *script = read_part("page/page.js", error);
   g_autofree char *style = script ? read_part("page/page.css", error) : NULL;
   g_autofree char *title = title_of(data);

   if (!style)
      return false;

   vprof_json_put(data, "vocabulary", vprof_html_vocabulary());
   fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n", out);
   put_policy(out, script);
   fprintf(out,
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta name=\"generator\" content=\"virglprof " VPROF_VERSION "\">\n"
           "<link rel=\"icon\" href=\"data:,\">\n"
           "<title>%s</title>\n<style>%s</style>\n</head>\n<body>\n"
           "<noscript>This report needs JavaScript.</noscript>\n"
           "<script id=\"data\" type=\"application/json\" data-kind=\"%s\">",
           title, style, kind);
   json_dump_callback(data, put_json, out, JSON_COMPACT);
   fprintf(out, "</script>\n<script>%s</script>\n</body>\n</html>\n", script);
   return true;
}

bool
vprof_page_check(const char *path, char *const *inputs, GError **error)
{
   g_auto(vprof_output_file) out = {0};
   g_autofree char *script = path ? read_part("page/page.js", error) : NULL;

   return !path || (script && (!inputs || vprof_output_check_captures(path, inputs, error)) &&
                    vprof_output_file_open(&out, path, error));
}

bool
vprof_page_save(const char *path, const char *kind, void (*write)(FILE *out, const void *data),
                const void *data, GError **error)
{
   g_auto(vprof_output_file) out = {0};
   g_autofree char *text = NULL;
   size_t size = 0;
   FILE *memory = open_memstream(&text, &size);

   if (memory) {
      write(memory, data);
      fclose(memory);
   }

   json_auto_t *json = json_loadb(text, size, 0, NULL);
   if (!json)
      return vprof_fail(error, "cannot write %s: there is no memory for it", path);
   return vprof_output_file_open(&out, path, error) &&
          vprof_page_write(out.file, kind, json, error) && vprof_output_file_commit(&out, error);
}
