// Misuses of locks, threads, signals and descriptors, and their valid neighbours. The argument names
// one. `CASE(name, "finding")` says what it must give, and a line that its reports must name ends in
// the case's name.
#include "../../../races/races.h"

#include <fcntl.h>
#include <locale.h>
#include <netinet/in.h>
#include <poll.h>
#include <sanitizer/linux_syscall_hooks.h>
#include <sanitizer/tsan_interface.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>

static struct test_case {
  const char *name;
  void (*run)(void);
} cases[128];
static int case_count;

#define CASE(name, finding) \
  static void name(void); \
  __attribute__((constructor)) static void add_##name(void) { \
    cases[case_count++] = (struct test_case){#name, name}; \
  } \
  static void name(void)

int main(int count, char **words) {
  for (int i = 0; i < case_count; i++)
    if (!strcmp(cases[i].name, words[1]))
      return cases[i].run(), 0;
  return 2;
}

#define lock pthread_mutex_lock
#define unlock pthread_mutex_unlock
#define FRESH ((pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER)
pthread_mutex_t first, second, third, gate, many[100000];
pthread_rwlock_t table, index_lock;
pthread_cond_t changed;
volatile int shared;

static NOINLINE void nest(pthread_mutex_t *outer, pthread_mutex_t *inner) {
  lock(outer);
  lock(inner); // opposite_orders long_cycle among_many_locks other_guard
  unlock(inner);
  unlock(outer);
}

static void nest_under(pthread_mutex_t *guard, pthread_mutex_t *outer, pthread_mutex_t *inner) {
  lock(guard), nest(outer, inner), unlock(guard);
}

static void init_with_type(pthread_mutex_t *mutex, int type) {
  pthread_mutexattr_t how;
  pthread_mutexattr_init(&how);
  pthread_mutexattr_settype(&how, type);
  pthread_mutex_init(mutex, &how);
}

// Lock order ---------------------------------------------------------------------------------------

static void nest_forwards(void) {
  pthread_setname_np(pthread_self(), "forwards");
  nest(&first, &second);
}

CASE(opposite_orders, "lock-order-inversion") { join(start(nest_forwards)), nest(&second, &first); }

CASE(one_order, "") { nest(&first, &second), nest(&second, &third), nest(&first, &third); }

CASE(long_cycle, "lock-order-inversion") {
  for (int i = 0; i < 5000; i++)
    nest(&many[i], &many[(i + 1) % 5000]);
}

CASE(among_many_locks, "lock-order-inversion") {
  nest(&first, &second), nest(&second, &third);
  for (int i = 0; i < 100000; i++)
    nest(&gate, &many[i]);
  for (int i = 0; i < 400000; i++) {
    pthread_mutex_t brief = FRESH;
    nest(&second, &brief);
  }
  nest(&third, &first);
}

CASE(common_guard, "") { nest_under(&gate, &first, &second), nest_under(&gate, &second, &first); }

CASE(two_guards, "") {
  nest_under(&many[0], &first, &second), nest_under(&many[1], &first, &second);
  lock(&many[0]), nest_under(&many[1], &second, &first), unlock(&many[0]);
}

CASE(guard_in_distant_steps, "") {
  for (int i = 0; i < 6; i++)
    i == 1 || i == 3 ? nest_under(&gate, &many[i], &many[i + 1]) : nest(&many[i], &many[(i + 1) % 6]);
}

CASE(other_guard, "lock-order-inversion") {
  nest_under(&gate, &first, &second), nest_under(&gate, &second, &first);
  nest_under(&third, &first, &second);
}

CASE(guard_for_reading, "lock-order-inversion") {
  pthread_rwlock_rdlock(&table), nest(&first, &second), nest(&second, &first);
}

CASE(try_in_other_order, "") {
  nest(&first, &second);
  lock(&second);
  CHECK(!pthread_mutex_trylock(&first) && !unlock(&first));
  CHECK(!pthread_mutex_timedlock(&first, after_ms(10)) && !unlock(&first));
  unlock(&second);
}

CASE(wait_after_try, "lock-order-inversion") {
  nest(&first, &second);
  CHECK(!pthread_mutex_trylock(&second));
  lock(&first); // wait_after_try
}

