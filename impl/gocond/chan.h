/* The channel's inside, for code that must register on one before it lets go of a lock. */
#ifndef GOCOND_CHAN_H
#define GOCOND_CHAN_H

#include "gocond.h"
#include "waiter.h"

/* When zeroed, an open, unbuffered channel of empty elements. */
struct gocond_chan {
    gocond_mutex_t lock; /* guards all that changes below */
    bool closed;
    struct waiter *senders, *receivers, *watchers; /* queues of struct chan_op */
    size_t element_size, capacity;
    size_t first, count; /* of the elements in `buffer`, a ring */
    char *buffer;
};

/* A blocked send or receive, or a wait that a close cancels. */
struct chan_op {
    struct waiter waiter; /* first, so that a queue's node is the operation */
    union {
        const void *source;
        void *destination;
        struct waiter *to_cancel;
    };
    int result;
};

/* A receive in two halves. The first returns the result, or EINPROGRESS once `op` is among the
 * receivers. Only then is the second called; it touches the channel only after a timeout. */
int gocond_chan_recv_begin(gocond_chan_t *chan, struct chan_op *op);
int gocond_chan_recv_finish(gocond_chan_t *chan, struct chan_op *op, const void *site,
                            int64_t deadline);

/* From watch to unwatch, a close cancels `waiter`. False, with no watch, if it is closed now. */
bool gocond_chan_watch(gocond_chan_t *chan, struct chan_op *watch, struct waiter *waiter);
void gocond_chan_unwatch(gocond_chan_t *chan, struct chan_op *watch);

#endif
