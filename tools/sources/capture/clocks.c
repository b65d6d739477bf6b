/* SPDX-License-Identifier: MIT */

/* Pings place a pause only to within half a second. Submits do the rest: the
 * host cannot have taken one up before it was sent, so a line that says so is
 * the wrong one for that time.
 */

#include "clocks.h"

#include "model/walk.h"

/* Between the last ping of one stretch and the first of the next. */
struct pause_boundary {
   struct vprof_clock_fit *before, *after;
   vprof_guest_time from, to;
   bool placed;
};

struct placing {
   GArray *boundaries;
   unsigned next;
};

static bool
rules_out(const struct vprof_clock_fit *line, const struct vprof_submit *submit)
{
   return submit->arrived.ns + line->error_ns < vprof_clock_to_host(line, submit->sent).ns;
}

static void
place_boundary(void *data, const struct vprof_submit *submit)
{
   struct placing *placing = data;
   struct pause_boundary *boundaries = (struct pause_boundary *)placing->boundaries->data;

   while (placing->next < placing->boundaries->len &&
          submit->sent.ns >= boundaries[placing->next].to.ns)
      placing->next++;
   if (placing->next == placing->boundaries->len || !submit->arrived.ns ||
       submit->sent.ns < boundaries[placing->next].from.ns)
      return;

   struct pause_boundary *boundary = &boundaries[placing->next];
   if (boundary->after->offset_ns < boundary->before->offset_ns) {
      if (boundary->placed || !rules_out(boundary->before, submit))
         return;
   } else if (rules_out(boundary->after, submit)) {
      boundary->placed = false;
      boundary->before->next_from = boundary->to;
      return;
   }
   if (!boundary->placed)
      boundary->before->next_from = submit->sent;
   boundary->placed = true;
}

static void
link_lines(struct vprof_recorded_context *context, GArray *boundaries)
{
   for (unsigned i = 0; i < boundaries->len; i++) {
      struct pause_boundary *boundary = &g_array_index(boundaries, struct pause_boundary, i);

      boundary->after = &g_array_index(context->later_clocks, struct vprof_clock_fit, i);
      boundary->before = i ? boundary->after - 1 : &context->clock;
      boundary->before->next_from = boundary->to;
      context->paused_ns += vprof_minus(vprof_clock_to_host(boundary->after, boundary->to).ns,
                                        vprof_clock_to_host(boundary->before, boundary->to).ns);
   }
   vprof_walk(context, &(struct vprof_visitor){.submit = place_boundary,
                                               .data = &(struct placing){boundaries, 0}});

   for (unsigned i = 0; i < boundaries->len; i++) {
      struct pause_boundary *boundary = &g_array_index(boundaries, struct pause_boundary, i);

      boundary->before->next = boundary->after;
      context->clock.error_ns = MAX(context->clock.error_ns, boundary->after->error_ns);
   }
   context->pauses = boundaries->len;
}

void
vprof_context_align(struct vprof_recorded_context *context, GArray *pings, const GArray *pongs)
{
   g_autoptr(GArray) boundaries = g_array_new(false, false, sizeof(struct pause_boundary));
   struct vprof_ping *all = (struct vprof_ping *)pings->data;
   size_t count =
      vprof_pings_match(all, pings->len, (struct vprof_pong *)pongs->data, pongs->len, all);

   for (size_t first = 0, length; first < count; first += length) {
      length = vprof_clock_stretch(all + first, count - first);
      struct vprof_clock_fit line = vprof_clock_fit(all + first, length);

      if (first) {
         g_array_append_val(context->later_clocks, line);
         g_array_append_vals(
            boundaries,
            &(struct pause_boundary){.from = all[first - 1].sent, .to = all[first].sent}, 1);
      } else {
         context->clock = line;
      }
   }
   if (boundaries->len)
      link_lines(context, boundaries);
}