static void read_both(pthread_rwlock_t *outer, pthread_rwlock_t *inner) {
  pthread_rwlock_rdlock(outer), pthread_rwlock_rdlock(inner);
  pthread_rwlock_unlock(inner), pthread_rwlock_unlock(outer);
}

CASE(readers_only, "") { read_both(&table, &index_lock), read_both(&index_lock, &table); }

CASE(wait_under_inner_lock, "lock-order-inversion") {
  lock(&first), lock(&second);
  pthread_cond_timedwait(&changed, &first, after_ms(1)); // wait_under_inner_lock
}

CASE(recursion, "") {
  init_with_type(&first, PTHREAD_MUTEX_RECURSIVE);
  lock(&first), nest(&second, &first), unlock(&first);
}

static NOINLINE void nest_locals(int is_reversed) {
  pthread_mutex_t locals[2] = {FRESH, FRESH};
  nest(&locals[is_reversed], &locals[!is_reversed]);
}

static NOINLINE void nest_through_local(void) {
  pthread_mutex_t locals[400] = {FRESH};
  nest(&first, locals), nest(locals, &second);
}

CASE(locks_that_have_gone, "") {
  nest_locals(0), nest_locals(1);
  pthread_mutex_t *block = calloc(1, sizeof *block);
  nest(&first, block), nest(block, &second), free(block);
  nest(&first, &third), nest(&third, &second), pthread_mutex_destroy(&third);
  nest(&first, &gate), nest(&gate, &second), gate = FRESH;
  nest_through_local();
  nest(&second, &first);
}

static void take_own(int *word, unsigned flags) {
  __tsan_mutex_pre_lock(word, flags), __tsan_mutex_post_lock(word, flags, 0);
}

static void give_own(int *word, unsigned flags) {
  __tsan_mutex_pre_unlock(word, flags), __tsan_mutex_post_unlock(word, flags);
}

CASE(other_kinds_of_lock, "lock-order-inversion") {
  static int own;
  pthread_spinlock_t spin;
  mtx_t c11;
  pthread_spin_init(&spin, 0), mtx_init(&c11, mtx_plain);
  take_own(&own, 0), pthread_spin_lock(&spin), give_own(&own, 0);
  mtx_lock(&c11), pthread_spin_unlock(&spin);
  take_own(&own, 0);
}

CASE(more_locks_than_are_listed, "") {
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < 300; i++) lock(&many[i]);
    for (int i = 0; i < 300; i++) unlock(&many[round ? i : 299 - i]);
  }
}

// Deadlocks ----------------------------------------------------------------------------------------

static void hold_second_want_first(void) {
  lock(&second), next_turn(), wait_turn(2);
  lock(&first); // stuck
}

CASE(stuck, "lock-order-inversion deadlock") {
  start(hold_second_want_first);
  lock(&first), next_turn(), wait_turn(2);
  lock(&second); // stuck
}

static void want_first(void) {
  lock(&first); // stuck_in_join
  unlock(&first);
}

CASE(stuck_in_join, "deadlock") { lock(&first), join(start(want_first)); }

CASE(join_that_gives_up, "") {
  lock(&first);
  pthread_t thread = start(want_first);
  CHECK(pthread_timedjoin_np(thread, NULL, after_ms(800)) == ETIMEDOUT);
  unlock(&first), join(thread);
}

// Misuse of locks ----------------------------------------------------------------------------------

CASE(lock_twice, "double-lock") {
  lock(&first); // lock_twice
  lock(&first); // lock_twice
}

CASE(write_under_own_read, "double-lock") {
  pthread_rwlock_rdlock(&table), pthread_rwlock_wrlock(&table);
}

CASE(errors_that_are_asked_for, "") {
  init_with_type(&first, PTHREAD_MUTEX_ERRORCHECK);
  CHECK(unlock(&first) == EPERM && !lock(&first) && lock(&first) == EDEADLK && !unlock(&first));
  CHECK(!lock(&second) && pthread_mutex_trylock(&second) == EBUSY);
  CHECK(pthread_mutex_timedlock(&second, after_ms(1)) == ETIMEDOUT && !unlock(&second));
}

static void unlock_first(void) { unlock(&first); } // handover

CASE(handover, "bad-unlock") {
  lock(&first); // handover
  join(start(unlock_first));
  nest(&second, &first);
}

CASE(unlock_free_rwlock, "bad-unlock") { pthread_rwlock_unlock(&table); }

