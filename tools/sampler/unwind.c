/* SPDX-License-Identifier: MIT */

#include "unwind.h"

#include <dwarf.h>
#include <stdlib.h>

/* Beside the registers, what a rule can start from. */
#define CFA         VPROF_REGISTER_COUNT
#define UNSUPPORTED (CFA + 1)
/* Above this, a return address may be signed. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* That are kept. A long run meets ever more addresses. */
#define MOST_RULES 16384

/* A base plus an offset, or the word that is stored there. */
struct expression {
   unsigned base;
   uint64_t offset;
   bool is_stored;
};

struct rule {
   struct vprof_location location; /* first, as the key */
   struct expression cfa, fp, pc;
   bool is_known;
};

/* DWARF's numbers for them. */
struct numbers {
   int sp, fp, return_address;
};

static struct numbers
numbers_for(unsigned word_size)
{
#if defined(__aarch64__)
   (void)word_size;
   return (struct numbers){31, 29, 30};
#else
   return word_size == 8 ? (struct numbers){7, 6, 16} : (struct numbers){4, 5, 8};
#endif
}

static unsigned
base_of(struct numbers numbers, Dwarf_Word number)
{
   return number == (Dwarf_Word)numbers.sp               ? VPROF_REGISTER_SP
          : number == (Dwarf_Word)numbers.fp             ? VPROF_REGISTER_FP
          : number == (Dwarf_Word)numbers.return_address ? VPROF_REGISTER_LR
                                                         : UNSUPPORTED;
}

static struct expression
compile(struct numbers numbers, const Dwarf_Op *ops, size_t count, bool is_place)
{
   struct expression result = {.base = UNSUPPORTED};

   for (const Dwarf_Op *op = ops; op < ops + count; op++) {
      if (op->atom == DW_OP_call_frame_cfa)
         result = (struct expression){.base = CFA};
      else if (op->atom == DW_OP_bregx)
         result = (struct expression){base_of(numbers, op->number), .offset = op->number2};
      else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
         result =
            (struct expression){base_of(numbers, op->atom - DW_OP_breg0), .offset = op->number};
      else if (op->atom == DW_OP_plus_uconst && !result.is_stored)
         result.offset += op->number;
      else if (op->atom == DW_OP_deref && !result.is_stored && !is_place)
         result.is_stored = true;
      else
         return (struct expression){.base = UNSUPPORTED};
   }
   result.is_stored |= is_place;
   return result;
}

/* libdw gives no operations for a register that keeps its value, and none for one that has none. */
static struct expression
rule_of_register(struct numbers numbers, Dwarf_Frame *frame, int number, unsigned if_undefined)
{
   Dwarf_Op room[3], *ops;
   size_t count;

   if (dwarf_frame_register(frame, number, room, &ops, &count))
      return (struct expression){.base = UNSUPPORTED};
   if (!count)
      return (struct expression){.base = ops ? if_undefined : base_of(numbers, (Dwarf_Word)number)};
   return compile(numbers, ops, count, true);
}

static struct rule
read_rule(struct vprof_location location, uint64_t word)
{
   struct numbers numbers = numbers_for((unsigned)word);
   Dwarf_Frame *frame =
      location.file->elf ? vprof_elf_frame(location.file->elf, location.address) : NULL;
   struct rule rule = {location,
                       {VPROF_REGISTER_FP, 2 * word, false},
                       {CFA, -2 * word, true},
                       {CFA, -word, true},
                       .is_known = frame};
   Dwarf_Op *ops;
   size_t count;

   if (frame && !dwarf_frame_cfa(frame, &ops, &count)) {
      rule.cfa = compile(numbers, ops, count, false);
      rule.fp = rule_of_register(numbers, frame, numbers.fp, VPROF_REGISTER_FP);
      rule.pc = rule_of_register(numbers, frame, numbers.return_address, UNSUPPORTED);
   }
   /* A long expression is that of a stub in the PLT, which has pushed nothing as it jumps. */
   if (frame && rule.cfa.base == UNSUPPORTED && count > 2)
      rule.cfa = (struct expression){VPROF_REGISTER_SP, word, false};
   free(frame);
   return rule;
}

static unsigned
hash_location(const void *data)
{
   return (unsigned)((const struct vprof_location *)data)->address;
}

static int
same_location(const void *a, const void *b)
{
   const struct vprof_location *x = a, *y = b;

   return x->file == y->file && x->address == y->address;
}

/* It lasts until the next call. */
static const struct rule *
rule_at(struct vprof_location location, unsigned word_size)
{
   static GHashTable *rules;

   if (!rules)
      rules = g_hash_table_new_full(hash_location, same_location, g_free, NULL);
   if (g_hash_table_size(rules) == MOST_RULES)
      g_hash_table_remove_all(rules);

   struct rule *rule = g_hash_table_lookup(rules, &location);
   if (!rule) {
      rule = g_new(struct rule, 1);
      *rule = read_rule(location, word_size);
      g_hash_table_add(rules, rule);
   }
   return rule;
}

/* 0 if it cannot be worked out. */
static uint64_t
evaluate(struct expression expression, const uint64_t *bases, const struct vprof_raw_sample *sample,
         unsigned word_size)
{
   uint64_t address = bases[expression.base] ? bases[expression.base] + expression.offset : 0;
   uint64_t place = address - sample->registers[VPROF_REGISTER_SP], word = 0;

   if (!expression.is_stored)
      return address;
   if (place < sample->stack_size && sample->stack_size - place >= word_size)
      memcpy(&word, sample->stack + place, word_size);
   return word;
}

unsigned
vprof_unwind(struct vprof_address_space *space, const struct vprof_raw_sample *sample,
             struct vprof_location *locations, unsigned most)
{
   unsigned word_size = space->shared->word_size == 4 ? 4 : 8, count = 0;
   uint64_t bases[UNSUPPORTED + 1] = {0};

   memcpy(bases, sample->registers, sizeof(sample->registers));
   for (bool is_sure = true; count < most && bases[VPROF_REGISTER_PC];) {
      locations[count] =
         vprof_address_space_locate(space, bases[VPROF_REGISTER_PC] - (count > 0), is_sure);
      if (!locations[count].file)
         break;

      const struct rule *rule = rule_at(locations[count++], word_size);
      uint64_t sp = bases[VPROF_REGISTER_SP];
      bases[CFA] = evaluate(rule->cfa, bases, sample, word_size);
      if (bases[CFA] < sp + (count > 1))
         break;

      /* In an epilogue the rule may still name a place that has been popped. */
      uint64_t fp = evaluate(rule->fp, bases, sample, word_size);
      bases[VPROF_REGISTER_PC] = evaluate(rule->pc, bases, sample, word_size) & ADDRESS_MASK;
      bases[VPROF_REGISTER_FP] = fp ? fp : bases[VPROF_REGISTER_FP];
      bases[VPROF_REGISTER_SP] = bases[CFA];
      bases[VPROF_REGISTER_LR] = 0;
      is_sure &= rule->is_known;
   }
   return count;
}
