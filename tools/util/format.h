/* SPDX-License-Identifier: MIT */

/* What the writers of CSV and JSON share. */

#ifndef VPROF_FORMAT_H
#define VPROF_FORMAT_H

#include <stdint.h>
#include <stdio.h>

#include <glib.h>
#include <jansson.h>

#define VPROF_JSON_SCHEMA 1

enum vprof_format {
   VPROF_FORMAT_TABLE,
   VPROF_FORMAT_CSV,
   VPROF_FORMAT_JSON,
   VPROF_FORMAT_MARKDOWN, /* which writers know as a table: see markdown.h */
};

/* Only the second has Markdown. */
extern const char *const vprof_format_words[], *const vprof_document_format_words[];

static inline enum vprof_format
vprof_format_written(enum vprof_format format)
{
   return format == VPROF_FORMAT_MARKDOWN ? VPROF_FORMAT_TABLE : format;
}

/* Quotes as RFC 4180 says. Text that a spreadsheet would run as a formula gets a ' in front. */
void vprof_csv_text(FILE *out, const char *text);

/* These give JSON's null for what is missing. */
json_t *vprof_json_number(uint64_t value);
json_t *vprof_json_signed(int64_t value);
json_t *vprof_json_text(const char *text);
json_t *vprof_json_texts(const GPtrArray *texts);

void vprof_json_put_number(json_t *object, const char *key, uint64_t value);
void vprof_json_put_text(json_t *object, const char *key, const char *text);
/* Adds to an object, or with no key to an array. Returns the member, which its parent keeps alive.
 */
json_t *vprof_json_put(json_t *parent, const char *key, json_t *member);

/* As JSON, or as a CSV header and one row, with nested keys joined by dots and arrays left out. */
void vprof_json_write(FILE *out, json_t *object, enum vprof_format format);

#endif
