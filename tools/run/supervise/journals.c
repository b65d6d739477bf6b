/* SPDX-License-Identifier: MIT */

#include "journals.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "recover.h"

/* A disk that takes longer than this over a context's last records is stuck. */
#define WRITTEN_WITHIN_NS (3 * VPROF_S)
/* Of processes that have ended, and so may not have had that long. */
#define MOST_KEPT 256
#define DYING_NS  (2 * VPROF_S)

/* Linux 6.15's struct pidfd_info, which tells a status to others than the parent. */
struct exit_info {
   uint64_t mask, cgroup;
   uint32_t ids[11];
   int32_t status;
};
#define GET_EXIT_INFO  _IOWR(0xff, 11, struct exit_info)
#define EXIT_INFO_MASK (1u << 3)

static void
close_descriptor(int *fd)
{
   if (*fd >= 0)
      close(*fd);
   *fd = -1;
}

static void
destroy_process(void *data)
{
   close_descriptor(&((struct vprof_recorded_process *)data)->pidfd);
   g_free(data);
}

static void
destroy_journal(void *data)
{
   close_descriptor(&((struct vprof_received_journal *)data)->fd);
   g_free(data);
}

bool
vprof_journals_init(struct vprof_journals *journals, GError **error)
{
   struct sockaddr_un address = {.sun_family = AF_UNIX};

   *journals = (struct vprof_journals){
      .socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
      .name = g_strdup_printf("virglprof-run-%016" G_GINT64_MODIFIER "x", vprof_stream_new_id()),
      .processes = g_ptr_array_new_with_free_func(destroy_process),
      .by_stream = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, destroy_journal),
      .open = g_ptr_array_new(),
   };

   size_t length = g_strlcpy(address.sun_path + 1, journals->name, sizeof(address.sun_path) - 1);
   return (journals->socket >= 0 &&
           !setsockopt(journals->socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) &&
           !bind(journals->socket, (struct sockaddr *)&address,
                 (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length))) ||
          vprof_fail(error, "cannot open a socket for the program: %s", g_strerror(errno));
}

static struct vprof_recorded_process *
find_process(const struct vprof_journals *journals, pid_t pid)
{
   for (unsigned i = journals->processes->len; i--;) {
      struct vprof_recorded_process *process = journals->processes->pdata[i];

      if (process->pid == pid)
         return process;
   }
   return NULL;
}

static void
add(struct vprof_journals *journals, pid_t pid, int fd, uint64_t stream)
{
   struct vprof_recorded_process *process = find_process(journals, pid);
   struct vprof_received_journal *journal = g_new(struct vprof_received_journal, 1);

   if (!process || process->pidfd < 0) {
      process = g_new(struct vprof_recorded_process, 1);
      *process =
         (struct vprof_recorded_process){.pid = pid, .pidfd = (int)syscall(SYS_pidfd_open, pid, 0)};
      g_ptr_array_add(journals->processes, process);
   }
   *journal = (struct vprof_received_journal){.stream = stream, .process = process, .fd = fd};
   g_ptr_array_remove_fast(journals->open, g_hash_table_lookup(journals->by_stream, &stream));
   g_hash_table_replace(journals->by_stream, &journal->stream, journal);
   g_ptr_array_add(journals->open, journal);
}

/* Any user can reach the socket. Returns false if nothing had come. */
static bool
receive(struct vprof_journals *journals)
{
   struct vprof_journal_header header;
   struct ucred sender = {0};
   int fd = -1;
   _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(sender)) + CMSG_SPACE(sizeof(fd))];
   struct msghdr message = {.msg_control = control,
                            .msg_controllen = CMSG_SPACE(sizeof(sender)) + CMSG_LEN(sizeof(fd))};

   if (recvmsg(journals->socket, &message, MSG_CMSG_CLOEXEC) < 0)
      return false;
   for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
      if (part->cmsg_type == SCM_CREDENTIALS)
         memcpy(&sender, CMSG_DATA(part), sizeof(sender));
      else if (part->cmsg_type == SCM_RIGHTS)
         memcpy(&fd, CMSG_DATA(part), sizeof(fd));
   }

   if (sender.pid && sender.uid == getuid() && vprof_journal_read_header(fd, &header))
      add(journals, sender.pid, fd, header.stream);
   else
      close_descriptor(&fd);
   return true;
}

