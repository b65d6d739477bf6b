/* SPDX-License-Identifier: MIT */

/* The `fragment` stub: every colour output becomes magenta, and the code behind it goes.
 *
 * The stub is one more of Mesa's variants of the program, so it is made when
 * first needed and freed with the rest. Only colour stores are touched. What
 * decides coverage or has an effect stays, with the code that feeds it: discard,
 * depth, stencil, the sample mask, memory writes, and alpha under an alpha test.
 *
 * The colour depends on whether the bits of all inputs add up to an unlikely number. A constant
 * would let the linker delete the vertex work that feeds them, which would pass for fragment cost.
 */

#include "compiler/nir/nir_builder.h"
#include "main/mtypes.h"
#include "state_tracker/st_atom.h"

#include "vprof_stub_state.h"

/* It has two bits in the variant's key. */
enum variant {
   VARIANT_REAL,
   VARIANT_STUB,
   VARIANT_STUB_WITH_ALPHA,
   VARIANT_STUB_WITHOUT_COVERAGE,
};

#define ALPHA 3

#define COVERAGE_OUTPUTS                                                      \
   (BITFIELD64_BIT(FRAG_RESULT_DEPTH) | BITFIELD64_BIT(FRAG_RESULT_STENCIL) | \
    BITFIELD64_BIT(FRAG_RESULT_SAMPLE_MASK))

struct rewrite {
   nir_builder at_end;
   bool keep_alpha;
   nir_def *sum;
   uint8_t summed[NUM_TOTAL_VARYING_SLOTS]; /* components */
};

unsigned
vprof_stub_hook_fragment(struct vprof_stubs *stubs)
{
   struct gl_context *gl = stubs->gl;
   const struct shader_info *info = &gl->FragmentProgram._Current->info;

   stubs->draw_flags &= ~VPROF_CALL_PARTLY_STUBBED;
   if (!vprof_stubs_apply(stubs, VPROF_STUB_FRAGMENT))
      return VARIANT_REAL;

   /* The variant now depends on the alpha test. */
   VPROF_DIRTY(gl->DriverFlags.NewAlphaTest, FS_STATE);

   bool covers =
      gl->Color.AlphaEnabled || info->fs.uses_discard || info->outputs_written & COVERAGE_OUTPUTS;
   if (covers || info->writes_memory) {
      stubs->draw_flags |= VPROF_CALL_PARTLY_STUBBED;
      vprof_stubs_saw(stubs, (covers ? VPROF_STUB_COVERAGE : 0) |
                                (info->writes_memory ? VPROF_SEEN_WRITES : 0));
   }
   /* A discard may be all that keeps a write to memory in bounds. */
   if (covers && !info->writes_memory && vprof_stubs_apply(stubs, VPROF_STUB_COVERAGE))
      return VARIANT_STUB_WITHOUT_COVERAGE;
   return gl->Color.AlphaEnabled ? VARIANT_STUB_WITH_ALPHA : VARIANT_STUB;
}

/* An access with a varying index may touch any slot of its array. */
static unsigned
first_slot(nir_intrinsic_instr *access)
{
   const nir_src *offset = nir_get_io_offset_src(access);

   return nir_src_is_const(*offset) ? (unsigned)nir_src_as_uint(*offset) : 0;
}

static unsigned
end_slot(nir_intrinsic_instr *access)
{
   return nir_src_is_const(*nir_get_io_offset_src(access))
             ? first_slot(access) + 1
             : nir_intrinsic_io_semantics(access).num_slots;
}

/* The copy's other sources are for the caller to set, before it is inserted. */
static nir_intrinsic_instr *
copy_access(nir_builder *b, nir_intrinsic_instr *access, unsigned slot)
{
   nir_intrinsic_instr *copy = nir_intrinsic_instr_create(b->shader, access->intrinsic);

   copy->num_components = access->num_components;
   nir_intrinsic_copy_const_indices(copy, access);

   /* As Mesa has it: only a varying index, or a packed array, spans slots. */
   if (!nir_src_is_const(*nir_get_io_offset_src(access))) {
      nir_io_semantics semantics = nir_intrinsic_io_semantics(access);
      semantics.location += slot;
      semantics.num_slots = 1;
      nir_intrinsic_set_io_semantics(copy, semantics);
      nir_intrinsic_set_base(copy, nir_intrinsic_base(access) + (int)slot);
      slot = 0;
   }
   *nir_get_io_offset_src(copy) = nir_src_for_ssa(nir_imm_int(b, (int)slot));
   return copy;
}

