/* SPDX-License-Identifier: MIT */

/* What the fuzz targets share. Each is driven by libFuzzer, or without it by replay.c. */

#ifndef FUZZ_H
#define FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The rest of an input. Past its end it reads as zeros. */
struct input {
   const uint8_t *data;
   size_t size;
};

/* A little-endian number of so many bytes. */
uint32_t take(struct input *input, unsigned bytes);
struct input take_piece(struct input *input, size_t size);

/* A file in memory, and a path that opens it. There are two, and each is emptied when asked for. */
FILE *scratch_file(unsigned which, char **path);
FILE *nowhere(void);

void require(bool holds, const char *what);

/* In outputs.c: opens a capture or a profile, and writes it in the way that the number picks. */
void write_output(char *path, unsigned choice);

/* In renderer.c: the real renderer, with all of the hooks on. */
void start_renderer(void);
void play_guest(struct input *input);
void end_guest(void);

#endif
