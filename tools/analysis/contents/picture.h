/* SPDX-License-Identifier: MIT */

/* Turns a captured image into a PNG. */

#ifndef VPROF_PICTURE_H
#define VPROF_PICTURE_H

#include "items.h"

/* Writes one layer. With a `max_side` other than 0, a larger one is shrunk by a whole factor. */
bool vprof_picture_write(FILE *out, const struct vprof_item *item, const uint8_t *data,
                         uint64_t layer, unsigned max_side);

#endif
