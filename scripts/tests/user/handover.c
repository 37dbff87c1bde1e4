/* A user's program, in C and C++ alike. It hands data between threads in each way that libgocond
 * orders. With an argument, it also has one real race. */
#include <gocond.h>
#include <stdio.h>

static gocond_mutex_t mutex = GOCOND_MUTEX_INIT;
static gocond_t cond;
static gocond_chan_t *chan;
static int waiting, by_wakeup, by_chan, racy;

enum { ROUNDS = 200 };

static void *receive(void *race)
{
    if (race)
        racy++;
    int seen = 0, *pointer;
    for (int round = 0; round < ROUNDS; round++) {
        gocond_mutex_lock(&mutex);
        waiting = 1;
        if (round % 2)
            gocond_wait(&cond);
        else
            gocond_wait_until(&cond, NULL);
        seen += by_wakeup;
        gocond_mutex_unlock(&mutex);
        gocond_chan_recv(chan, &pointer);
        seen += *pointer;
    }
    printf("seen %d\n", seen);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t receiver;
    gocond_init(&cond, gocond_mutex_locker(&mutex));
    chan = gocond_chan_new(sizeof(int *), 0);
    pthread_create(&receiver, NULL, receive, argc > 1 ? argv[1] : NULL);
    racy++;
    for (int round = 0; round < ROUNDS; round++) {
        for (int ready = 0; !ready;) {
            gocond_mutex_lock(&mutex);
            ready = waiting;
            waiting = 0;
            gocond_mutex_unlock(&mutex);
        }
        by_wakeup = 1;
        gocond_signal(&cond);
        by_chan = 2;
        int *pointer = &by_chan;
        gocond_chan_send(chan, &pointer);
    }
    pthread_join(receiver, NULL);
    gocond_chan_free(chan);
    gocond_destroy(&cond);
    return racy == 0;
}
