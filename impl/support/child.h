/* Child processes that cannot outlive their parent, however it ends. */
#ifndef CONDLAB_CHILD_H
#define CONDLAB_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Like fork(). Call it from the main thread. */
pid_t child_fork(void);

/* The status, as from waitpid(). Dies if there is none. */
int child_wait(pid_t child);

/* Zeroed memory that later children share. Dies if there is none. */
void *child_share(size_t size);

/* Runs a program and keeps the first line that it prints. Returns whether it succeeded. */
bool child_ask(const char *const arguments[], char *line, size_t size);

#endif
