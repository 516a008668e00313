#include "base/platform.h"

#include "base/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#if defined(__linux__) && !defined(ACTPREC_POSIX_ONLY)
#define USE_LINUX
#include <link.h>
#include <sched.h>
#include <sys/syscall.h>
#ifdef __GLIBC__
#define USE_GLIBC
#endif
#endif

size_t platform_core_count(void)
{
#ifdef USE_LINUX
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (size_t)CPU_COUNT(&cores);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

void platform_release_pages(const void *start, size_t size)
{
#ifdef USE_LINUX
    madvise((void *)start, size, MADV_DONTNEED); /* Linux's C libraries ignore the POSIX form */
#else
    posix_madvise((void *)start, size, POSIX_MADV_DONTNEED);
#endif
}

/* Another thread's child could inherit the descriptor before this is done; ours close what they do not need. */
static bool close_on_exec(int descriptor)
{
    return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0;
}

bool platform_pipe(int ends[2])
{
    return pipe(ends) == 0 && close_on_exec(ends[0]) && close_on_exec(ends[1]);
}

bool platform_socket_pair(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && close_on_exec(ends[0]) && close_on_exec(ends[1]);
}

const char *platform_temporary_folder(void)
{
    const char *const folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int platform_temporary_file(void)
{
    char *const path = string_printf("%s/actprec-XXXXXX", platform_temporary_folder());
    const int descriptor = mkstemp(path);
    if (descriptor >= 0) {
        unlink(path);
        close_on_exec(descriptor);
    }
    free(path);
    return descriptor;
}

int platform_memory_file(void)
{
#if defined(USE_LINUX) && defined(MFD_CLOEXEC)
    const int descriptor = memfd_create("actprec", MFD_CLOEXEC);
    if (descriptor >= 0)
        return descriptor;
#endif
    return platform_temporary_file();
}

void *platform_shared_memory(size_t size)
{
    void *const memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void platform_enlarge_pipe(int descriptor, int bytes)
{
#ifdef USE_LINUX
    fcntl(descriptor, F_SETPIPE_SZ, bytes);
#else
    (void)descriptor;
    (void)bytes;
#endif
}

void platform_close_from(int first)
{
    /* glibc has a function for this call only since 2.34, and musl has none. */
#if defined(USE_LINUX) && defined(SYS_close_range)
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    /* Containers may allow a billion descriptors, which would take minutes to try. */
    enum { MOST_TRIED = 1 << 16 };
    const long limit = sysconf(_SC_OPEN_MAX);
    for (int descriptor = first; descriptor < MOST_TRIED && (limit < 0 || descriptor < limit); descriptor++)
        close(descriptor);
}

int platform_signal_limit(void)
{
#ifdef SIGRTMIN
    return SIGRTMIN;
#else
    return NSIG;
#endif
}

char **platform_environment(void)
{
    extern char **environ;
    return environ;
}

void *platform_open_library(const char *path)
{
#ifdef USE_GLIBC
    const bool sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"); /* which forbids deep binding */
    return dlopen(path, RTLD_NOW | (sanitized ? 0 : RTLD_DEEPBIND));
#else
    return dlopen(path, RTLD_NOW);
#endif
}

const char *platform_foreign_owner(void *library, void *symbol)
{
    Dl_info place;
    if (!dladdr(symbol, &place))
        return NULL;
    /* Opening a file that is already loaded gives the handle that it has. */
    void *const owner = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    const bool foreign = owner && owner != library;
    if (owner)
        dlclose(owner);
    return foreign ? place.dli_fname : NULL;
}

bool platform_is_variable(void *symbol)
{
#ifdef USE_GLIBC
    Dl_info place;
    void *entry = NULL;
    return dladdr1(symbol, &place, &entry, RTLD_DL_SYMENT) && entry &&
           ELF64_ST_TYPE(((const ElfW(Sym) *)entry)->st_info) == STT_OBJECT;
#else
    (void)symbol;
    return false;
#endif
}
