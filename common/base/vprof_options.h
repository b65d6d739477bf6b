/* SPDX-License-Identifier: MIT */

/* The one parser of options' values, for the command line, the environment and the control socket.
 * The options that those share are listed in format/vprof_option_table.h.
 */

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

enum vprof_option_kind {
   VPROF_TAKES_TEXT,
   VPROF_TAKES_TEXTS,  /* one each time that it is given */
   VPROF_TAKES_FLAG,   /* 0 or 1 */
   VPROF_TAKES_WORD,   /* the word's index */
   VPROF_TAKES_WORDS,  /* a bit for each word */
   VPROF_TAKES_NUMBER, /* a whole one, unless the option has a parser of its own */
   VPROF_TAKES_FRAMES,
};

struct vprof_option {
   const char *name; /* after the two dashes */
   enum vprof_option_kind kind;
   const char *placeholder; /* for the value, in --help */
   const char *help;        /* in which %s stands for the words */
   const char *variable;    /* or NULL */
   const char *key;         /* in a control command, or NULL */
   uint64_t fallback;       /* the number, if it is not given */

   const char *const *words;
   const char *synonym; /* another word for the default, or NULL */
   uint32_t refused;    /* of a list: a bit for each word that has no use here */
   const char *refusal; /* why; the word follows */

   bool (*parse)(const char *text, uint64_t *number);
   const char *expected; /* what that takes */
   uint64_t least, most; /* a `most` of 0 is no bound */
};

struct vprof_option_value {
   const char *text; /* as given, or NULL */
   union {
      uint64_t number;
      struct vprof_frame_range frames;
      char **texts;
   };
};

/* It decides how a refusal is worded. */
enum vprof_option_source {
   VPROF_FROM_FLAG,
   VPROF_FROM_VARIABLE,
   VPROF_FROM_KEY,
};

struct vprof_option_text {
   char text[256];
};

/* An empty word holds the place of a bit that users cannot set. */
static inline bool
vprof_option_offers(const struct vprof_option *option, unsigned word)
{
   return *option->words[word] && !(option->refused & 1u << word);
}

/* Gives "a, b or c", of the words that it offers. */
struct vprof_option_text vprof_option_words(const struct vprof_option *option, bool mark_default);
struct vprof_option_value vprof_option_default(const struct vprof_option *option);

/* Leaves the value as it is if the text is NULL or wrong. */
bool vprof_option_parse(const struct vprof_option *option, enum vprof_option_source source,
                        const char *text, struct vprof_option_value *value,
                        struct vprof_option_text *error);
/* Warns of a wrong value and gives the default. In a list only the wrong word is ignored. */
struct vprof_option_value vprof_option_from_env(const struct vprof_option *option);

/* Returns NULL if unset or empty, or if the process is privileged. */
const char *vprof_env(const char *name);
bool vprof_is_privileged(void);

#endif
