/* SPDX-License-Identifier: MIT */

/* The choices that the command line and the environment share. */

#ifndef VPROF_OPTIONS_H
#define VPROF_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These numbers travel in tags and captures: append only. */
enum vprof_level {
   VPROF_LEVEL_OFF,
   VPROF_LEVEL_FRAMES,
   VPROF_LEVEL_CALLS,
   VPROF_LEVEL_ALL,
};

enum vprof_timing {
   VPROF_TIMING_OFF,
   VPROF_TIMING_AUTO,
   VPROF_TIMING_PASS,
   VPROF_TIMING_DRAW,
   VPROF_TIMING_SERIAL,
};

enum vprof_frame_on {
   VPROF_FRAME_ON_SWAP,
   VPROF_FRAME_ON_FLUSH,
   VPROF_FRAME_ON_FINISH,
   VPROF_FRAME_ON_MARKER,
   VPROF_FRAME_ON_READBACK,
   VPROF_FRAME_ON_AUTO,
};

/* Each is indexed by its enum, and ends with NULL. */
extern const char *const vprof_level_words[];
extern const char *const vprof_timing_words[];
extern const char *const vprof_frame_on_words[];

struct vprof_frame_range {
   uint64_t first;
   uint64_t last;
};

#define VPROF_ALL_FRAMES ((struct vprof_frame_range){0, UINT64_MAX})

static inline bool
vprof_frame_range_has(struct vprof_frame_range range, uint64_t frame)
{
   return frame >= range.first && frame <= range.last;
}

/* Returns the index of the word, or -1. */
int vprof_find_word(const char *const *words, const char *word);
/* Writes "a, b or c". */
void vprof_list_words(const char *const *words, char *out, size_t size);
/* Reads a comma-separated list as a bit for each word. "none" is the empty list. */
bool vprof_parse_word_set(const char *text, const char *const *words, uint32_t *set);

struct vprof_word_list {
   char text[80];
};

/* Gives "geometry,viewport", or "none". */
struct vprof_word_list vprof_word_list(const char *const *words, uint32_t set);

/* Reads a positive number, such as 16.7, whatever the locale. "ms" may follow. */
bool vprof_parse_milliseconds(const char *text, uint64_t *ns);
/* Reads decimal digits and nothing else. */
bool vprof_parse_count(const char *text, uint64_t *count);
/* Reads FIRST-LAST, FIRST- or one number. */
bool vprof_parse_frame_range(const char *text, struct vprof_frame_range *range);

/* These return the fallback if the variable is unset or empty, and warn and
 * return it if the value is wrong.
 */
int vprof_env_word(const char *name, const char *const *words, int fallback);
bool vprof_env_flag(const char *name);
uint64_t vprof_env_count(const char *name, uint64_t fallback);
struct vprof_frame_range vprof_env_frame_range(const char *name);
/* Returns a bit for each word of a comma-separated list. "none" is the empty list. */
uint32_t vprof_env_word_set(const char *name, const char *const *words, uint32_t fallback);
/* Returns NULL if unset or empty, or if the process is privileged. */
const char *vprof_env(const char *name);
bool vprof_is_privileged(void);

#endif
