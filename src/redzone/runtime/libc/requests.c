// What the requests of ioctl and its kin read and write.
#include "libc/effects/requests.h"

#include <fcntl.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <net/route.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <sys/user.h>

struct request_sizes {
  enum rz_request_family family;
  unsigned number;
  uint16_t in, out;
};

// The kernel's own termios is shorter than libc's.
enum { KERNEL_TERMIOS = 36, THREAD_NAME = 16 };

// An interface's name goes in, and the whole record comes back.
#define GETS_INTERFACE(number) {RZ_IOCTL, number, IFNAMSIZ, sizeof(struct ifreq)}
#define TAKES(family, number, type) {RZ_##family, number, sizeof(type), 0}
#define GIVES(family, number, type) {RZ_##family, number, 0, sizeof(type)}

// clang-format off
static const struct request_sizes known_requests[] = {
    GIVES(IOCTL, FIONREAD, int), TAKES(IOCTL, FIONBIO, int), TAKES(IOCTL, FIOASYNC, int),
    GIVES(IOCTL, FIOQSIZE, int64_t), GIVES(IOCTL, FIOGETOWN, int), TAKES(IOCTL, FIOSETOWN, int),
    GIVES(IOCTL, TCGETS, char[KERNEL_TERMIOS]), TAKES(IOCTL, TCSETS, char[KERNEL_TERMIOS]),
    TAKES(IOCTL, TCSETSW, char[KERNEL_TERMIOS]), TAKES(IOCTL, TCSETSF, char[KERNEL_TERMIOS]),
    GIVES(IOCTL, TIOCGWINSZ, struct winsize), TAKES(IOCTL, TIOCSWINSZ, struct winsize),
    GIVES(IOCTL, TIOCGPGRP, pid_t), TAKES(IOCTL, TIOCSPGRP, pid_t), GIVES(IOCTL, TIOCGSID, pid_t),
    GIVES(IOCTL, TIOCOUTQ, int), TAKES(IOCTL, TIOCSTI, char), TAKES(IOCTL, TIOCPKT, int),
    GIVES(IOCTL, TIOCGETD, int), TAKES(IOCTL, TIOCSETD, int), GIVES(IOCTL, TIOCMGET, int),
    TAKES(IOCTL, TIOCMSET, int), TAKES(IOCTL, TIOCMBIS, int), TAKES(IOCTL, TIOCMBIC, int),
    GIVES(IOCTL, TIOCGSOFTCAR, int), TAKES(IOCTL, TIOCSSOFTCAR, int), GIVES(IOCTL, TIOCGPTN, int),
    TAKES(IOCTL, TIOCSPTLCK, int), GIVES(IOCTL, TIOCGEXCL, int), GIVES(IOCTL, TIOCSERGETLSR, int),
    GIVES(IOCTL, SIOCATMARK, int), GIVES(IOCTL, SIOCGPGRP, int), TAKES(IOCTL, SIOCSPGRP, int),
    GIVES(IOCTL, SIOCGIFCONF, struct ifconf), GIVES(IOCTL, SIOCGIFNAME, struct ifreq),
    GETS_INTERFACE(SIOCGIFINDEX), GETS_INTERFACE(SIOCGIFFLAGS), GETS_INTERFACE(SIOCGIFADDR),
    GETS_INTERFACE(SIOCGIFDSTADDR), GETS_INTERFACE(SIOCGIFBRDADDR), GETS_INTERFACE(SIOCGIFNETMASK),
    GETS_INTERFACE(SIOCGIFMETRIC), GETS_INTERFACE(SIOCGIFMTU), GETS_INTERFACE(SIOCGIFHWADDR),
    GETS_INTERFACE(SIOCGIFMAP), GETS_INTERFACE(SIOCGIFTXQLEN),
    TAKES(IOCTL, SIOCSIFFLAGS, struct ifreq), TAKES(IOCTL, SIOCSIFMTU, struct ifreq),
    TAKES(IOCTL, SIOCSIFHWADDR, struct ifreq), TAKES(IOCTL, SIOCSIFNAME, struct ifreq),
    TAKES(IOCTL, SIOCSIFNETMASK, struct ifreq), TAKES(IOCTL, SIOCSIFBRDADDR, struct ifreq),
    TAKES(IOCTL, SIOCSIFMETRIC, struct ifreq), TAKES(IOCTL, SIOCSIFTXQLEN, struct ifreq),
    TAKES(IOCTL, SIOCADDMULTI, struct ifreq), TAKES(IOCTL, SIOCDELMULTI, struct ifreq),
    GIVES(IOCTL, SIOCGARP, struct arpreq), TAKES(IOCTL, SIOCSARP, struct arpreq),
    TAKES(IOCTL, SIOCDARP, struct arpreq),

    {RZ_FCNTL, F_GETLK, sizeof(struct flock), sizeof(struct flock)},
    {RZ_FCNTL, F_OFD_GETLK, sizeof(struct flock), sizeof(struct flock)},
    TAKES(FCNTL, F_SETLK, struct flock), TAKES(FCNTL, F_SETLKW, struct flock),
    TAKES(FCNTL, F_OFD_SETLK, struct flock), TAKES(FCNTL, F_OFD_SETLKW, struct flock),
    GIVES(FCNTL, F_GETOWN_EX, struct f_owner_ex), TAKES(FCNTL, F_SETOWN_EX, struct f_owner_ex),

    GIVES(PRCTL, PR_GET_NAME, char[THREAD_NAME]), GIVES(PRCTL, PR_GET_PDEATHSIG, int),
    GIVES(PRCTL, PR_GET_CHILD_SUBREAPER, int), GIVES(PRCTL, PR_GET_TSC, int),
    GIVES(PRCTL, PR_GET_TID_ADDRESS, int *),

    GIVES(PTRACE, PTRACE_GETSIGINFO, siginfo_t), TAKES(PTRACE, PTRACE_SETSIGINFO, siginfo_t),
    GIVES(PTRACE, PTRACE_GETEVENTMSG, long), GIVES(PTRACE, PTRACE_GETREGSET, struct iovec),
    TAKES(PTRACE, PTRACE_SETREGSET, struct iovec),
#ifdef __x86_64__
    GIVES(PTRACE, PTRACE_GETREGS, struct user_regs_struct),
    TAKES(PTRACE, PTRACE_SETREGS, struct user_regs_struct),
    GIVES(PTRACE, PTRACE_GETFPREGS, struct user_fpregs_struct),
    TAKES(PTRACE, PTRACE_SETFPREGS, struct user_fpregs_struct),
#endif

    GIVES(MSGCTL, IPC_STAT, struct msqid_ds), GIVES(MSGCTL, MSG_STAT, struct msqid_ds),
    TAKES(MSGCTL, IPC_SET, struct msqid_ds), GIVES(MSGCTL, IPC_INFO, struct msginfo),
    GIVES(MSGCTL, MSG_INFO, struct msginfo),
    GIVES(SHMCTL, IPC_STAT, struct shmid_ds), GIVES(SHMCTL, SHM_STAT, struct shmid_ds),
    TAKES(SHMCTL, IPC_SET, struct shmid_ds), GIVES(SHMCTL, IPC_INFO, struct shminfo),
    GIVES(SHMCTL, SHM_INFO, struct shm_info),
    GIVES(SEMCTL, IPC_STAT, struct semid_ds), GIVES(SEMCTL, SEM_STAT, struct semid_ds),
    TAKES(SEMCTL, IPC_SET, struct semid_ds), GIVES(SEMCTL, IPC_INFO, struct seminfo),
    GIVES(SEMCTL, SEM_INFO, struct seminfo),
};
// clang-format on

