/* A POSIX wait on the notify list. */
#ifndef CONDLAB_PRELOAD_WAIT_H
#define CONDLAB_PRELOAD_WAIT_H

#include <pthread.h>

#include "gocond/notify_list.h"

/* Returns what pthread_cond_clockwait() would. `time` is NULL for no deadline. */
int posix_wait(struct notify_list *list, pthread_mutex_t *mutex, clockid_t clock,
               const struct timespec *time);

#endif