CASE(destroy_locked, "destroy-locked") {
  pthread_mutex_init(&first, NULL); // destroy_locked
  lock(&first);                     // destroy_locked
  pthread_mutex_destroy(&first);    // destroy_locked
}

CASE(destroy_read_locked, "destroy-locked") {
  pthread_rwlock_rdlock(&table), pthread_rwlock_destroy(&table);
}

static void wait_for_change(void) {
  lock(&first), next_turn(), pthread_cond_wait(&changed, &first), unlock(&first);
}

CASE(destroy_in_use, "destroy-locked") {
  pthread_t thread = start(wait_for_change);
  wait_turn(1), lock(&first), unlock(&first);
  pthread_mutex_destroy(&first);
  pthread_cond_signal(&changed), join(thread);
}

CASE(lock_destroyed, "invalid-mutex") { pthread_mutex_destroy(&first), lock(&first); }

CASE(own_lock_unlocked_as_reader, "bad-read-unlock") {
  static int own;
  take_own(&own, 0), give_own(&own, __tsan_mutex_read_lock);
}

CASE(own_lock_read_while_written, "bad-read-lock") {
  static int own;
  take_own(&own, 0), take_own(&own, __tsan_mutex_read_lock);
}

CASE(own_static_and_recursive_locks, "") {
  static int own;
  take_own(&own, __tsan_mutex_linker_init), take_own(&own, 0);
  __tsan_mutex_destroy(&own, 0);
  int levels = __tsan_mutex_pre_unlock(&own, __tsan_mutex_recursive_unlock);
  __tsan_mutex_post_unlock(&own, 0), __tsan_check_no_mutexes_held();
  __tsan_mutex_pre_lock(&own, 0), __tsan_mutex_post_lock(&own, __tsan_mutex_recursive_lock, levels);
  give_own(&own, 0), give_own(&own, 0), __tsan_check_no_mutexes_held();
}

CASE(held_where_none_may_be, "held-in-wrong-context") { lock(&first), __tsan_check_no_mutexes_held(); }

static void hold_second(void) { lock(&second), next_turn(), wait_turn(2), unlock(&second); }

CASE(locks_after_fork, "") {
  pthread_t thread = start(hold_second);
  lock(&first), wait_turn(1);
  if (!fork())
    unlock(&first), pthread_mutex_destroy(&second), second = FRESH, nest(&first, &second), exit(0);
  int status;
  CHECK(wait(&status) > 0 && status == 0);
  unlock(&first), next_turn(), join(thread);
}

// Thread leaks -------------------------------------------------------------------------------------

static int last_tid;
static void end_at_once(void) { __atomic_store_n(&last_tid, gettid(), __ATOMIC_RELAXED); }
static void detach_itself(void) { pthread_detach(pthread_self()), end_at_once(); }

static void wait_until_gone(void) {
  int tid;
  while (!(tid = __atomic_load_n(&last_tid, __ATOMIC_RELAXED)) || !tgkill(getpid(), tid, 0))
    usleep(100);
  __atomic_store_n(&last_tid, 0, __ATOMIC_RELAXED);
}

CASE(never_joined, "thread-leak") {
  join(start(end_at_once)), wait_until_gone();
  start(end_at_once), wait_until_gone();
}

static void end_on_turn(void) { wait_turn(1), end_at_once(); }

CASE(join_was_only_tried, "thread-leak") {
  CHECK(pthread_tryjoin_np(start(end_on_turn), NULL) == EBUSY);
  next_turn(), wait_until_gone();
}

CASE(joined_detached_or_running, "") {
  pthread_attr_t how;
  pthread_attr_init(&how), pthread_attr_setdetachstate(&how, PTHREAD_CREATE_DETACHED);
  for (int round = 0; round < 3; round++) {
    pthread_t thread = start(end_at_once);
    wait_until_gone(), pthread_detach(thread);
    thrd_detach(start(end_at_once)), wait_until_gone();
    start(detach_itself), wait_until_gone();
    pthread_create(&thread, &how, run_body, end_at_once), wait_until_gone();
  }
  start((void (*)(void))pause);
}

// Signal handlers ----------------------------------------------------------------------------------

static volatile sig_atomic_t was_handled;
static void *volatile block;
static sigjmp_buf way_out;