/* An offset or a sample number would bring its own code along. */
static nir_def *
plain_barycentric(nir_builder *b, nir_intrinsic_instr *load)
{
   nir_intrinsic_instr *real = nir_src_as_intrinsic(load->src[0]);

   if (!real)
      return nir_load_barycentric(b, nir_intrinsic_load_barycentric_pixel, INTERP_MODE_SMOOTH);
   return nir_load_barycentric(b,
                               nir_intrinsic_infos[real->intrinsic].num_srcs
                                  ? nir_intrinsic_load_barycentric_pixel
                                  : real->intrinsic,
                               nir_intrinsic_interp_mode(real));
}

/* Loaded anew at the end, since the load itself may be inside the very loop that is to go. */
static void
add_input(struct rewrite *rewrite, nir_intrinsic_instr *load)
{
   nir_builder *b = &rewrite->at_end;
   unsigned location = nir_intrinsic_io_semantics(load).location;
   unsigned shift = nir_intrinsic_component(load);

   if (location == VARYING_SLOT_POS || location == VARYING_SLOT_FACE ||
       (location >= VARYING_SLOT_CLIP_DIST0 && location <= VARYING_SLOT_CULL_DIST1))
      return;

   for (unsigned slot = first_slot(load); slot < end_slot(load); slot++) {
      uint8_t *summed = &rewrite->summed[MIN2(location + slot, NUM_TOTAL_VARYING_SLOTS - 1)];
      unsigned fresh = nir_def_components_read(&load->def) & ~(*summed >> shift);

      if (!fresh)
         continue;
      *summed |= fresh << shift;

      nir_intrinsic_instr *copy = copy_access(b, load, slot);
      if (load->intrinsic == nir_intrinsic_load_interpolated_input)
         copy->src[0] = nir_src_for_ssa(plain_barycentric(b, load));
      nir_def_init(&copy->instr, &copy->def, load->def.num_components, load->def.bit_size);
      nir_builder_instr_insert(b, &copy->instr);

      /* Adding the bits is not linear in the values, so no linker can merge the inputs. */
      u_foreach_bit (i, fresh)
         rewrite->sum = nir_iadd(b, rewrite->sum, nir_u2u32(b, nir_channel(b, &copy->def, i)));
   }
}

static nir_def *
magenta(nir_builder *b, nir_intrinsic_instr *store, nir_def *usual)
{
   unsigned bits = nir_src_bit_size(store->src[0]);
   bool is_float = nir_alu_type_get_base_type(nir_intrinsic_src_type(store)) == nir_type_float;
   nir_def *one = is_float ? nir_b2fN(b, usual, bits) : nir_b2iN(b, usual, bits);
   nir_def *color = nir_vec4(b, one, nir_imm_zero(b, 1, bits), one, one);

   return nir_channels(b, color,
                       BITFIELD_RANGE(nir_intrinsic_component(store), store->num_components));
}

static void
replace_color(struct rewrite *rewrite, nir_intrinsic_instr *store, nir_def *usual)
{
   nir_builder *b = &rewrite->at_end;
   nir_io_semantics semantics = nir_intrinsic_io_semantics(store);
   unsigned mask = nir_intrinsic_write_mask(store);
   bool tested = rewrite->keep_alpha && semantics.location <= FRAG_RESULT_DATA0 &&
                 !first_slot(store) && !semantics.dual_source_blend_index;
   unsigned kept = tested ? mask & BITFIELD_BIT(ALPHA - nir_intrinsic_component(store)) : 0;

   for (unsigned slot = first_slot(store); slot < end_slot(store) && mask != kept; slot++) {
      nir_intrinsic_instr *copy = copy_access(b, store, slot);

      copy->src[0] = nir_src_for_ssa(magenta(b, store, usual));
      nir_intrinsic_set_write_mask(copy, mask & ~kept);
      nir_builder_instr_insert(b, &copy->instr);
   }

   if (kept) {
      nir_builder here = nir_builder_at(nir_before_instr(&store->instr));
      nir_def *alpha = nir_channel(&here, store->src[0].ssa, util_logbase2(kept));

      nir_src_rewrite(&store->src[0], alpha);
      store->num_components = 1;
      nir_intrinsic_set_component(store, ALPHA);
      nir_intrinsic_set_write_mask(store, 1);
   } else {
      nir_instr_remove(&store->instr);
   }
}

