// What the probes are written in, and the program that runs them. See README.md.
#define _GNU_SOURCE
#define __pure__ __nothrow__ // or a call whose result is unused would be dropped
#include <aio.h>
#include <aliases.h>
#include <argp.h>
#include <argz.h>
#include <arpa/inet.h>
#include <dirent.h>
#include <dlfcn.h>
#include <envz.h>
#include <err.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fenv.h>
#include <fmtmsg.h>
#include <fnmatch.h>
#include <fstab.h>
#include <fts.h>
#include <ftw.h>
#include <getopt.h>
#include <glob.h>
#include <grp.h>
#include <gshadow.h>
#include <iconv.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <libintl.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <mntent.h>
#include <monetary.h>
#include <mqueue.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/ether.h>
#include <nl_types.h>
#include <nss.h>
#include <obstack.h>
#include <poll.h>
#include <printf.h>
#include <pthread.h>
#include <pty.h>
#include <pwd.h>
#include <regex.h>
#include <resolv.h>
#include <sched.h>
#include <search.h>
#include <semaphore.h>
#include <shadow.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/fanotify.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/quota.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/swap.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <syslog.h>
#include <termios.h>
#include <threads.h>
#include <time.h>
#include <ttyent.h>
#include <uchar.h>
#include <ucontext.h>
#include <unistd.h>
#include <utime.h>
#include <utmp.h>
#include <utmpx.h>
#include <wchar.h>
#include <wctype.h>
#include <wordexp.h>

// clang-format off
#define BYTES(size) probed(calloc(1, size), size)
#define CHARS(count) BYTES((count) * sizeof(Char))
#define NAME(text) copied(text, sizeof text)
#define TEXT(text) (sizeof(Char) == 1 ? NAME(text) : NAME(L##text))
#define PART(text) copied(sizeof(Char) == 1 ? (void *)text : L##text, (sizeof text - 1) * sizeof(Char))
#define OUT(type) BYTES(sizeof(type))
#define IN(type, ...) copied(&(type){__VA_ARGS__}, sizeof(type))
#define NEW(type) type *it = calloc(1, sizeof(type))
#define MADE(type, ...) NEW(type##_t); type##_init(it, ##__VA_ARGS__)
#define THE(pointer) probed(pointer, sizeof *(pointer))
#define PARTS(buffer, size) IN(struct iovec, buffer, size)
#define NO_TIME OUT(struct timespec)
#define NO_SIGNALS OUT(sigset_t)
#define WORDS IN(char *[2], NAME("word"))
#define MISSING NAME("missing/file")
#define LOOKED_UP(type) OUT(struct type), BYTES(1024), 1024, OUT(void *)
#define CONTEXT_SIZE (offsetof(ucontext_t, uc_sigmask) + sizeof(long))
#define C_LOCALE newlocale(LC_ALL_MASK, "C", 0)
#define LOOPBACK IN(struct sockaddr_in, AF_INET, 0, {htonl(INADDR_LOOPBACK)})
// An interceptor that returned less, or in another register, would lose the result.
#define IS_FLOATING(value) _Generic((value), float: 1, double: 2, long double: 3, default: 0)
#define RETURNS(call, type) _Static_assert(sizeof(call) <= sizeof(type) && IS_FLOATING(call) == IS_FLOATING(((type (*)(void))0)()), #call)
// clang-format on

#ifdef __x86_64__
enum { STAT_VERSION = 1 };
#else
enum { STAT_VERSION = 0 };
#endif

enum { FOUND = 42, ABSENT = 43 };

static int *buffer_count; // shared with the parent
static int short_buffer;
static char spare[4096] __attribute__((aligned(4096)));

void __asan_poison_memory_region(const volatile void *begin, size_t size) __attribute__((weak));
void __asan_on_error(void) { _exit(FOUND); }

static void *probed(const volatile void *buffer, size_t size) {
#ifdef SHORTENS
  if (++*buffer_count == short_buffer)
    __asan_poison_memory_region((char *)buffer + size - 1, 1);
#endif
  return (void *)buffer;
}

static void *copied(const void *from, size_t size) {
  return probed(memcpy(malloc(size), from, size), size);
}

static int holding(const char *text) {
  int fd = memfd_create("probe", 0);
  pwrite(fd, text, strlen(text), 0);
  return fd;
}

static FILE *stream(const char *text) { return fdopen(holding(text), "r+"); }
static void type_in(const char *text) { dup2(holding(text), 0); }
static int terminal(void) {
  int fd = posix_openpt(O_RDWR | O_NOCTTY);
  unlockpt(fd);
  return fd;
}

static int piped(int end) {
  int ends[2];
  pipe(ends);
  write(ends[1], "abc", 3);
  return ends[end];
}

