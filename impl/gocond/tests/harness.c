#include "harness.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 60 };

static void require(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        _exit(1);
    }
}

int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

struct timespec time_at(int64_t ns)
{
    return (struct timespec){ns / (1000 * MS), ns % (1000 * MS)};
}

void poll_pause(int64_t since, const char *condition, const char *file, int line)
{
    int64_t waited = clock_now() - since;
    if (waited > HANG_SECONDS * 1000 * MS) {
        fprintf(stderr, "%s:%d: hang: never came true: %s\n", file, line, condition);
        _exit(1);
    }
    if (waited > MS / 50)
        usleep(20);
}

static void *thread_main(void *argument)
{
    struct thread *thread = argument;
    SET(thread->id, (int)syscall(SYS_gettid));
    thread->run(thread->argument);
    SET(thread->finished, true);
    return NULL;
}

void thread_start(struct thread *thread, void (*run)(void *), void *argument)
{
    *thread = (struct thread){.run = run, .argument = argument};
    errno = pthread_create(&thread->handle, NULL, thread_main, thread);
    require(errno == 0, "pthread_create");
}

void thread_join(struct thread *thread)
{
    AWAIT(GET(thread->finished));
    pthread_join(thread->handle, NULL);
}

bool thread_is_settled(struct thread *thread)
{
    char path[64], text[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/syscall", GET(thread->id));
    int fd = open(path, O_RDONLY);
    bool in_futex = fd >= 0 && read(fd, text, sizeof text - 1) > 0 && atoi(text) == SYS_futex;
    if (fd >= 0)
        close(fd);
    return in_futex || GET(thread->finished);
}

int run_in_child(void (*action)(void), char *text, size_t size)
{
    int ends[2], status;
    require(pipe(ends) == 0, "pipe");
    fflush(NULL);
    pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        /* cmocka catches these, and would go on with the next test in the child. */
        signal(SIGSEGV, SIG_DFL);
        signal(SIGSYS, SIG_DFL);
        alarm(HANG_SECONDS);
        dup2(ends[1], STDERR_FILENO);
        action();
        _exit(0);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    text[fread(text, 1, size - 1, output)] = '\0';
    fclose(output);
    waitpid(child, &status, 0);
    return status;
}

void assert_aborts(void (*action)(void), const char *words)
{
    char text[4096];
    int status = run_in_child(action, text, sizeof text);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGABRT);
    assert_non_null(strstr(text, words));
    assert_ptr_equal(strchr(text, '\n'), text + strlen(text) - 1);
}

void *page_map(void)
{
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(page != MAP_FAILED, "mmap");
    return page;
}

void page_revoke(void *page)
{
    memset(page, 0xdd, 4096); /* so that TSan sees a write, as it would in free() */
    require(mprotect(page, 4096, PROT_NONE) == 0, "mprotect");
}