static bool
is_color_store(nir_intrinsic_instr *intrinsic)
{
   return intrinsic->intrinsic == nir_intrinsic_store_output &&
          !(BITFIELD64_BIT(nir_intrinsic_io_semantics(intrinsic).location) & COVERAGE_OUTPUTS);
}

static bool
remove_coverage(nir_builder *b, nir_intrinsic_instr *intrinsic, void *data)
{
   nir_intrinsic_op op = intrinsic->intrinsic;
   bool covers = op == nir_intrinsic_terminate || op == nir_intrinsic_terminate_if ||
                 op == nir_intrinsic_demote || op == nir_intrinsic_demote_if ||
                 (op == nir_intrinsic_store_output && !is_color_store(intrinsic));

   (void)b;
   (void)data;
   if (covers)
      nir_instr_remove(&intrinsic->instr);
   return covers;
}

static void
append(struct util_dynarray *list, void *access)
{
   void **last = util_dynarray_grow(list, void *, 1);

   if (last)
      *last = access;
}

/* Listed first, so that the copies added at the end are not taken for the shader's own. */
static void
list_accesses(nir_function_impl *impl, struct util_dynarray *loads, struct util_dynarray *stores)
{
   nir_foreach_block (block, impl) {
      nir_foreach_instr (instr, block) {
         if (instr->type != nir_instr_type_intrinsic)
            continue;

         nir_intrinsic_instr *intrinsic = nir_instr_as_intrinsic(instr);
         if (intrinsic->intrinsic == nir_intrinsic_load_input ||
             intrinsic->intrinsic == nir_intrinsic_load_interpolated_input)
            append(loads, intrinsic);
         else if (is_color_store(intrinsic))
            append(stores, intrinsic);
      }
   }
}

static void
remove_dead_code(nir_shader *nir)
{
   for (bool progress = true; progress;) {
      progress = vprof_nir_copy_prop(nir);
      progress |= nir_remove_dead_variables(nir, nir_var_function_temp, NULL);
      progress |= nir_opt_dce(nir);
      progress |= nir_opt_dead_cf(nir);
   }
}

static bool
is_unsampled(nir_variable *variable, void *impl)
{
   unsigned first = (unsigned)variable->data.binding;
   unsigned count = glsl_type_get_sampler_count(variable->type);

   nir_foreach_block (block, (nir_function_impl *)impl) {
      nir_foreach_instr (instr, block) {
         if (instr->type == nir_instr_type_tex &&
             nir_instr_as_tex(instr)->texture_index - first < count)
            return false;
      }
   }
   return glsl_type_is_sampler(glsl_without_array(variable->type));
}

bool
vprof_stub_hook_fragment_shader(struct vprof_stubs *stubs, struct nir_shader *nir, unsigned variant)
{
   (void)stubs;
   if (variant == VARIANT_REAL)
      return false;

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct rewrite rewrite = {nir_builder_at(nir_after_impl(impl)),
                             .keep_alpha = variant == VARIANT_STUB_WITH_ALPHA};
   struct util_dynarray loads, stores;

   util_dynarray_init(&loads, NULL);
   util_dynarray_init(&stores, NULL);
   list_accesses(impl, &loads, &stores);

   rewrite.sum = nir_imm_int(&rewrite.at_end, 0);
   util_dynarray_foreach (&loads, void *, load)
      add_input(&rewrite, *load);

   nir_def *usual = nir_ine_imm(&rewrite.at_end, rewrite.sum, VPROF_UNLIKELY_SUM);
   util_dynarray_foreach (&stores, void *, store)
      replace_color(&rewrite, *store, usual);

   util_dynarray_fini(&stores);
   util_dynarray_fini(&loads);
   vprof_nir_preserve(impl, nir_metadata_control_flow);
   if (variant == VARIANT_STUB_WITHOUT_COVERAGE)
      nir_shader_intrinsics_pass(nir, remove_coverage, nir_metadata_control_flow, NULL);
   remove_dead_code(nir);

   /* virglrenderer enables a sampler type's extension only where it is sampled. */
   nir_remove_dead_variables(nir, nir_var_uniform,
                             &(nir_remove_dead_variables_options){is_unsampled, impl});
   return true;
}
