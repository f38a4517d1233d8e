// OpenMP's order, which LLVM's libomp describes to a tool. The numbers and the signatures are those
// of the standard's OMPT interface, whose header comes only with libomp.
#include "base/real.h"
#include "checkers/race/sync.h"

#include <stdlib.h>

enum { SCOPE_BEGIN = 1, SCOPE_END };
enum { TASKWAIT = 5, TASKGROUP, REDUCTION }; // other kinds of synchronisation are barriers
enum { COMPLETE = 1, CANCEL = 3, DETACH, EARLY_FULFILL, LATE_FULFILL, TASKWAIT_COMPLETE = 8 };
enum { IN = 1, SOURCE = 5, SINK, FIRST_ALL_MEMORY = 34 };

struct dependence {
  void *variable;
  int type;
};

// The keys of a team, a group and a task are at their addresses. Only a task is ever read, and
// only while it lasts.
struct task_group {
  struct task_group *outer;
};

struct task {
  uintptr_t team;
  const struct task *parent;
  struct task_group *group;
  bool is_in_odd_round; // of its team's barriers
  struct dependence *dependences;
  int dependence_count;
};

static int (*get_task_memory)(void **begin, size_t *size, int block);

static void *allocate_for_openmp(size_t size) {
  void *block = calloc(1, size);
  if (!block)
    RZ_FAIL("there is no memory left to follow OpenMP's tasks.");
  return block;
}

static rz_key next_barrier(const struct task *task) {
  return RZ_KEY(task->is_in_odd_round ? RZ_ODD_ROUND : RZ_EVEN_ROUND, task->team);
}

static void on_parallel_begin(void *task, void *frame, void **team) {
  (void)task, (void)frame;
  *team = allocate_for_openmp(1);
  rz_release((rz_key)*team);
}

static void on_parallel_end(void **team) {
  rz_acquire(RZ_KEY(RZ_EVEN_ROUND, *team));
  rz_acquire(RZ_KEY(RZ_ODD_ROUND, *team));
  free(*team);
}

static void on_implicit_task(int endpoint, void **team, struct task **data) {
  if (endpoint != SCOPE_BEGIN) {
    free(*data);
    *data = NULL;
    return;
  }
  *data = allocate_for_openmp(sizeof **data);
  (*data)->team = (uintptr_t)(team && *team ? *team : *data); // an initial task is its own
  rz_acquire((*data)->team);
}

static void on_task_create(struct task **parent, void *frame, struct task **data) {
  (void)frame;
  struct task *task = *data = allocate_for_openmp(sizeof *task);
  if (*parent)
    *task = (struct task){
        (*parent)->team, *parent, (*parent)->group, (*parent)->is_in_odd_round, NULL, 0};
  rz_release((rz_key)task);
}

static void on_dependences(struct task **data, const struct dependence *list, int count) {
  struct task *task = *data;
  if (!task || count <= 0)
    return;
  if (list->type == SOURCE) { // between the iterations of an ordered loop
    rz_release(RZ_KEY(RZ_WRITERS, task->team));
  } else if (list->type == SINK) {
    rz_acquire(RZ_KEY(RZ_WRITERS, task->team));
  } else {
    task->dependences = allocate_for_openmp(count * sizeof *list);
    task->dependence_count = count;
    rz_memcpy(task->dependences, list, count * sizeof *list);
  }
}

// A task that depends on all memory comes after all its earlier siblings, and before the later.
static void acquire_dependences(const struct task *task) {
  if (task->dependence_count)
    rz_acquire(RZ_KEY(RZ_WRITERS, task->parent));
  for (int i = 0; i < task->dependence_count; i++) {
    struct dependence each = task->dependences[i];
    rz_acquire(each.type >= FIRST_ALL_MEMORY ? RZ_KEY(RZ_ENDING, task->parent)
                                             : RZ_KEY(RZ_WRITERS, each.variable));
    if (each.type != IN)
      rz_acquire(RZ_KEY(RZ_READERS, each.variable));
  }
}

static void release_to_those_waiting(const struct task *task) {
  for (int i = 0; i < task->dependence_count; i++) {
    struct dependence each = task->dependences[i];
    rz_release(each.type >= FIRST_ALL_MEMORY
                   ? RZ_KEY(RZ_WRITERS, task->parent)
                   : RZ_KEY(each.type == IN ? RZ_READERS : RZ_WRITERS, each.variable));
  }
  rz_release(RZ_KEY(RZ_ENDING, task->parent));
  rz_release(next_barrier(task));
  if (task->group)
    rz_release((rz_key)task->group);
}

