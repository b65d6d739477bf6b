/* SPDX-License-Identifier: MIT */

#include "renderer.h"

#include "util/text.h"

/* The library has no call that tells, short of being started on a GPU. */
const struct vprof_feature_info vprof_features[VPROF_FEATURE_COUNT] = {
   [VPROF_FEATURE_VENUS] = {"Venus with its render server", "-Dvenus=true",
                            .text = "virgl_render_server"},
   [VPROF_FEATURE_NATIVE] = {"DRM native contexts", "-Ddrm-renderers",
                             .imports = {"drmOpenWithType"}},
   [VPROF_FEATURE_VIDEO] = {"video", "-Dvideo=true", .imports = {"vaInitialize"}},
   [VPROF_FEATURE_MINIGBM] = {"minigbm allocation", "-Dminigbm_allocation=true",
                              .imports = {"minigbm_create_default_device",
                                          "gbm_get_default_device_fd", "gbm_detect_device_info"}},
};

uint32_t
vprof_features_of(const struct vprof_binary *library)
{
   uint32_t found = 0;

   for (unsigned i = 0; i < VPROF_FEATURE_COUNT; i++) {
      const struct vprof_feature_info *feature = &vprof_features[i];

      if (feature->text && vprof_binary_find_text(library, feature->text))
         found |= 1u << i;
      for (const char *const *name = feature->imports; *name; name++)
         found |= g_hash_table_contains(library->imports, *name) ? 1u << i : 0;
   }
   return found;
}

void
vprof_add_missing_functions(GPtrArray *missing, GHashTable *names,
                            const struct vprof_binary *library)
{
   GHashTableIter each;
   void *name;

   for (g_hash_table_iter_init(&each, names); g_hash_table_iter_next(&each, &name, NULL);) {
      if ((g_str_has_prefix(name, "virgl_renderer_") || g_str_has_prefix(name, "virgl_set_")) &&
          !g_hash_table_contains(library->exports, name) &&
          !g_ptr_array_find_with_equal_func(missing, name, g_str_equal, NULL))
         g_ptr_array_add(missing, g_strdup(name));
   }
   g_ptr_array_sort(missing, vprof_text_compare);
}
