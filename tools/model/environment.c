/* SPDX-License-Identifier: MIT */

#include "environment.h"

#include "common/base/vprof_machine_facts.h"
#include "common/base/vprof_version.h"
#include "util/intern.h"

/* Of "4.5 (Core Profile) Mesa 22.3.6". Another vendor's version is given whole. */
static const char *
mesa_of(const char *gl_version)
{
   const char *mesa = gl_version ? strstr(gl_version, "Mesa ") : NULL;
   g_autofree char *other = gl_version ? g_strconcat("none; GL ", gl_version, NULL) : NULL;

   return vprof_intern_string(mesa ? mesa + strlen("Mesa ") : other);
}

static const char *
date_of(uint64_t unix_time_s)
{
   g_autoptr(GDateTime) date =
      unix_time_s < UINT32_MAX ? g_date_time_new_from_unix_utc((int64_t)unix_time_s) : NULL;
   g_autofree char *text = date ? g_date_time_format_iso8601(date) : NULL;

   return vprof_intern_string(text);
}

struct vprof_environment
vprof_context_environment(const struct vprof_recorded_context *context)
{
   const struct vprof_side *guest = &context->guest, *host = &context->host;
   const struct vprof_side *recorder = guest->present ? guest : host;

   return (struct vprof_environment){
      .guest_mesa = vprof_side_info(guest, "mesa"),
      .host_mesa = mesa_of(vprof_side_info(host, "gl_version")),
      .host_renderer = vprof_side_info(host, "renderer"),
      .virglrenderer = vprof_side_info(host, "virglrenderer"),
      .vmm = vprof_side_info(host, "vmm"),
      .guest_kernel = vprof_side_info(guest, "kernel"),
      .host_kernel = vprof_side_info(host, "kernel"),
      .guest_cpu = vprof_side_info(guest, "cpu"),
      .host_cpu = vprof_side_info(host, "cpu"),
      .virglprof = vprof_side_info(recorder, "virglprof"),
      .date = date_of(vprof_side_number(recorder, "unix_time_s")),
   };
}

struct vprof_environment
vprof_local_environment(void)
{
   struct vprof_machine_facts facts = vprof_machine_facts();

   return (struct vprof_environment){
      .guest_kernel = vprof_intern_string(facts.kernel),
      .guest_cpu = vprof_intern_string(facts.cpu),
      .virglprof = VPROF_VERSION,
      .date = date_of((uint64_t)facts.unix_time_s),
   };
}
