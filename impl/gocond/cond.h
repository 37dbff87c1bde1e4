/* What a gocond_t holds. */
#ifndef GOCOND_COND_H
#define GOCOND_COND_H

#include "gocond.h"
#include "notify_list.h"

struct __attribute__((may_alias)) cond {
    struct notify_list list;
    gocond_locker_t locker;
    const struct cond *self; /* the copy checker */
};

_Static_assert(sizeof(struct cond) == sizeof(gocond_t), "the public type is its storage");

#endif