// A few requests name a second buffer in their argument, with the length that was used.
static void check_second_buffer(const char *via, const struct request_sizes *request,
                                const void *argument) {
  const struct ifconf *interfaces = argument;
  const struct iovec *registers = argument;
  if (request->family == RZ_IOCTL && request->number == SIOCGIFCONF)
    STORES_ARRAY(interfaces->ifc_buf, interfaces->ifc_len);
  else if (request->family == RZ_PTRACE && request->number == PTRACE_GETREGSET)
    STORES_BYTES(registers->iov_base, registers->iov_len);
  else if (request->family == RZ_PTRACE && request->number == PTRACE_SETREGSET)
    LOADS_BYTES(registers->iov_base, registers->iov_len);
}

RZ_NOINLINE void rz_libc_request(const char *via, enum rz_request_family family, unsigned number,
                                 void *argument, bool is_done) {
  for (size_t i = 0; argument && i < RZ_COUNT(known_requests); i++) {
    const struct request_sizes *request = &known_requests[i];
    if (request->family == family && request->number == number) {
      rz_libc_object(via, argument, is_done ? request->out : request->in, is_done);
      if (is_done)
        check_second_buffer(via, request, argument);
      return;
    }
  }
  if (family == RZ_PRCTL && number == PR_SET_NAME && !is_done)
    READS_NAME(argument, THREAD_NAME - 1);
  // Many of ioctl's numbers spell out a size, but too many of those a wrong one, as FS_IOC_GETFLAGS
  // does. Only the first byte of output is sure.
  if (family == RZ_IOCTL && is_done && _IOC_DIR(number) & _IOC_READ && _IOC_SIZE(number))
    STORES_BYTES(argument, 1);
}
