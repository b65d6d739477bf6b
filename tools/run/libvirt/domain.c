/* SPDX-License-Identifier: MIT */

#include "domain.h"

#include "run/system/install.h"

/* Whether the open element is this one, directly within that. */
static bool
is_at(GMarkupParseContext *context, const char *parent, const char *element)
{
   const GSList *open = g_markup_parse_context_get_element_stack(context);

   return !strcmp(open->data, element) && open->next && !strcmp(open->next->data, parent);
}

static const char *
attribute(const char **names, const char **values, const char *name)
{
   for (; *names; names++, values++) {
      if (!strcmp(*names, name))
         return *values;
   }
   return "";
}

static void
add_option(struct vprof_domain *domain, const char *option, const char *value)
{
   g_ptr_array_add(domain->options, g_strdup(option));
   g_ptr_array_add(domain->options, g_strdup(value));
}

struct xml_reader {
   struct vprof_domain *domain;
   bool in_window; /* the last <graphics> is one that may use GLX */
};

static void
start_element(GMarkupParseContext *context, const char *element, const char **names,
              const char **values, void *data, GError **error)
{
   struct xml_reader *reader = data;
   struct vprof_domain *domain = reader->domain;
   const char *type = attribute(names, values, "type"), *name = attribute(names, values, "name"),
              *value = attribute(names, values, "value");

   if (!g_markup_parse_context_get_element_stack(context)->next) {
      if (strcmp(element, "domain") != 0)
         vprof_fail(error, "it begins with <%s>", element);
   } else if (is_at(context, "model", "acceleration")) {
      if (!strcmp(attribute(names, values, "accel3d"), "yes"))
         add_option(domain, "-device", "virtio-gpu-gl");
   } else if (is_at(context, "video", "driver")) {
      domain->is_vhost_user |= !strcmp(name, "vhostuser");
   } else if (is_at(context, "devices", "graphics")) {
      reader->in_window = !strcmp(type, "sdl");
      if (!strcmp(type, "egl-headless")) {
         domain->has_gl_graphics = true;
         add_option(domain, "-display", type);
      }
   } else if (is_at(context, "graphics", "gl") &&
              !strcmp(attribute(names, values, "enable"), "yes")) {
      domain->has_gl_graphics = true;
      if (!reader->in_window)
         add_option(domain, "-spice", "gl=on");
   } else if (is_at(context, "qemu:frontend", "qemu:property")) {
      g_autofree char *setting = g_strdup_printf("virtio-gpu-gl.%s=%s", name, value);
      add_option(domain, "-global", setting);
   } else if (is_at(context, "domain", "qemu:commandline")) {
      domain->has_commandline = true;
   } else if (is_at(context, "qemu:commandline", "qemu:arg")) {
      g_ptr_array_add(domain->arguments, g_strdup(value));
   } else if (is_at(context, "qemu:commandline", "qemu:env") && *name && !strchr(name, '=')) {
      vprof_env_set(&domain->env, name, value);
   }
}

static void
read_text(GMarkupParseContext *context, const char *text, size_t length, void *data,
          G_GNUC_UNUSED GError **error)
{
   struct vprof_domain *domain = ((struct xml_reader *)data)->domain;
   char **field = is_at(context, "domain", "name")        ? &domain->name
                  : is_at(context, "devices", "emulator") ? &domain->emulator
                                                          : NULL;

   if (field && !*field)
      *field = g_strndup(text, length);
}

static char *
ask_virsh(const char *name, const char *uri, GError **error)
{
   char *argv[] = {"virsh", "dumpxml", "--inactive", "--domain", (char *)name, NULL};
   g_auto(GStrv) env = g_get_environ();
   g_autofree char *xml = NULL, *said = NULL;
   g_autoptr(GError) cause = NULL;
   int status;

   if (uri)
      vprof_env_set(&env, "VIRSH_DEFAULT_CONNECT_URI", uri);
   if (!g_spawn_sync(NULL, argv, env, G_SPAWN_SEARCH_PATH, NULL, NULL, &xml, &said, &status,
                     &cause))
      vprof_fail(error, "cannot run virsh (Debian: libvirt-clients): %s. Or name the domain's file",
                 cause->message);
   else if (status)
      vprof_fail(error, "virsh gave no domain '%s': %s%s", name,
                 g_strstrip(g_strdelimit(said, "\n", ' ')),
                 uri ? "" : ". For one of the system's, add --connect qemu:///system");
   else
      return g_steal_pointer(&xml);
   return NULL;
}

struct vprof_domain *
vprof_domain_open(const char *name, const char *uri, GError **error)
{
   static const GMarkupParser parser = {.start_element = start_element, .text = read_text};
   g_autofree char *xml = NULL;

   if (g_str_has_suffix(name, ".xml") || strchr(name, '/'))
      g_file_get_contents(name, &xml, NULL, error);
   else
      xml = ask_virsh(name, uri, error);
   if (!xml)
      return NULL;

   g_autoptr(vprof_domain) domain = g_new0(struct vprof_domain, 1);
   domain->uri = uri;
   domain->options = g_ptr_array_new_with_free_func(g_free);
   domain->arguments = g_ptr_array_new_with_free_func(g_free);
   domain->env = g_new0(char *, 1);

   struct xml_reader reader = {.domain = domain};
   g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reader, NULL);
   g_autoptr(GError) cause = NULL;
   if (!g_markup_parse_context_parse(context, xml, -1, &cause) ||
       !g_markup_parse_context_end_parse(context, &cause) || !domain->name) {
      vprof_fail(error, "%s is not a libvirt domain: %s", name,
                 cause ? cause->message : "it has no <name>");
      return NULL;
   }
   return g_steal_pointer(&domain);
}

void
vprof_domain_destroy(struct vprof_domain *domain)
{
   if (!domain)
      return;
   g_ptr_array_unref(domain->options);
   g_ptr_array_unref(domain->arguments);
   g_strfreev(domain->env);
   g_free(domain->emulator);
   g_free(domain->name);
   g_free(domain);
}