// libomp reuses it unseen. What it names leaves out a header that compiled code also accesses.
static void forget_task_memory(void) {
  enum { HEADER = 40 };
  void *begin = NULL;
  size_t size = 0;
  get_task_memory(&begin, &size, 0);
  if (begin)
    rz_on_memory_reset((struct rz_range){(uintptr_t)begin - HEADER, (uintptr_t)begin + size});
}

static void delete_task(struct task **data) {
  free((*data)->dependences);
  free(*data);
  *data = NULL;
}

static void on_task_schedule(struct task **prior, int status, struct task **next) {
  if (status == COMPLETE || status == CANCEL || status == DETACH)
    forget_task_memory();
  if (!prior || !*prior) {
  } else if (status == TASKWAIT_COMPLETE) {
    acquire_dependences(*prior);
    delete_task(prior);
  } else if (status == COMPLETE || status == CANCEL || status == LATE_FULFILL) {
    rz_acquire((rz_key)*prior);
    release_to_those_waiting(*prior);
    delete_task(prior);
  } else { // it may go on, or be completed, on another thread
    rz_release((rz_key)*prior);
  }
  if (next && *next) {
    rz_acquire((rz_key)*next);
    acquire_dependences(*next);
  }
}

static void on_taskgroup(struct task *task, int endpoint) {
  struct task_group *group = task->group;
  if (endpoint == SCOPE_BEGIN) {
    task->group = allocate_for_openmp(sizeof *group);
    task->group->outer = group;
  } else {
    rz_acquire((rz_key)group);
    task->group = group->outer;
    free(group);
  }
}

// A worker leaves a team's last barrier only once the team is gone, and is then told of none.
static void on_sync_region(int kind, int endpoint, void **team, struct task **data) {
  struct task *task = data ? *data : NULL;
  if (!task || kind == REDUCTION)
    return;
  if (kind == TASKGROUP) {
    on_taskgroup(task, endpoint);
  } else if (kind == TASKWAIT) {
    rz_acquire(RZ_KEY(RZ_ENDING, task));
  } else if (endpoint == SCOPE_BEGIN) {
    rz_release(next_barrier(task));
  } else if (team) {
    rz_acquire(next_barrier(task));
    task->is_in_odd_round = !task->is_in_odd_round;
  }
}

// A group's reductions are combined between the end of its wait and its own.
static void on_sync_region_wait(int kind, int endpoint, void **team, struct task **data) {
  (void)team;
  if (kind == TASKGROUP && endpoint == SCOPE_END && *data)
    rz_acquire((rz_key)(*data)->group);
}

static void on_reduction(int kind, int endpoint) {
  (void)kind;
  rz_ignore_depth += endpoint == SCOPE_BEGIN ? 1 : -1;
}

// Set whether the lock is held, and say if it was. Its holder may start threads, so single-threaded
// counts too.
static bool exchange_held(rz_key lock, bool is_held) {
  rz_thread_state *self = rz_enter();
  if (!self)
    return false;
  struct rz_stripe *stripe = rz_stripe_lock(lock);
  struct rz_sync *sync = rz_sync_get(lock);
  bool was_held = sync->is_held;
  sync->is_held = is_held;
  rz_stripe_unlock(stripe);
  rz_leave(self);
  return was_held;
}

// libomp tells of a release only after it, so the next holder may have to wait for that. It gives
// up in the end, as a lock can also be abandoned and made anew.
static void on_mutex_acquired(int kind, rz_key lock) {
  (void)kind;
  enum { PATIENCE = 50000 };
  for (int tries = 0; exchange_held(lock, true) && tries < PATIENCE; tries++)
    rz_back_off(tries);
  rz_acquire(lock);
}

static void on_mutex_released(int kind, rz_key lock) {
  (void)kind;
  rz_release(lock);
  exchange_held(lock, false);
}

static int initialise_tool(void *(*look_up)(const char *name)) {
  static void *const callbacks[] = {
      [3] = on_parallel_begin,  [4] = on_parallel_end,  [5] = on_task_create,
      [6] = on_task_schedule,   [7] = on_implicit_task, [16] = on_sync_region_wait,
      [17] = on_mutex_released, [18] = on_dependences,  [23] = on_sync_region,
      [27] = on_mutex_acquired, [31] = on_reduction};
  int (*set_callback)(int event, void *callback) = look_up("ompt_set_callback");
  get_task_memory = look_up("ompt_get_task_memory");
  for (int event = 0; event < (int)RZ_COUNT(callbacks); event++)
    if (callbacks[event])
      set_callback(event, callbacks[event]);
  return true;
}

static void finalise_tool(void) {}

RZ_REPLACE(void *, ompt_start_tool, void) {
  static void *tool[] = {initialise_tool, finalise_tool, NULL};
  return tool;
}
