/* SPDX-License-Identifier: MIT */

#ifndef VPROF_DISPLAY_SERVERS_H
#define VPROF_DISPLAY_SERVERS_H

#include <stdbool.h>
#include <string.h>

/* Such a program draws whenever another does, so a host chooses it last. */
static inline bool
vprof_is_display_server(const char *name)
{
   static const char *const names[] = {
      "Xorg",     "Xwayland", "weston", "gnome-shell",    "kwin_wayland", "kwin_x11",
      "cinnamon", "xfwm4",    "sway",   "surfaceflinger", "sommelier",
   };

   for (size_t i = 0; name && i < sizeof(names) / sizeof(*names); i++) {
      if (!strcmp(name, names[i]))
         return true;
   }
   return false;
}

#endif
