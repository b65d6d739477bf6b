/* SPDX-License-Identifier: MIT */

#include "source.h"

#include <inttypes.h>

#include "common/format/vprof_contents.h"
#include "util/layout.h"

void
vprof_source_write(FILE *out, const struct vprof_recorded_context *context)
{
   g_autoptr(GString) text = g_string_new(NULL);
   const char *transport = vprof_side_info(&context->guest, "transport");
   const char *renderer =
      vprof_side_info(context->host.present ? &context->host : &context->guest, "renderer");

   vprof_text_short_field(out, context->source->subject, vprof_context_program(context));
   if (!context->source->sees_driver)
      return;
   if (context->width)
      g_string_append_printf(text, "%" PRIu64 "x%" PRIu64 ", ", context->width, context->height);
   if (transport && strcmp(transport, "none") != 0)
      g_string_append_printf(text, "over %s, ", transport);
   vprof_text_field(out, "", "%son %s", text->str, renderer ? renderer : "an unknown renderer");
}

void
vprof_ending_put(json_t *object, const struct vprof_profile *profile,
                 const struct vprof_recorded_context *context)
{
   const struct vprof_recorded_context *ended = vprof_ending_context(profile, context);
   g_autofree char *sentence = vprof_ending_sentence(profile, context);
   json_t *ending = vprof_json_put(object, "ending", json_object());

   vprof_json_put_text(ending, "how", vprof_how_words[ended->ending.how]);
   vprof_json_put_number(ending, "status", ended->ending.status);
   vprof_json_put_text(ending, "signal", ended->ending.signal);
   vprof_json_put_text(object, "ending_text", sentence);
   vprof_json_put_number(object, "last_frame", vprof_ending_last_frame(ended));
   vprof_json_put_text(object, "last_call", vprof_ending_last_call(ended));
}

json_t *
vprof_environment_json(struct vprof_environment environment)
{
   json_t *object = json_object();

#define X(key, title) vprof_json_put_text(object, #key, environment.key);
   VPROF_ENVIRONMENT(X)
#undef X
   return object;
}

json_t *
vprof_source_json(const struct vprof_recorded_context *context)
{
   const struct vprof_side *guest = &context->guest, *host = &context->host;
   const struct vprof_side *recorder = guest->present ? guest : host;
   uint32_t host_stubs = vprof_context_host_stubs(context);
   json_t *source = json_object();

   vprof_json_put_text(source, "command", vprof_context_program(context));
   vprof_json_put_text(source, "api", vprof_side_info(guest, "api"));
   vprof_json_put_text(source, "transport", vprof_side_info(guest, "transport"));
   vprof_json_put_text(source, "guest_renderer", vprof_side_info(guest, "renderer"));
   vprof_json_put_text(source, "host_renderer", vprof_side_info(host, "renderer"));
   vprof_json_put_number(source, "timestamp_bits", vprof_side_number(host, "timestamp_bits"));
   vprof_json_put_number(source, "width", context->width ? context->width : VPROF_NONE);
   vprof_json_put_number(source, "height", context->height ? context->height : VPROF_NONE);

   json_t *versions = vprof_json_put(source, "versions", json_object());
   vprof_json_put_text(versions, "virglprof", vprof_side_info(recorder, "virglprof"));
   vprof_json_put_text(versions, "mesa", vprof_side_info(guest, "mesa"));
   vprof_json_put_text(versions, "virglrenderer", vprof_side_info(host, "virglrenderer"));
   vprof_json_put_text(versions, "host_gl", vprof_side_info(host, "gl_version"));

   json_t *options = vprof_json_put(source, "options", json_object());
   vprof_json_put_text(options, "record", vprof_level_words[context->level]);
   vprof_json_put_text(options, "gpu_timing", vprof_side_info(recorder, "gpu_timing"));
   vprof_json_put_text(options, "frame_on", vprof_context_frame_on_word(context));
   vprof_json_put_text(options, "frames", vprof_side_info(guest, "frames"));
   vprof_json_put(options, "counters", json_boolean(vprof_side_number(recorder, "counters") == 1));
   vprof_json_put_text(options, "stub",
                       context->stubs ? vprof_stub_list(context->stubs).text : NULL);
   vprof_json_put_number(options, "only_program", context->only_program);
   vprof_json_put_text(options, "host_stub", host_stubs ? vprof_stub_list(host_stubs).text : NULL);
   vprof_json_put_text(options, "profiled", context->profiled);
   vprof_json_put_number(options, "keep_slower_than_ns", context->slow_ns);
   vprof_json_put_text(
      options, "contents",
      context->contents ? vprof_word_list(vprof_content_words, context->contents).text : NULL);
   vprof_json_put_text(source, "name", vprof_context_name(context));
   vprof_json_put(source, "environment",
                  vprof_environment_json(vprof_context_environment(context)));
   return source;
}
