#include "plugin.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/cli.h"

/* Instrumented code imports its runtime's entry point. The file is searched for that name before
 * it is loaded, because a runtime that comes in through dlopen() aborts the process. */
static const struct sanitizer {
    const char *name, *symbol, *flag;
} sanitizers[] = {
    {"ThreadSanitizer", "__tsan_init", "--tsan"},
    {"AddressSanitizer", "__asan_init", "--asan"},
};

static void check_sanitizers(const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &status) != 0)
        die_errno("cannot open plugin %s", path);
    size_t size = (size_t)status.st_size;
    char *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (image == MAP_FAILED || size < 4 || memcmp(image, "\177ELF", 4) != 0)
        die("%s is not a shared object; build one with: cc -shared -fPIC mine.c -o mine.so", path);

    for (const struct sanitizer *s = sanitizers; s < sanitizers + COUNT_OF(sanitizers); s++) {
        bool in_plugin = memmem(image, size, s->symbol, strlen(s->symbol) + 1) != NULL;
        bool in_program = dlsym(RTLD_DEFAULT, s->symbol) != NULL;
        if (in_plugin != in_program)
            die("sanitizer mismatch: %s was built %s %s and this program %s it; "
                "`scripts/stress %s random --impl SOURCE` builds both with it",
                path, in_plugin ? "with" : "without", s->name, in_program ? "with" : "without",
                s->flag);
    }
    munmap(image, size);
}

static void check_table(const char *path, const struct condlab_impl *impl)
{
    if (impl->interface_version != CONDLAB_INTERFACE_VERSION)
        die("%s has interface version %d and this program has %d; rebuild it with this condlab.h",
            path, impl->interface_version, CONDLAB_INTERFACE_VERSION);

#define REQUIRED(field)                                                                            \
    {                                                                                              \
#field, impl->field != 0                                                                   \
    }
#define FOR_TOKENS(field)                                                                          \
    {                                                                                              \
#field, impl->field != 0 || !impl->wait_cancellable                                        \
    }
    const struct {
        const char *name;
        bool present;
    } fields[] = {
        REQUIRED(name),         REQUIRED(mutex_size),      REQUIRED(mutex_init),
        REQUIRED(lock),         REQUIRED(unlock),          REQUIRED(mutex_destroy),
        REQUIRED(cond_size),    REQUIRED(cond_init),       REQUIRED(cond_destroy),
        REQUIRED(wait),         REQUIRED(signal),          REQUIRED(broadcast),
        FOR_TOKENS(token_size), FOR_TOKENS(token_destroy), FOR_TOKENS(token_init),
        FOR_TOKENS(cancel),
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!fields[i].present)
            die("%s: condlab_plugin.%s is not set", path, fields[i].name);

    if (impl->mutex_size > CONDLAB_MAX_OBJECT_SIZE || impl->cond_size > CONDLAB_MAX_OBJECT_SIZE ||
        impl->token_size > CONDLAB_MAX_OBJECT_SIZE)
        die("%s: a mutex, condvar or token has at most %d bytes", path, CONDLAB_MAX_OBJECT_SIZE);
}

const struct condlab_impl *plugin_load(const char *path)
{
    check_sanitizers(path);

    /* Given a bare file name, dlopen() would search the library path instead. */
    char absolute[PATH_MAX];
    if (!realpath(path, absolute))
        die_errno("cannot open plugin %s", path);
    void *library = dlopen(absolute, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        die("cannot load plugin: %s", dlerror());
    const struct condlab_impl *impl = dlsym(library, "condlab_plugin");
    if (!impl)
        die("%s does not define the symbol condlab_plugin; see condlab.h", path);
    check_table(path, impl);
    return impl;
}