static void interrupt_with(void (*handler)(int)) {
  signal(SIGALRM, handler), ualarm(1000, 0);
  while (!was_handled) sched_yield();
}

static void allocate(int number) { block = malloc(1), was_handled = 1; } // allocation_in_handler
static void print(int number) { printf("%d", number), was_handled = 1; } // printing_in_handler
static void fail(int number) { close(-1), was_handled = 1; }             // errno_in_handler
static void release(int number) { free(block); }
static void jump_out(int number) { siglongjmp(way_out, 1); }

static void take_care(int number) {
  int saved = errno;
  close(-1), lock(&first), unlock(&first), was_handled = 1;
  errno = saved;
}

CASE(allocation_in_handler, "signal-unsafe-call") { signal(SIGUSR1, allocate), raise(SIGUSR1); }
CASE(free_as_last_call, "signal-unsafe-call") { block = malloc(1), signal(SIGUSR1, release), raise(SIGUSR1); }
CASE(printing_in_handler, "signal-unsafe-call") { interrupt_with(print); }
CASE(errno_in_handler, "signal-handler-spoils-errno") { errno = 0, interrupt_with(fail); }

CASE(harmless_handlers, "") {
  interrupt_with(take_care);
  signal(SIGUSR1, fail), errno = 0, raise(SIGUSR1);
  signal(SIGUSR1, print), printf("raised "), kill(getpid(), SIGUSR1);
  was_handled = 0;
  if (!sigsetjmp(way_out, 1))
    interrupt_with(jump_out);
  free(block = malloc(1));
  sigset_t all, none;
  sigfillset(&all), sigprocmask(SIG_SETMASK, &all, &none);
  signal(SIGALRM, allocate), ualarm(1000, 0), sigsuspend(&none);
}

// Descriptors and libc's own memory ------------------------------------------------------------------

static int near[2], far[2];

static void send_near(void) {
  shared = 1, CHECK(write(near[0], "12345678", 8) == 8), next_turn(); // close_in_use
}

// The other thread's write is ordered before this one only if `fd` gets what it has sent.
static void race_past(int feeder, int fd) {
  char bytes[8];
  turn = 0;
  pthread_t thread = start(send_near);
  wait_turn(1);
  CHECK(feeder < 0 || write(feeder, "12345678", 8) == 8);
  CHECK(read(fd, bytes, 8) == 8);
  shared = 2, join(thread);
}

static void pair(int ends[2]) { CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends)); }

static void connect_here(int ends[2]) {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  int server = socket(AF_INET, SOCK_STREAM, 0);
  CHECK(!bind(server, (void *)&address, size) && !listen(server, 1));
  CHECK(!getsockname(server, (void *)&address, &size));
  CHECK(!connect(ends[0] = socket(AF_INET, SOCK_STREAM, 0), (void *)&address, size));
  ends[1] = accept(server, NULL, NULL), close(server);
}

CASE(other_socket_pair, "data-race") { pair(near), pair(far), race_past(far[0], far[1]); }
CASE(other_connection, "data-race") { connect_here(near), connect_here(far), race_past(far[0], far[1]); }
CASE(other_eventfd, "data-race") { *near = eventfd(0, 0), *far = eventfd(0, 0), race_past(*far, *far); }

CASE(channels_that_order, "") {
  pair(near), race_past(-1, near[1]), race_past(-1, dup(near[1]));
  near[0] = dup(near[0]), race_past(-1, near[1]);
  connect_here(near), race_past(-1, near[1]);
  *near = eventfd(0, 0), race_past(-1, *near), race_past(-1, dup(*near));
  CHECK(!pipe(far)), dup2(far[1], *near), race_past(-1, far[0]);
  syscall(SYS_close, *near), syscall(SYS_close, far[0]), syscall(SYS_pipe2, far, 0);
  *near = far[1], race_past(-1, far[0]);
}

CASE(order_through_another_process, "") {
  pair(near), pair(far);
  char bytes[8];
  if (!fork())
    _exit(read(near[1], bytes, 8) != write(far[0], bytes, 8));
  close(near[1]), close(far[0]), race_past(-1, far[1]), wait(NULL);
}

static void finish_connection(void) { shared = 1, close(near[1]), next_turn(); }

