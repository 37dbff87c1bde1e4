/* One broadcast by closing a channel. It needs no lock and no loop, and reaches latecomers too,
 * but it works only once. */
#include <errno.h>
#include <gocond.h>
#include <stdio.h>

enum { RUNNERS = 3 };

static void *runner(void *start)
{
    if (gocond_chan_recv(start, NULL) == EPIPE)
        puts("running");
    return NULL;
}

int main(void)
{
    gocond_chan_t *start = gocond_chan_new(0, 0);
    pthread_t runners[RUNNERS];
    for (int i = 0; i < RUNNERS; i++)
        if (!start || pthread_create(&runners[i], NULL, runner, start) != 0)
            return 1;

    puts("go");
    gocond_chan_close(start);

    for (int i = 0; i < RUNNERS; i++)
        pthread_join(runners[i], NULL);
    gocond_chan_free(start);
    return 0;
}
