/* SPDX-License-Identifier: MIT */

/* Makes the `fragment` stub of a guest's shader.
 *
 * Nothing is taken out. Wherever the shader ends, instructions are added that
 * overwrite its colours, and the host's compiler removes what is then dead. So
 * discard, depth and memory writes stay as they were. The shader is the guest's,
 * so each index in it is checked before use.
 *
 * The inputs are kept alive as in gallium/stubs/vprof_stub_fragment.c, and for the same reason.
 */

#include "vprof_host_stubs.h"

#include <stdlib.h>
#include <string.h>

#include "pipe/p_state.h"
#include "tgsi/tgsi_build.h"
#include "tgsi/tgsi_parse.h"
#include "tgsi/tgsi_util.h"

/* The renderer refuses more immediates than this. */
#define MAX_IMMEDIATES   1024
#define MAX_TEMPORARIES  4096
#define MAX_EXITS        16
#define TOKENS_EACH      8 /* more than any added instruction or declaration takes */
#define FLOAT_ONE        UINT32_C(0x3f800000)
#define SWIZZLE_IDENTITY 0xe4

/* The immediates that are added, after the shader's own. */
enum {
   CONSTANTS, /* 0, and the unlikely sum */
   FLOAT_MAGENTA,
   INTEGER_MAGENTA,
   ADDED_IMMEDIATES,
};

struct stub {
   uint32_t integer_targets;
   bool keep_alpha;

   /* What the real shader has. */
   struct {
      bool varying;
      uint8_t first, last; /* of its array */
      uint8_t read;        /* components */
   } inputs[PIPE_MAX_SHADER_INPUTS];
   struct {
      unsigned index, mask;
   } colors[PIPE_MAX_COLOR_BUFS];
   unsigned temporaries, immediates, exits;

   struct tgsi_token *tokens;
   unsigned size, capacity;
};

static bool
is_varying(unsigned semantic)
{
   return semantic == TGSI_SEMANTIC_GENERIC || semantic == TGSI_SEMANTIC_TEXCOORD ||
          semantic == TGSI_SEMANTIC_COLOR || semantic == TGSI_SEMANTIC_FOG;
}

static void
scan_declaration(struct stub *stub, const struct tgsi_full_declaration *declaration)
{
   unsigned file = declaration->Declaration.File, semantic = declaration->Semantic.Name;
   unsigned first = declaration->Range.First, last = declaration->Range.Last;

   if (file == TGSI_FILE_TEMPORARY && last >= stub->temporaries)
      stub->temporaries = last + 1;

   for (unsigned i = first; i <= last; i++) {
      unsigned target = declaration->Semantic.Index + i - first;

      if (file == TGSI_FILE_INPUT && last < PIPE_MAX_SHADER_INPUTS) {
         stub->inputs[i].varying = is_varying(semantic);
         stub->inputs[i].first = (uint8_t)first;
         stub->inputs[i].last = (uint8_t)last;
      } else if (file == TGSI_FILE_OUTPUT && semantic == TGSI_SEMANTIC_COLOR &&
                 target < PIPE_MAX_COLOR_BUFS) {
         stub->colors[target].index = i;
         stub->colors[target].mask |= declaration->Declaration.UsageMask;
      } else {
         break;
      }
   }
}

static bool
is_exit(const struct tgsi_full_instruction *instruction)
{
   return instruction->Instruction.Opcode == TGSI_OPCODE_END ||
          instruction->Instruction.Opcode == TGSI_OPCODE_RET;
}

static void
scan_instruction(struct stub *stub, const struct tgsi_full_instruction *instruction)
{
   stub->exits += is_exit(instruction);

   for (unsigned i = 0; i < instruction->Instruction.NumSrcRegs; i++) {
      const struct tgsi_src_register *source = &instruction->Src[i].Register;
      unsigned index = (unsigned)source->Index;

      if (source->File != TGSI_FILE_INPUT || index >= PIPE_MAX_SHADER_INPUTS)
         continue;

      /* A varying index may reach the whole array. */
      unsigned last = source->Indirect ? stub->inputs[index].last : index;
      for (unsigned j = source->Indirect ? stub->inputs[index].first : index; j <= last; j++)
         stub->inputs[j].read |= (uint8_t)tgsi_util_get_inst_usage_mask(instruction, i);
   }
}