// A server's table by descriptor: it can accept that number again only after it was closed.
CASE(number_accepted_again, "") {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  int server = socket(AF_INET, SOCK_STREAM, 0);
  CHECK(!bind(server, (void *)&address, size) && !listen(server, 2));
  CHECK(!getsockname(server, (void *)&address, &size));
  for (int i = 0; i < 2; i++)
    CHECK(!connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, size));
  near[1] = accept(server, NULL, NULL);
  pthread_t thread = start(finish_connection);
  wait_turn(1), CHECK(accept(server, NULL, NULL) == near[1]);
  shared = 2, join(thread);
}

CASE(close_in_use, "data-race") {
  *near = open("/dev/null", O_WRONLY); // close_in_use
  pthread_t thread = start(send_near);
  wait_turn(1);
  close(*near); // close_in_use
  join(thread);
}

static void open_and_close(void) { close(open("/dev/null", O_RDONLY)), next_turn(); }

CASE(numbers_reused, "") {
  pthread_t thread = start(open_and_close);
  wait_turn(1), open_and_close(), join(thread);
  *near = open("/dev/null", O_WRONLY), thread = start(send_near), wait_turn(3);
  if (!vfork())
    close(*near), _exit(0);
  wait(NULL), join(thread);
}

static void split(void) { keep(strtok((char[]){"a b"}, " ")); next_turn(); } // hidden_state
static void ask_locale(void) { keep(localeconv()); next_turn(); }

static void after_another(void (*body)(void)) {
  pthread_t thread = start(body);
  wait_turn(1), body(), join(thread);
}

CASE(hidden_state, "data-race") { after_another(split); }
CASE(steady_static_result, "") { after_another(ask_locale); }

// Annotations --------------------------------------------------------------------------------------

void AnnotateIgnoreReadsBegin(const char *, int), AnnotateIgnoreReadsEnd(const char *, int);
void AnnotateIgnoreWritesBegin(const char *, int), AnnotateIgnoreWritesEnd(const char *, int);
void AnnotateIgnoreSyncBegin(const char *, int), AnnotateIgnoreSyncEnd(const char *, int);
#define IGNORING(what, work) (AnnotateIgnore##what##Begin("", 0), work, AnnotateIgnore##what##End("", 0))

static void write_ignoring_writes(void) { IGNORING(Writes, shared = 1), next_turn(); }

static void write_ignoring_reads(void) { IGNORING(Reads, shared = 1), next_turn(); }
static void write_locked(void) { lock(&first), shared = 1, unlock(&first), next_turn(); }
static void write_ignoring_lock(void) { IGNORING(Sync, write_locked()); }

CASE(only_reads_ignored, "data-race") { after_another(write_ignoring_reads); }
CASE(lock_ignored, "data-race") { after_another(write_ignoring_lock); }
CASE(writes_ignored, "") { after_another(write_ignoring_writes); }
CASE(ignoring_never_ends, "interface-misuse") { AnnotateIgnoreReadsBegin("", 0); } // ignoring_never_ends

// The locks in a race's report ---------------------------------------------------------------------

static void race_with(void (*earlier)(void), void (*later)(void)) {
  pthread_t thread = start(earlier);
  wait_turn(1), later(), join(thread);
}

static void write_under_second(void) {
  lock(&second); // two_locks
  shared = 2, unlock(&second);
}

static void write_as_reader(void) {
  prctl(PR_SET_NAME, "reader");
  pthread_rwlock_rdlock(&table), shared = 1, pthread_rwlock_unlock(&table), next_turn();
}

static void read_bare(void) { keep(shared); }

static void write_under_many(void) {
  for (int i = 0; i < 100; i++)
    lock(&many[i]), shared = 1, unlock(&many[i]);
  next_turn();
}

static void read_block(void) {
  wait_turn(1);
  keep(*(volatile char *)__atomic_load_n(&block, __ATOMIC_RELAXED));
}

CASE(two_locks, "data-race") { race_with(write_locked, write_under_second); }
CASE(one_lock, "data-race") { race_with(write_locked, read_bare); }
CASE(read_locks, "data-race") { after_another(write_as_reader); }
CASE(one_of_many_locks, "data-race") { race_with(write_under_many, read_bare); }

CASE(unordered_block, "data-race") {
  pthread_t thread = start(read_block);
  __atomic_store_n(&block, calloc(1, 1), __ATOMIC_RELAXED), next_turn(), join(thread);
}

