/* SPDX-License-Identifier: MIT */

#include "needs.h"

#include <jansson.h>

#define GL_DEVICE "^virtio-(gpu|vga)-gl(-pci|-device)?$"

static bool
matches(const char *pattern, const char *text)
{
   return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Reads JSON or FIRST,KEY=VALUE,FLAG. Of two values for a key the last holds. */
static json_t *
read_properties(const char *text, const char *first_key)
{
   json_t *properties = *text == '{' ? json_loads(text, 0, NULL) : NULL;

   if (properties)
      return properties;

   g_auto(GStrv) items = g_strsplit(text, ",", -1);
   properties = json_object();
   for (char **item = items; *item; item++) {
      g_auto(GStrv) pair = g_strsplit(*item, "=", 2);

      if (pair[0] && pair[1])
         json_object_set_new(properties, pair[0], json_string(pair[1]));
      else if (pair[0] && item == items)
         json_object_set_new(properties, first_key, json_string(pair[0]));
      else if (pair[0])
         json_object_set_new(properties, pair[0], json_true());
   }
   return properties;
}

static const char *
text_of(const json_t *properties, const char *key)
{
   return json_string_value(json_object_get(properties, key));
}

static bool
is_on(const json_t *properties, const char *key)
{
   return json_is_true(json_object_get(properties, key)) ||
          matches("^(on|yes|true|y)$", text_of(properties, key));
}

/* Keeps the properties of the one GL device that QEMU allows. */
static void
add_device(json_t *device, json_t *properties)
{
   if (matches(GL_DEVICE, text_of(properties, "driver")))
      json_object_update(device, properties);
   json_decref(properties);
}

/* It is DRIVER.KEY=VALUE, or driver=DRIVER,property=KEY,value=VALUE. */
static void
add_global(json_t *defaults, const char *text)
{
   g_auto(GStrv) parts = g_strsplit_set(text, ".=", 3);
   json_auto_t *properties = read_properties(text, "driver");

   if (g_strv_length(parts) == 3 && matches(GL_DEVICE, parts[0]))
      json_object_set_new(defaults, parts[1], json_string(parts[2]));
   else if (matches(GL_DEVICE, text_of(properties, "driver")) && text_of(properties, "property"))
      json_object_set(defaults, text_of(properties, "property"),
                      json_object_get(properties, "value"));
}

/* It is device.ID.KEY=VALUE. */
static void
add_setting(json_t *device, const char *text)
{
   g_auto(GStrv) parts = g_strsplit_set(text, ".=", 4);

   if (g_strv_length(parts) == 4 && !strcmp(parts[0], "device") &&
       !g_strcmp0(parts[1], text_of(device, "id")))
      json_object_set_new(device, parts[2], json_string(parts[3]));
}

/* It has sections of KEY = "VALUE", whose headings need not differ as GKeyFile's must. */
static void
add_config(json_t *device, const char *path)
{
   g_autofree char *text = NULL;

   if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
      return;

   g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
   json_t *section = json_object();
   for (char **line = lines; *line; line++) {
      g_auto(GStrv) parts = g_strsplit_set(g_strstrip(*line), "=\"", -1);

      if (**line == '[') {
         add_device(device, section);
         section = json_object();
      } else if (**line != '#' && g_strv_length(parts) > 2) {
         json_object_set_new(section, g_strstrip(parts[0]), json_string(parts[2]));
      }
   }
   add_device(device, section);
}

static void
read_qemu(struct vprof_needs *needs, char **argv)
{
   json_auto_t *device = json_object(), *defaults = json_object();

   for (; argv[0] && argv[1]; argv++) {
      const char *option = argv[0] + g_str_has_prefix(argv[0], "--"), *value = argv[1];

      if (!strcmp(option, "-device"))
         add_device(device, read_properties(value, "driver"));
      else if (!strcmp(option, "-global"))
         add_global(defaults, value);
      else if (!strcmp(option, "-set"))
         add_setting(device, value);
      else if (!strcmp(option, "-readconfig"))
         add_config(device, value);
      else if (!strcmp(option, "-display") || !strcmp(option, "-spice"))
         needs->egl_display |= g_str_has_prefix(value, "egl-headless") ||
                               (matches("(^|,)gl=on\\b", value) && !matches("^(gtk|sdl)", value));
   }

   /* With `help` it only lists the properties. */
   needs->starts_renderer = json_object_size(device) && !json_object_get(device, "help");
   json_object_update_missing(device, defaults);
   if (needs->starts_renderer && is_on(device, "venus"))
      needs->options[VPROF_FEATURE_VENUS] = "venus=on";
   if (needs->starts_renderer && is_on(device, "drm_native_context"))
      needs->options[VPROF_FEATURE_NATIVE] = "drm_native_context=on";
}

/* Its context types, where it has any, overrule the backend and `vulkan`. */
static void
read_crosvm(struct vprof_needs *needs, char **argv)
{
   const char *gpu = NULL;
   bool server = false, sandboxed = true;

   for (; *argv; argv++) {
      if (!strcmp(*argv, "--gpu"))
         gpu = argv[1] && *argv[1] != '-' ? argv[1] : "";
      else if (g_str_has_prefix(*argv, "--gpu="))
         gpu = *argv + strlen("--gpu=");
      server |= matches("^--gpu-render-server(=|$)", *argv);
      sandboxed &= strcmp(*argv, "--disable-sandbox") != 0;
   }
   if (!gpu)
      return;

   json_auto_t *properties = read_properties(gpu, "backend");
   const char *types = text_of(properties, "context-types");
   needs->starts_renderer = types
                               ? matches("virgl2|venus|drm", types) && !matches("gfxstream", types)
                               : !matches("^(2[dD]|gfxstream)$", text_of(properties, "backend"));
   if (needs->starts_renderer) {
      needs->options[VPROF_FEATURE_VENUS] =
         server                                                      ? "--gpu-render-server"
         : !sandboxed && is_on(properties, "implicit-render-server") ? "implicit-render-server"
         : matches("venus", types)                                   ? "context-types=venus"
         : !types && is_on(properties, "vulkan")                     ? "vulkan=true"
                                                                     : NULL;
      needs->options[VPROF_FEATURE_NATIVE] = matches("drm", types) ? "context-types=drm" : NULL;
   }
}

struct vprof_needs
vprof_needs_of(const struct vprof_vmm *vmm)
{
   struct vprof_needs needs = {.starts_renderer = vmm->kind != VPROF_VMM_CROSVM};
   const char *const *words = (const char *const *)vmm->argv;

   if (vmm->kind == VPROF_VMM_QEMU)
      read_qemu(&needs, vmm->argv);
   else if (vmm->kind == VPROF_VMM_CROSVM)
      read_crosvm(&needs, vmm->argv);
   else if (vmm->kind == VPROF_VMM_VTEST)
      needs.options[VPROF_FEATURE_VENUS] = g_strv_contains(words, "--venus") ? "--venus"
                                           : g_strv_contains(words, "--render-server")
                                              ? "--render-server"
                                              : NULL;
   return needs;
}
