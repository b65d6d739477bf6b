/* SPDX-License-Identifier: MIT */

/* Pings place a pause only to within half a second. Submits do the rest: the
 * host cannot have taken one up before it was sent, so a line that says so is
 * the wrong one for that time.
 */

#include "clocks.h"

#include "walk.h"

/* Between the last ping of one stretch and the first of the next. */
struct seam {
   struct vprof_clock_fit *before, *after;
   vprof_guest_time from, to;
   bool placed;
};

struct sewing {
   GArray *seams;
   unsigned next;
};

static bool
rules_out(const struct vprof_clock_fit *line, const struct vprof_submit *submit)
{
   return submit->arrived.ns + line->error_ns < vprof_clock_to_host(line, submit->sent).ns;
}

static void
place_seam(void *data, const struct vprof_submit *submit)
{
   struct sewing *sewing = data;
   struct seam *seams = (struct seam *)sewing->seams->data;

   while (sewing->next < sewing->seams->len && submit->sent.ns >= seams[sewing->next].to.ns)
      sewing->next++;
   if (sewing->next == sewing->seams->len || !submit->arrived.ns ||
       submit->sent.ns < seams[sewing->next].from.ns)
      return;

   struct seam *seam = &seams[sewing->next];
   if (seam->after->offset_ns < seam->before->offset_ns) {
      if (seam->placed || !rules_out(seam->before, submit))
         return;
   } else if (rules_out(seam->after, submit)) {
      seam->placed = false;
      seam->before->next_from = seam->to;
      return;
   }
   if (!seam->placed)
      seam->before->next_from = submit->sent;
   seam->placed = true;
}

static void
sew(struct vprof_recorded_context *context, GArray *seams)
{
   for (unsigned i = 0; i < seams->len; i++) {
      struct seam *seam = &g_array_index(seams, struct seam, i);

      seam->after = &g_array_index(context->later_clocks, struct vprof_clock_fit, i);
      seam->before = i ? seam->after - 1 : &context->clock;
      seam->before->next_from = seam->to;
      context->paused_ns += vprof_minus(vprof_clock_to_host(seam->after, seam->to).ns,
                                        vprof_clock_to_host(seam->before, seam->to).ns);
   }
   vprof_walk_submits(context, place_seam, &(struct sewing){seams, 0});

   for (unsigned i = 0; i < seams->len; i++) {
      struct seam *seam = &g_array_index(seams, struct seam, i);

      seam->before->next = seam->after;
      context->clock.error_ns = MAX(context->clock.error_ns, seam->after->error_ns);
   }
   context->pauses = seams->len;
}

void
vprof_context_align(struct vprof_recorded_context *context, GArray *pings)
{
   g_autoptr(GArray) seams = g_array_new(false, false, sizeof(struct seam));
   struct vprof_ping *all = (struct vprof_ping *)pings->data;
   size_t count = 0;

   for (unsigned i = 0; i < pings->len; i++) {
      if (all[i].answered.ns)
         all[count++] = all[i];
   }

   for (size_t first = 0, length; first < count; first += length) {
      length = vprof_clock_stretch(all + first, count - first);
      struct vprof_clock_fit line = vprof_clock_fit(all + first, length);

      if (first) {
         g_array_append_val(context->later_clocks, line);
         g_array_append_vals(seams,
                             &(struct seam){.from = all[first - 1].sent, .to = all[first].sent}, 1);
      } else {
         context->clock = line;
      }
   }
   if (seams->len)
      sew(context, seams);
}
