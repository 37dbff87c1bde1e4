#include "child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"

pid_t child_fork(void)
{
    /* If it came to us ignored, no child would leave a status. */
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    /* The parent may have died before the request was in place. */
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, (long)SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_CANNOT);
    return child;
}

int child_wait(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            die_errno("cannot wait for a child process");
    return status;
}

void *child_share(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        die_errno("cannot make shared memory");
    return memory;
}

bool child_ask(const char *const arguments[], char *line, size_t size)
{
    int ends[2];
    line[0] = '\0';
    if (pipe(ends) != 0)
        return false;
    pid_t child = child_fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execv(arguments[0], (char *const *)arguments);
        _exit(EXIT_CANNOT);
    }
    close(ends[1]);
    /* The programs in question print their one short line with one write. */
    ssize_t length = read(ends[0], line, size - 1);
    close(ends[0]);
    line[length > 0 ? length : 0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return child > 0 && child_wait(child) == 0;
}
