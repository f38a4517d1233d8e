// The library functions that may block, for a time that nothing bounds. A row needs no signature,
// as the call is only passed on. core/thread.c has those that start threads. wait and pause have no
// row, since ours would hide a library's variable of that name.
#include "realtime/entry_x86_64.h"

#include <features.h>

#define X RZ_UNSAFE

// clang-format off
// The heap.
X(malloc) X(calloc) X(realloc) X(reallocarray) X(free) X(aligned_alloc) X(memalign)
X(posix_memalign) X(valloc) X(pvalloc) X(malloc_trim)

// Mappings.
X(mmap) X(mmap64) X(munmap) X(mremap) X(mprotect) X(madvise) X(posix_madvise) X(mincore) X(msync)
X(mlock) X(munlock) X(shmget) X(shmat) X(shmdt) X(sbrk) X(memfd_create) X(shm_open) X(shm_unlink)
X(process_vm_readv) X(process_vm_writev) X(dlclose)

// Locks and waits. A try, and sem_post, never wait.
X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_mutex_unlock)
X(pthread_spin_lock) X(pthread_rwlock_rdlock) X(pthread_rwlock_timedrdlock)
X(pthread_rwlock_wrlock) X(pthread_rwlock_timedwrlock)
X(pthread_rwlock_unlock) X(pthread_cond_init) X(pthread_cond_destroy)
X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_signal)
X(pthread_cond_broadcast) X(pthread_barrier_wait) X(pthread_join) X(pthread_timedjoin_np)
X(sem_wait) X(sem_timedwait) X(mtx_lock) X(mtx_timedlock)
X(mtx_unlock) X(cnd_wait) X(cnd_timedwait) X(cnd_signal) X(cnd_broadcast) X(thrd_join) X(flockfile)
X(sigwait) X(sigwaitinfo) X(sigtimedwait) X(sigsuspend) X(flock) X(lockf) X(lockf64) X(semop)
X(semtimedop) X(msgsnd) X(msgrcv) X(mq_send) X(mq_receive) X(mq_timedsend) X(mq_timedreceive)

// Sleeping.
X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(thrd_sleep) X(sched_yield) X(thrd_yield)

// Processes, and any system call.
X(fork) X(vfork) X(execve) X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(pclose) X(waitpid)
X(wait3) X(wait4) X(waitid) X(sched_getaffinity) X(sched_setaffinity) X(syscall)

// Files.
X(open) X(open64) X(__open_2) X(__open64_2) X(openat) X(openat64) X(__openat_2) X(__openat64_2)
X(creat) X(creat64) X(close) X(read) X(__read_chk) X(write) X(pread) X(pread64) X(__pread_chk)
X(__pread64_chk) X(pwrite) X(pwrite64) X(readv) X(writev) X(preadv) X(preadv64) X(pwritev)
X(pwritev64) X(lseek) X(lseek64) X(fcntl) X(fcntl64) X(ioctl) X(dup) X(dup2) X(dup3) X(pipe)
X(pipe2) X(mkfifo) X(fsync) X(fdatasync) X(sendfile) X(sendfile64) X(truncate) X(truncate64)
X(ftruncate) X(ftruncate64) X(chdir) X(fchdir) X(chmod) X(fchmod) X(umask) X(mkdir) X(rmdir)
X(rename) X(unlink) X(unlinkat) X(symlink) X(symlinkat) X(readlink) X(__readlink_chk) X(readlinkat)
X(__readlinkat_chk) X(realpath) X(opendir) X(readdir) X(readdir64) X(closedir) X(getrandom)
X(faccessat) X(statx) X(mkdirat) X(renameat) X(preadv2) X(pwritev2) X(copy_file_range) X(fallocate)
X(fallocate64) X(posix_fallocate) X(posix_fallocate64) X(syncfs) X(tcdrain)

// Events.
X(poll) X(__poll_chk) X(ppoll) X(__ppoll_chk) X(select) X(pselect) X(epoll_create) X(epoll_create1)
X(epoll_ctl) X(epoll_wait) X(epoll_pwait) X(eventfd) X(eventfd_read) X(eventfd_write)
X(inotify_init) X(inotify_init1) X(inotify_add_watch) X(inotify_rm_watch) X(timerfd_create)
X(timerfd_gettime) X(timerfd_settime)

// Sockets.
X(socket) X(socketpair) X(bind) X(listen) X(accept) X(accept4) X(connect) X(shutdown) X(send)
X(sendto) X(sendmsg) X(sendmmsg) X(recv) X(__recv_chk) X(recvfrom) X(__recvfrom_chk) X(recvmsg)
X(recvmmsg) X(getsockopt) X(setsockopt) X(getsockname) X(getpeername) X(getaddrinfo) X(getnameinfo)
X(gethostbyname) X(syslog) X(__syslog_chk)

// Streams. Formatting into memory is allowed.
X(fopen) X(fopen64) X(freopen) X(freopen64) X(fdopen) X(fmemopen) X(fopencookie) X(open_memstream)
X(fclose) X(fflush) X(fflush_unlocked) X(fread) X(__fread_chk) X(fread_unlocked) X(fwrite)
X(fwrite_unlocked) X(fgets) X(__fgets_chk) X(fgetc) X(getc) X(getchar) X(getline) X(getdelim)
X(__getdelim) X(fputs) X(fputs_unlocked) X(puts) X(fputc) X(putc) X(putchar) X(fputwc) X(putwc)
X(fputws) X(__overflow) X(__uflow) X(perror) X(printf) X(fprintf) X(dprintf) X(vprintf) X(vfprintf)
X(vdprintf) X(wprintf) X(fwprintf) X(__printf_chk) X(__fprintf_chk) X(__dprintf_chk)
X(__vprintf_chk) X(__vfprintf_chk) X(__vdprintf_chk) X(scanf) X(fscanf) X(__isoc99_scanf)
X(__isoc99_fscanf) X(fseek) X(fseeko) X(fseeko64) X(ftell) X(ftello) X(ftello64) X(fgetpos)
X(fgetpos64) X(fsetpos) X(fsetpos64) X(rewind) X(setbuf) X(setbuffer) X(setlinebuf) X(setvbuf)

// Throwing.
X(_Unwind_RaiseException) X(_Unwind_Resume_or_Rethrow)

#if __GLIBC_PREREQ(2, 30)
X(pthread_mutex_clocklock) X(pthread_rwlock_clockrdlock) X(pthread_rwlock_clockwrlock)
X(pthread_cond_clockwait) X(sem_clockwait)
#endif
#if __GLIBC_PREREQ(2, 31)
X(pthread_clockjoin_np)
#endif
#if __GLIBC_PREREQ(2, 33)
X(stat) X(stat64) X(lstat) X(lstat64) X(fstat) X(fstat64) X(fstatat) X(fstatat64)
#endif
#if __GLIBC_PREREQ(2, 38)
X(__isoc23_scanf) X(__isoc23_fscanf)
#endif
#if __GLIBC_PREREQ(2, 43)
X(free_sized) X(free_aligned_sized)
#endif
// clang-format on

#undef X