// The rest of the interface --------------------------------------------------------------------------

CASE(named_fiber, "data-race") {
  void *own = __tsan_get_current_fiber(), *other = __tsan_create_fiber(0);
  __tsan_set_fiber_name(other, "worker");
  __tsan_switch_to_fiber(other, 0), shared = 1;
  __tsan_switch_to_fiber(own, __tsan_switch_to_fiber_no_sync), shared = 2;
}

static int outer_word, inner_word;
static void write_under_inner(void) { take_own(&inner_word, 0), shared = 1, give_own(&inner_word, 0), next_turn(); }

static void take_inner_within_outer(void) {
  __tsan_mutex_pre_lock(&outer_word, 0);
  take_own(&inner_word, 0), give_own(&inner_word, 0);
  __tsan_mutex_post_lock(&outer_word, 0, 0);
  shared = 2;
}

CASE(lock_within_workings, "") { race_with(write_under_inner, take_inner_within_outer); }

static void write_and_try(void) { shared = 1, __atomic_store_n(&outer_word, 1, __ATOMIC_RELEASE), next_turn(); }

static void fail_to_take(void) {
  __tsan_mutex_pre_lock(&outer_word, __tsan_mutex_try_lock);
  CHECK(__atomic_exchange_n(&outer_word, 1, __ATOMIC_ACQUIRE));
  __tsan_mutex_post_lock(&outer_word, __tsan_mutex_try_lock | __tsan_mutex_try_lock_failed, 0);
  shared = 2;
}

CASE(atomic_within_workings, "data-race") { race_with(write_and_try, fail_to_take); }

static void write_atomically(void) { __atomic_store_n(&shared, 1, __ATOMIC_RELAXED), next_turn(); }

CASE(atomic_against_plain, "data-race") { race_with(write_atomically, read_bare); }

static void *list_tag;
static void append(void) { __tsan_external_write(&third, NULL, list_tag), next_turn(); }

CASE(library_object, "data-race") {
  list_tag = __tsan_external_register_tag("Vendor::List"), after_another(append);
}

static void write_by_raw_call(void) {
  shared = 1;
  __sanitizer_syscall_pre_write(near[1], "x", 1);
  syscall(SYS_write, near[1], "x", 1);
}

CASE(raw_calls_with_hooks, "") {
  char byte;
  CHECK(!pipe(near));
  pthread_t thread = start(write_by_raw_call);
  long result = syscall(SYS_read, *near, &byte, 1);
  __sanitizer_syscall_post_read(result, *near, &byte, 1);
  shared = 2, join(thread);
}

static int queues[2];
static struct { long type; } message = {1};
static void send_to_first_queue(void) { shared = 1, msgsnd(*queues, &message, 0, 0), next_turn(); }

CASE(other_queue, "data-race") {
  long received;
  queues[0] = msgget(IPC_PRIVATE, 0600), queues[1] = msgget(IPC_PRIVATE, 0600);
  msgsnd(queues[1], &message, 0, 0);
  pthread_t thread = start(send_to_first_queue);
  wait_turn(1), CHECK(!msgrcv(queues[1], &received, 0, 0, 0));
  shared = 2, join(thread);
  msgctl(queues[0], IPC_RMID, NULL), msgctl(queues[1], IPC_RMID, NULL);
}

// Says on stdout what it is told.
void __tsan_on_report(void *report) {
  const char *kind, *name;
  int repeats, stacks, accesses, places, locks, threads, tids, id, is_running, parent, is_destroyed;
  void *pcs[4], *address;
  uint64_t number;
  char variable[32];
  const char *__tsan_locate_address(void *, char *, size_t, void **, size_t *);
  __tsan_get_report_data(report, &kind, &repeats, &stacks, &accesses, &places, &locks, &threads, &tids,
                         pcs, 4);
  dprintf(1, "%s with %d stacks:", kind, stacks);
  for (int i = 0; __tsan_get_report_mutex(report, i, &number, &address, &is_destroyed, pcs, 4); i++)
    dprintf(1, " %s %s", __tsan_locate_address(address, variable, sizeof variable, NULL, NULL), variable);
  for (int i = 0; __tsan_get_report_thread(report, i, &id, &number, &is_running, &name, &parent, pcs, 4); i++)
    dprintf(1, " %s", name ?: "unnamed");
}