// The kernel gives each a name of its own, which is 8 bytes long.
static int named(int fd) {
  bind(fd, &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t));
  return fd;
}

static int paired(void) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  write(named(ends[1]), "abc", 3);
  return named(ends[0]);
}

static int called(void) {
  int fd = named(socket(AF_UNIX, SOCK_STREAM, 0));
  struct sockaddr_storage address;
  socklen_t size = sizeof address;
  listen(fd, 1);
  getsockname(fd, (void *)&address, &size);
  connect(named(socket(AF_UNIX, SOCK_STREAM, 0)), (void *)&address, size);
  return fd;
}

static int ready(void) {
  int set = epoll_create1(0);
  epoll_ctl(set, EPOLL_CTL_ADD, piped(0), &(struct epoll_event){EPOLLIN});
  return set;
}

static pid_t child(void) { return fork() ?: (_exit(0), 0); }

// It ends when this process does.
static pid_t lasting_child(void) {
  int ends[2];
  pipe(ends);
  return fork() ?: (close(ends[1]), read(ends[0], &(char){0}, 1), _exit(0), 0);
}

static sigset_t *pending(void) {
  NEW(sigset_t);
  sigaddset(it, SIGUSR1);
  sigprocmask(SIG_BLOCK, it, 0);
  raise(SIGUSR1);
  return it;
}

static int queue(void) {
  char name[32];
  sprintf(name, "/probe-%d", getpid());
  int fd = mq_open(name, O_CREAT | O_RDWR | O_NONBLOCK, 0600, &(struct mq_attr){0, 2, 8});
  mq_unlink(name);
  mq_send(fd, "abc", 3, 0);
  return fd;
}

static void *idle(void *forever) {
  while (forever)
    pause();
  return 0;
}

static pthread_t ended(void) {
  pthread_t thread;
  pthread_create(&thread, 0, idle, 0);
  return thread;
}

static int same(const void *a, const void *b) { return 0; }

static void logged_in(void) {
  close(creat("logins", 0600));
  utmpname("logins");
  pututline(&(struct utmp){USER_PROCESS});
  setutent();
}

static struct obstack *pile(void) {
  NEW(struct obstack);
  obstack_specify_allocation(it, 0, 0, malloc, free);
  return it;
}

static regex_t *pattern(void) {
  NEW(regex_t);
  re_compile_pattern("a", 1, it);
  it->fastmap = spare;
  return it;
}

// So that no query can leave, whatever the resolver makes of its arguments.
static void without_sockets(void) { setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}); }

// A stream that encodes, or else decodes.
static int *coder(int decodes) {
  void *it = calloc(1, 48);
  __attribute__((weak)) void create(void *, char *, unsigned, int) __asm__("xdrmem_create");
  create(it, spare, 99, decodes);
  return it;
}

struct probe {
  const char *name;
  void (*call)(void);
  int may_be_refused;
};

static int status_of(const struct probe *probe, int shortened) {
  pid_t pid = fork();
  if (!pid) {
    int nothing = open("/dev/null", O_RDWR);
    for (int fd = 0; fd < 3; fd++)
      dup2(nothing, fd);
    setsid(); // so it has no terminal
    alarm(60);
#ifdef NEEDS_THREAD // race mode ignores a program that has only one
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    pthread_create(&(pthread_t){0}, 0, idle, spare);
    pthread_sigmask(SIG_SETMASK, &old, 0);
#endif
    *buffer_count = 0;
    short_buffer = shortened;
    probe->call();
    _exit(0);
  }
  int status;
  waitpid(pid, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

// Prints what is wrong.
static void run_probes(const struct probe *probes, size_t count) {
  buffer_count = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const char *databases[] = {"passwd", "group",   "shadow",   "gshadow",  "initgroups",
                             "hosts",  "ethers",  "networks", "services", "protocols",
                             "rpc",    "aliases", "netgroup"};
  for (size_t i = 0; i < sizeof databases / sizeof *databases; i++)
    __nss_configure_lookup(databases[i], "files"); // no server is asked
  setlogmask(LOG_MASK(LOG_EMERG));                 // nor told
  close(creat("file", 0600));
  symlink("abc", "link");
  for (const struct probe *probe = probes; probe < probes + count; probe++) {
    int status = status_of(probe, 0);
    if (status && status != ABSENT)
      dprintf(1, "%s: status %d with buffers that fit\n", probe->name, status);
    int buffers = status || probe->may_be_refused ? 0 : *buffer_count;
    for (int buffer = 1; buffer <= buffers; buffer++)
      if (status_of(probe, buffer) != FOUND)
        dprintf(1, "%s: no finding when buffer %d is short\n", probe->name, buffer);
  }
}
