/* SPDX-License-Identifier: MIT */

#include "perf_events.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Rings count against locked memory, so after each few they get smaller. */
#define RING_SIZE       ((size_t)512 << 10)
#define LEAST_RING_SIZE ((size_t)128 << 10)
#define RINGS_OF_A_SIZE 4

/* In the order of perf's numbers for them. */
#if defined(__aarch64__)
#define REGISTER_MASK (UINT64_C(0xf) << 29)
static const enum vprof_register order[] = {VPROF_REGISTER_FP, VPROF_REGISTER_LR, VPROF_REGISTER_SP,
                                            VPROF_REGISTER_PC};
#else
#define REGISTER_MASK (UINT64_C(0x7) << 6)
static const enum vprof_register order[] = {VPROF_REGISTER_FP, VPROF_REGISTER_SP,
                                            VPROF_REGISTER_PC};
#endif

struct sample_record {
   struct perf_event_header header;
   int32_t process, thread;
   uint64_t time_ns, counted_ns;
   uint64_t has_registers;
   uint64_t registers[G_N_ELEMENTS(order)];
   uint64_t room;
   uint8_t stack[]; /* and after its room, how much of that was filled */
};

static unsigned open_rings;

static bool
open_with(struct vprof_perf_event *event, pid_t thread, uint64_t period_ns)
{
   struct perf_event_attr attributes = {
      .type = PERF_TYPE_SOFTWARE,
      .size = sizeof(attributes),
      .config = PERF_COUNT_SW_CPU_CLOCK,
      .sample_period = period_ns,
      .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER |
                     PERF_SAMPLE_STACK_USER,
      .exclude_kernel = !event->sees_kernel,
      .exclude_hv = true,
      .use_clockid = true,
      .clockid = CLOCK_MONOTONIC,
      .sample_regs_user = REGISTER_MASK,
      .sample_stack_user = VPROF_STACK_COPY_SIZE,
   };

   event->fd = (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, 0);
   return event->fd >= 0;
}

bool
vprof_perf_open(struct vprof_perf_event *event, pid_t thread, uint64_t period_ns)
{
   *event = (struct vprof_perf_event){.sees_kernel = true, .periods = 1};
   if (!open_with(event, thread, period_ns)) {
      event->sees_kernel = false;
      if (!open_with(event, thread, period_ns))
         return false;
   }

   size_t first_size = MAX(RING_SIZE >> MIN(open_rings / RINGS_OF_A_SIZE, 8), LEAST_RING_SIZE);
   for (event->size = first_size; event->size >= LEAST_RING_SIZE; event->size /= 2) {
      event->header = mmap(NULL, (size_t)getpagesize() + event->size, PROT_READ | PROT_WRITE,
                           MAP_SHARED, event->fd, 0);
      if (event->header != MAP_FAILED) {
         open_rings++;
         return true;
      }
   }
   close(event->fd);
   event->header = NULL;
   return false;
}

void
vprof_perf_slow_down(struct vprof_perf_event *event, uint64_t period_ns, uint32_t periods)
{
   if (periods != event->periods &&
       !ioctl(event->fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){period_ns * periods})) {
      event->periods = periods;
      event->counted_ns = 0;
   }
}

void
vprof_perf_close(struct vprof_perf_event *event)
{
   if (event->header) {
      munmap(event->header, (size_t)getpagesize() + event->size);
      close(event->fd);
      open_rings--;
   }
   event->header = NULL;
}

static struct vprof_raw_sample
decode(const struct sample_record *record, uint32_t periods)
{
   struct vprof_raw_sample sample = {
      .time_ns = record->time_ns,
      .thread = record->thread,
      .periods = periods,
      .in_kernel = (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
      .stack = record->stack,
   };

   for (unsigned i = 0; record->has_registers && i < G_N_ELEMENTS(order); i++)
      sample.registers[order[i]] = record->registers[i];
   if (record->has_registers && record->room)
      sample.stack_size = *(const uint64_t *)(record->stack + record->room);
   return sample;
}

/* Where the kernel may not be sampled, its periods are still counted. */
static uint32_t
unseen_periods(struct vprof_perf_event *event, uint64_t counted_ns, uint64_t period_ns)
{
   uint64_t periods = event->counted_ns && !event->sees_kernel
                         ? (counted_ns - event->counted_ns + period_ns / 4) / period_ns
                         : 0;

   event->counted_ns = counted_ns;
   return (uint32_t)vprof_minus(periods, 1);
}

uint64_t
vprof_perf_read(struct vprof_perf_event *event, uint64_t period_ns,
                void (*visit)(void *data, const struct vprof_raw_sample *sample), void *data)
{
   static uint64_t whole[(UINT16_MAX + 1) / sizeof(uint64_t)];
   const uint8_t *ring = (const uint8_t *)event->header + getpagesize();
   uint64_t head = __atomic_load_n(&event->header->data_head, __ATOMIC_ACQUIRE), lost = 0;

   for (uint64_t tail = event->header->data_tail; tail < head;) {
      size_t place = tail % event->size, before_end = event->size - place;
      const struct perf_event_header *header = (const void *)(ring + place);
      const struct sample_record *record = (const void *)header;

      if (header->size > before_end) {
         memcpy(mempcpy(whole, header, before_end), ring, header->size - before_end);
         record = (const void *)whole;
      }
      if (header->type == PERF_RECORD_SAMPLE) {
         struct vprof_raw_sample sample = decode(record, event->periods);
         uint32_t unseen =
            event->periods * unseen_periods(event, record->counted_ns, period_ns * event->periods);

         if (unseen)
            visit(data, &(struct vprof_raw_sample){sample.time_ns, sample.thread, unseen,
                                                   .in_kernel = true});
         visit(data, &sample);
      } else if (header->type == PERF_RECORD_LOST) {
         lost += ((const uint64_t *)record)[2];
         event->counted_ns = 0;
      }
      tail += header->size;
      __atomic_store_n(&event->header->data_tail, tail, __ATOMIC_RELEASE);
   }
   return lost;
}