static void
set_status(struct vprof_recorded_process *process, int status)
{
   process->known = true;
   process->status = status;
   close_descriptor(&process->pidfd);
}

/* It is a zombie first, and has a status to give once its parent has reaped it. */
static void
update_process(struct vprof_recorded_process *process)
{
   struct pollfd ended = {process->pidfd, POLLIN, 0};
   struct exit_info info = {.mask = EXIT_INFO_MASK};

   if (process->pidfd < 0 || poll(&ended, 1, 0) <= 0)
      return;
   if (!ioctl(process->pidfd, GET_EXIT_INFO, &info) && info.mask & EXIT_INFO_MASK)
      set_status(process, info.status);
   else if (syscall(SYS_pidfd_send_signal, process->pidfd, 0, NULL, 0))
      close_descriptor(&process->pidfd);
}

/* Returns false if it is needed no more. A program may make contexts without end. */
static bool
update_journal(struct vprof_journals *journals, struct vprof_received_journal *journal)
{
   struct vprof_journal_header header = {.closed = true};
   uint64_t now_ns = vprof_monotonic_ns();

   vprof_journal_read_header(journal->fd, &header);
   journal->whole = header.whole;
   journals->has_frames |= header.has_frames;
   if (header.closed && !journal->closed_ns)
      journal->closed_ns = now_ns;
   return !header.closed || now_ns - journal->closed_ns < WRITTEN_WITHIN_NS ||
          (journal->process->pidfd < 0 && journals->open->len <= MOST_KEPT);
}

void
vprof_journals_update(struct vprof_journals *journals)
{
   while (receive(journals))
      ;
   for (unsigned i = 0; i < journals->processes->len; i++)
      update_process(journals->processes->pdata[i]);
   for (unsigned i = journals->open->len; i--;) {
      struct vprof_received_journal *journal = journals->open->pdata[i];

      if (!update_journal(journals, journal)) {
         close_descriptor(&journal->fd);
         g_ptr_array_remove_index_fast(journals->open, i);
      }
   }
}

void
vprof_journals_await(const struct vprof_journals *journals)
{
   uint64_t deadline_ns = vprof_monotonic_ns() + DYING_NS;

   for (unsigned i = 0; i < journals->processes->len; i++) {
      const struct vprof_recorded_process *process = journals->processes->pdata[i];

      if (process->pidfd >= 0)
         poll(&(struct pollfd){process->pidfd, POLLIN, 0}, 1,
              (int)(vprof_minus(deadline_ns, vprof_monotonic_ns()) / VPROF_MS));
   }
}

bool
vprof_journals_know(const struct vprof_journals *journals, pid_t pid)
{
   const struct vprof_recorded_process *process = find_process(journals, pid);

   return process && process->pidfd >= 0;
}

void
vprof_journals_mark_orphans(struct vprof_journals *journals)
{
   for (unsigned i = 0; i < journals->processes->len; i++) {
      struct vprof_recorded_process *process = journals->processes->pdata[i];

      process->ended_first = process->pidfd < 0;
   }
}

int
vprof_journals_orphan_status(const struct vprof_journals *journals)
{
   for (unsigned i = journals->processes->len; i--;) {
      const struct vprof_recorded_process *process = journals->processes->pdata[i];

      if (!process->ended_first && process->status)
         return process->status;
   }
   return 0;
}

void
vprof_journals_set_status(struct vprof_journals *journals, pid_t pid, int status)
{
   struct vprof_recorded_process *process = find_process(journals, pid);

   if (process && !process->known)
      set_status(process, status);
}

const struct vprof_received_journal *
vprof_journals_find(const struct vprof_journals *journals, uint64_t stream)
{
   return g_hash_table_lookup(journals->by_stream, &stream);
}

void
vprof_journals_finish(struct vprof_journals *journals)
{
   close_descriptor(&journals->socket);
   g_ptr_array_unref(journals->open);
   g_hash_table_unref(journals->by_stream);
   g_ptr_array_unref(journals->processes);
   g_free(journals->name);
}
