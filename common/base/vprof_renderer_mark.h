/* SPDX-License-Identifier: MIT */

#ifndef VPROF_RENDERER_MARK_H
#define VPROF_RENDERER_MARK_H

/* A libvirglrenderer with our module holds this text, followed by its own version. */
#define VPROF_RENDERER_MARK "virglprof in virglrenderer "

#endif
