"""The system calls that a contained command may make.

A call that is not listed fails with ENOSYS. So there are no sockets, no links or special files
for the caller to stumble over, and no way to signal, trace or leave the process group.
"""

import errno
import fcntl
import functools
import socket
import tempfile
import termios

_ALLOWED = {
    "files": """open openat creat close close_range read readv pread64 preadv write writev pwrite64
        pwritev lseek sendfile copy_file_range ftruncate fsync fdatasync fadvise64 dup dup2 dup3
        pipe pipe2 stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
        readlink readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
        rename renameat renameat2 umask""",
    "memory": "brk mmap munmap mremap mprotect madvise msync mincore membarrier mbind",
    "processes": """fork vfork execve exit exit_group wait4 waitid arch_prctl prctl futex rseq
        set_tid_address set_robust_list sched_yield sched_getaffinity setresuid setresgid""",
    "signals": """rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending
        rt_sigtimedwait sigaltstack alarm setitimer getitimer pause restart_syscall""",
    "waiting": """poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
        eventfd2 nanosleep clock_nanosleep getsockname recvfrom""",
    "facts": """getpid getppid gettid getpgrp getpgid getuid geteuid getgid getegid getresuid
        getresgid getgroups getrlimit getrusage getpriority getcpu getrandom uname sysinfo times
        time gettimeofday clock_gettime clock_getres""",
}
# Landlock cannot limit these to a folder, and tools stop if they fail. So they do nothing.
_IGNORED = """chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat
    listxattr llistxattr flistxattr"""
_FCNTLS = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL")
_IOCTLS = ("FIOCLEX", "FIONCLEX", "FIONBIO", "FIONREAD", "TCGETS")
_CLONE_NAMESPACES_OR_PARENT = 0x7E028000


@functools.cache
def compile_filter(*, signals_are_scoped: bool) -> bytes:
    """Return the seccomp program. Raises RuntimeError on a machine without libseccomp."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    for name in " ".join(_ALLOWED.values()).split():
        rules.add_rule(seccomp.ALLOW, name)
    for name in _IGNORED.split():
        rules.add_rule(seccomp.ERRNO(0), name)
    for name in _FCNTLS:
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, getattr(fcntl, name)))
    for name in _IOCTLS:
        rules.add_rule(seccomp.ALLOW, "ioctl", seccomp.Arg(1, seccomp.EQ, getattr(termios, name)))
    plain = seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_NAMESPACES_OR_PARENT, 0)
    rules.add_rule(seccomp.ALLOW, "clone", plain)
    rules.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(0, seccomp.EQ, 0))  # of itself
    stream = seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM)  # which has no address
    rules.add_rule(seccomp.ALLOW, "socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), stream)
    if signals_are_scoped:
        rules.add_rule(seccomp.ALLOW, "tgkill")  # for abort()
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