static bool
scan(struct stub *stub, const struct tgsi_token *real)
{
   struct tgsi_parse_context parser;

   if (tgsi_parse_init(&parser, real) != TGSI_PARSE_OK)
      return false;
   while (!tgsi_parse_end_of_tokens(&parser)) {
      if (!tgsi_parse_token(&parser))
         return false;
      if (parser.FullToken.Token.Type == TGSI_TOKEN_TYPE_DECLARATION)
         scan_declaration(stub, &parser.FullToken.FullDeclaration);
      else if (parser.FullToken.Token.Type == TGSI_TOKEN_TYPE_INSTRUCTION)
         scan_instruction(stub, &parser.FullToken.FullInstruction);
      stub->immediates += parser.FullToken.Token.Type == TGSI_TOKEN_TYPE_IMMEDIATE;
   }
   return stub->exits <= MAX_EXITS && stub->temporaries < MAX_TEMPORARIES &&
          stub->immediates + ADDED_IMMEDIATES < MAX_IMMEDIATES;
}

/* What the builders take after the thing to build. */
#define AT_END(stub)                                                    \
   (stub)->tokens + (stub)->size, (struct tgsi_header *)(stub)->tokens, \
      (stub)->capacity - (stub)->size

static void
declare(struct stub *stub)
{
   static const uint32_t values[ADDED_IMMEDIATES][4] = {
      [CONSTANTS] = {0, VPROF_UNLIKELY_SUM},
      [FLOAT_MAGENTA] = {FLOAT_ONE, 0, FLOAT_ONE, FLOAT_ONE},
      [INTEGER_MAGENTA] = {1, 0, 1, 1},
   };
   struct tgsi_full_declaration sum = tgsi_default_full_declaration();

   sum.Declaration.File = TGSI_FILE_TEMPORARY;
   sum.Range.First = sum.Range.Last = stub->temporaries;
   stub->size += tgsi_build_full_declaration(&sum, AT_END(stub));

   for (unsigned i = 0; i < ADDED_IMMEDIATES; i++) {
      struct tgsi_full_immediate immediate = tgsi_default_full_immediate();

      immediate.Immediate.NrTokens += 4;
      immediate.Immediate.DataType = TGSI_IMM_UINT32;
      memcpy(immediate.u, values[i], sizeof(values[i]));
      stub->size += tgsi_build_full_immediate(&immediate, AT_END(stub));
   }
}

/* The swizzle has two bits for each component. */
static struct tgsi_src_register
source(unsigned file, unsigned index, unsigned swizzle)
{
   return (struct tgsi_src_register){.File = file,
                                     .Index = (int)index,
                                     .SwizzleX = swizzle & 3,
                                     .SwizzleY = swizzle >> 2 & 3,
                                     .SwizzleZ = swizzle >> 4 & 3,
                                     .SwizzleW = swizzle >> 6 & 3};
}

static unsigned
splat(unsigned component)
{
   return component * 0x55;
}

static void
emit(struct stub *stub, unsigned opcode, struct tgsi_dst_register to,
     const struct tgsi_src_register *sources, unsigned count)
{
   struct tgsi_full_instruction instruction = tgsi_default_full_instruction();

   instruction.Instruction.Opcode = opcode;
   instruction.Instruction.NumDstRegs = 1;
   instruction.Instruction.NumSrcRegs = count;
   instruction.Dst[0].Register = to;
   for (unsigned i = 0; i < count; i++)
      instruction.Src[i].Register = sources[i];
   stub->size += tgsi_build_full_instruction(&instruction, AT_END(stub));
}

#define EMIT(stub, opcode, to, ...)                                                \
   emit(stub, TGSI_OPCODE_##opcode, to, (struct tgsi_src_register[]){__VA_ARGS__}, \
        sizeof((struct tgsi_src_register[]){__VA_ARGS__}) / sizeof(struct tgsi_src_register))

