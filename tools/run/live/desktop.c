/* SPDX-License-Identifier: MIT */

#include "desktop.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/vprof_clock.h"
#include "util/intern.h"

static gboolean
is_same_pid(const void *a, const void *b)
{
   return ((const struct vprof_client *)a)->pid == ((const struct vprof_client *)b)->pid;
}

/* A program meters its frames only while the connection that asked for that stays open. */
static void
connect_new(struct vprof_desktop *desktop)
{
   g_autoptr(GPtrArray) all = vprof_client_connect_all();

   for (unsigned i = all->len; i--;) {
      const struct vprof_client *client = all->pdata[i];

      if ((!desktop->only_pid || client->pid == desktop->only_pid) &&
          !g_ptr_array_find_with_equal_func(desktop->clients, client, is_same_pid, NULL))
         g_ptr_array_add(desktop->clients, g_ptr_array_steal_index(all, i));
   }
}

static double
share_of(const struct vprof_metric_sums *now, const struct vprof_metric_sums *before,
         enum vprof_metric metric, double wall_ns)
{
   if (now->frames > before->frames &&
       now->measured.values[metric] == before->measured.values[metric])
      return NAN;
   return fmin(
      (double)vprof_minus(now->total.values[metric], before->total.values[metric]) / wall_ns, 1);
}

/* The context is NULL for a program's busiest. */
static bool
read_context(struct vprof_desktop *desktop, struct vprof_client *client, const char *context,
             GHashTable *last_sums, double wall_ns)
{
   vprof_client_begin(client, "watch");
   vprof_client_add(client, "context", context);
   if (!vprof_client_ask(client, 0, NULL))
      return false;

   uint64_t watched = vprof_client_number(client, "watched");
   if (watched == VPROF_NONE)
      return true;

   g_autofree char *selector = g_strdup_printf("%" PRIu64 ":%" PRIu64, client->pid, watched);
   g_autofree struct vprof_live_stats *stats = vprof_watch_stats(client);
   const char *key = vprof_intern_string(selector), *name = vprof_client_text(client, "name");
   const struct vprof_metric_sums *now = &stats->sums,
                                  *before = g_hash_table_lookup(last_sums, key);

   g_hash_table_insert(desktop->sums, (char *)key, g_memdup2(now, sizeof(*now)));
   if (!before)
      return true;

   /* Frames are metered in batches, so their own time is the better measure while they come. */
   double frames = (double)vprof_minus(now->frames, before->frames);
   double framed_ns = (double)vprof_minus(now->total.frame_ns, before->total.frame_ns);
   wall_ns = framed_ns > wall_ns / 2 ? framed_ns : wall_ns;
   struct vprof_process_use use = {
      client->pid,
      name ? name : "unknown",
      key,
      vprof_client_number(client, "contexts"),
      frames * VPROF_S / wall_ns,
      share_of(now, before, VPROF_METRIC_HOST_NS, wall_ns),
      share_of(now, before, VPROF_METRIC_GPU_NS, wall_ns),
   };
   use.contexts = context ? 1 : use.contexts;
   g_array_append_val(desktop->uses, use);
   return true;
}

static bool
read_client(struct vprof_desktop *desktop, struct vprof_client *client, GHashTable *last_sums,
            double wall_ns)
{
   if (!vprof_client_status(client, NULL))
      return false;
   if (!vprof_client_is_host(client))
      return read_context(desktop, client, NULL, last_sums, wall_ns);

   g_autoptr(GPtrArray) guests = vprof_status_guests(client);
   for (unsigned i = 0; i < guests->len && client->state <= VPROF_CLIENT_REFUSED; i++)
      read_context(desktop, client, guests->pdata[i], last_sums, wall_ns);
   return client->state <= VPROF_CLIENT_REFUSED;
}

void
vprof_desktop_read(struct vprof_desktop *desktop)
{
   uint64_t now_ns = vprof_monotonic_ns();

   if (!desktop->clients) {
      desktop->clients = g_ptr_array_new_with_free_func((GDestroyNotify)vprof_client_destroy);
      desktop->uses = g_array_new(false, false, sizeof(struct vprof_process_use));
      desktop->sums = g_hash_table_new(NULL, NULL);
   }

   g_autoptr(GHashTable) last_sums = desktop->sums;
   desktop->sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
   g_array_set_size(desktop->uses, 0);
   connect_new(desktop);
   for (unsigned i = desktop->clients->len; i--;) {
      if (!read_client(desktop, desktop->clients->pdata[i], last_sums,
                       (double)(now_ns - desktop->read_ns)))
         g_ptr_array_remove_index(desktop->clients, i);
   }
   desktop->read_ns = now_ns;
   g_array_sort(desktop->uses, vprof_process_use_compare);
}

void
vprof_desktop_finish(struct vprof_desktop *desktop)
{
   g_clear_pointer(&desktop->uses, g_array_unref);
   g_clear_pointer(&desktop->clients, g_ptr_array_unref);
   g_clear_pointer(&desktop->sums, g_hash_table_unref);
}
