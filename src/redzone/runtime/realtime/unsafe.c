// The library functions that may block, for a time that nothing bounds. A row needs no signature,
// as the call is only passed on. core/thread.c has those that start threads.
#include "realtime/entry_x86_64.h"

#include <features.h>

#define X(name) RZ_UNSAFE(RZ_REPLACE, name)
#define COMMON(name) RZ_UNSAFE(RZ_REPLACE_IN_LIBC, name)

// clang-format off
// Those whose names are common words.
COMMON(wait) COMMON(pause) COMMON(sync) COMMON(access) COMMON(link) COMMON(remove) COMMON(mount)
COMMON(daemon) COMMON(splice) COMMON(tee)

// The heap.
X(malloc) X(calloc) X(realloc) X(reallocarray) X(free) X(aligned_alloc) X(memalign)
X(posix_memalign) X(valloc) X(pvalloc) X(malloc_trim)

// Mappings.
X(mmap) X(mmap64) X(munmap) X(mremap) X(mprotect) X(madvise) X(posix_madvise) X(mincore) X(msync)
X(mlock) X(munlock) X(shmget) X(shmat) X(shmdt) X(sbrk) X(memfd_create) X(shm_open) X(shm_unlink)
X(process_vm_readv) X(process_vm_writev) X(dlclose) X(mlock2) X(munlockall) X(shmctl)
X(pkey_mprotect)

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
X(sigpause) X(__xpg_sigpause) X(sem_open) X(sem_close) X(sem_unlink) X(mq_open) X(aio_suspend)
X(aio_suspend64)

// Sleeping.
X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(thrd_sleep) X(sched_yield) X(thrd_yield)

// Processes, and any system call.
X(fork) X(vfork) X(execve) X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(pclose) X(waitpid)
X(wait3) X(wait4) X(waitid) X(sched_getaffinity) X(sched_setaffinity) X(syscall) X(execv) X(execvp)
X(execvpe) X(execl) X(execlp) X(execle) X(fexecve)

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
X(fallocate64) X(posix_fallocate) X(posix_fallocate64) X(syncfs) X(tcdrain) X(preadv64v2)
X(pwritev64v2) X(vmsplice) X(sync_file_range) X(readahead) X(posix_fadvise) X(posix_fadvise64)
X(linkat) X(renameat2) X(mkfifoat) X(chown) X(fchown) X(lchown) X(fchownat) X(fchmodat) X(utime)
X(utimes) X(utimensat) X(futimens) X(statfs) X(statfs64) X(fstatfs) X(fstatfs64) X(statvfs)
X(statvfs64) X(fstatvfs) X(fstatvfs64) X(getxattr) X(setxattr) X(fgetxattr) X(fsetxattr) X(getcwd)
X(__getcwd_chk) X(__realpath_chk) X(mkstemp) X(mkstemp64) X(mkostemp) X(mkostemp64) X(mkdtemp)
X(fdopendir) X(readdir_r) X(readdir64_r) X(getentropy) X(tcsetattr) X(tcsendbreak) X(umount)
X(umount2)

// Events.
X(poll) X(__poll_chk) X(ppoll) X(__ppoll_chk) X(select) X(pselect) X(epoll_create) X(epoll_create1)
X(epoll_ctl) X(epoll_wait) X(epoll_pwait) X(eventfd) X(eventfd_read) X(eventfd_write)
X(inotify_init) X(inotify_init1) X(inotify_add_watch) X(inotify_rm_watch) X(timerfd_create)
X(timerfd_gettime) X(timerfd_settime) X(signalfd)

// Sockets.
X(socket) X(socketpair) X(bind) X(listen) X(accept) X(accept4) X(connect) X(shutdown) X(send)
X(sendto) X(sendmsg) X(sendmmsg) X(recv) X(__recv_chk) X(recvfrom) X(__recvfrom_chk) X(recvmsg)
X(recvmmsg) X(getsockopt) X(setsockopt) X(getsockname) X(getpeername) X(getaddrinfo) X(getnameinfo)
X(gethostbyname) X(syslog) X(__syslog_chk) X(gethostbyname_r) X(gethostbyname2) X(gethostbyaddr)
X(getifaddrs) X(vsyslog) X(__vsyslog_chk)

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
X(__fread_unlocked_chk) X(fgets_unlocked) X(__fgets_unlocked_chk) X(fgetc_unlocked) X(getc_unlocked)
X(getchar_unlocked) X(fputc_unlocked) X(putc_unlocked) X(putchar_unlocked) X(fgetwc) X(getwc)
X(getwchar) X(fgetws) X(__fgetws_chk) X(putwchar) X(vwprintf) X(vfwprintf) X(__wprintf_chk)
X(__fwprintf_chk) X(__vfwprintf_chk) X(vscanf) X(vfscanf) X(__isoc99_vscanf) X(__isoc99_vfscanf)
X(tmpfile) X(tmpfile64) X(psignal) X(warnx) X(vwarn) X(vwarnx)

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
#else
X(__xstat) X(__xstat64) X(__lxstat) X(__lxstat64) X(__fxstat) X(__fxstat64) X(__fxstatat)
X(__fxstatat64)
#endif
#if __GLIBC_PREREQ(2, 34)
X(_Fork) X(execveat) X(close_range) X(closefrom)
#endif
#if __GLIBC_PREREQ(2, 35)
X(epoll_pwait2)
#endif
#if __GLIBC_PREREQ(2, 38)
X(__isoc23_scanf) X(__isoc23_fscanf) X(__isoc23_vscanf) X(__isoc23_vfscanf)
#endif
#if __GLIBC_PREREQ(2, 43)
X(free_sized) X(free_aligned_sized)
#endif
// clang-format on

#undef X
#undef COMMON