static void
overwrite_colors(struct stub *stub)
{
   struct tgsi_dst_register to_all = {.File = TGSI_FILE_TEMPORARY,
                                      .Index = (int)stub->temporaries,
                                      .WriteMask = TGSI_WRITEMASK_XYZW};
   struct tgsi_src_register sum = source(TGSI_FILE_TEMPORARY, stub->temporaries, splat(0));
   struct tgsi_src_register zero = source(TGSI_FILE_IMMEDIATE, stub->immediates, splat(0));

   EMIT(stub, MOV, to_all, zero);
   for (unsigned i = 0; i < 4 * PIPE_MAX_SHADER_INPUTS; i++) {
      if (stub->inputs[i / 4].varying && stub->inputs[i / 4].read & 1u << i % 4)
         EMIT(stub, UADD, to_all, sum, source(TGSI_FILE_INPUT, i / 4, splat(i % 4)));
   }
   EMIT(stub, USNE, to_all, sum, source(TGSI_FILE_IMMEDIATE, stub->immediates, splat(1)));

   /* Magenta has red in it, so each colour still serves as the condition for the next. */
   for (unsigned i = 0; i < PIPE_MAX_COLOR_BUFS; i++) {
      unsigned mask = stub->colors[i].mask & (stub->keep_alpha && !i ? TGSI_WRITEMASK_XYZ : ~0u);
      unsigned magenta = stub->integer_targets & 1u << i ? INTEGER_MAGENTA : FLOAT_MAGENTA;

      if (!mask)
         continue;
      EMIT(stub, UCMP, to_all, sum,
           source(TGSI_FILE_IMMEDIATE, stub->immediates + magenta, SWIZZLE_IDENTITY), zero);
      EMIT(stub, MOV,
           ((struct tgsi_dst_register){
              .File = TGSI_FILE_OUTPUT, .Index = (int)stub->colors[i].index, .WriteMask = mask}),
           source(TGSI_FILE_TEMPORARY, stub->temporaries, SWIZZLE_IDENTITY));
   }
}

static void
copy(struct stub *stub, const struct tgsi_token *tokens, unsigned count)
{
   memcpy(stub->tokens + stub->size, tokens, count * sizeof(*tokens));
   stub->size += count;
}

struct tgsi_token *
vprof_stub_tgsi(const struct tgsi_token *real, uint32_t integer_targets, bool keep_alpha)
{
   struct stub stub = {.integer_targets = integer_targets, .keep_alpha = keep_alpha};
   struct tgsi_parse_context parser;

   if (!scan(&stub, real))
      return NULL;

   unsigned at_each_exit = 2 + 4 * PIPE_MAX_SHADER_INPUTS + 2 * PIPE_MAX_COLOR_BUFS;
   stub.capacity =
      tgsi_num_tokens(real) + TOKENS_EACH * (1 + ADDED_IMMEDIATES + stub.exits * at_each_exit);
   stub.tokens = calloc(stub.capacity, sizeof(*stub.tokens));
   if (!stub.tokens)
      return NULL;

   tgsi_parse_init(&parser, real);
   copy(&stub, real, parser.Position);
   for (unsigned immediates = 0, declared = false; !tgsi_parse_end_of_tokens(&parser);) {
      unsigned start = parser.Position;

      tgsi_parse_token(&parser);
      immediates += parser.FullToken.Token.Type == TGSI_TOKEN_TYPE_IMMEDIATE;
      if (parser.FullToken.Token.Type == TGSI_TOKEN_TYPE_INSTRUCTION &&
          immediates == stub.immediates) {
         if (!declared)
            declare(&stub);
         declared = true;
         if (is_exit(&parser.FullToken.FullInstruction))
            overwrite_colors(&stub);
      }
      copy(&stub, real + start, parser.Position - start);
   }

   struct tgsi_header *header = (struct tgsi_header *)stub.tokens;
   header->BodySize = stub.size - header->HeaderSize;
   return stub.tokens;
}

bool
vprof_tgsi_only_moves(const struct tgsi_token *tokens)
{
   struct tgsi_parse_context parser;
   const struct tgsi_full_instruction *instruction = &parser.FullToken.FullInstruction;

   if (!tokens || tgsi_parse_init(&parser, tokens) != TGSI_PARSE_OK)
      return false;
   while (!tgsi_parse_end_of_tokens(&parser)) {
      if (!tgsi_parse_token(&parser) ||
          (parser.FullToken.Token.Type == TGSI_TOKEN_TYPE_INSTRUCTION && !is_exit(instruction) &&
           instruction->Instruction.Opcode != TGSI_OPCODE_MOV))
         return false;
   }
   return true;
}
