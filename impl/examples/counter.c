/* Three workers wait until a counter passes 100. The counter's owner broadcasts every change, and
 * each worker checks its own condition. */
#include <gocond.h>
#include <stdio.h>

enum { WORKERS = 3, THRESHOLD = 100 };

static gocond_mutex_t mutex = GOCOND_MUTEX_INIT;
static gocond_t changed;
static int counter;

static void *worker(void *id)
{
    gocond_mutex_lock(&mutex);
    while (counter <= THRESHOLD)
        gocond_wait(&changed);
    printf("worker %d starts at %d\n", *(int *)id, counter);
    gocond_mutex_unlock(&mutex);
    return NULL;
}

int main(void)
{
    pthread_t threads[WORKERS];
    int ids[WORKERS] = {1, 2, 3};
    gocond_init(&changed, gocond_mutex_locker(&mutex));
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&threads[i], NULL, worker, &ids[i]) != 0)
            return 1;

    for (int step = 0; step <= THRESHOLD; step++) {
        gocond_mutex_lock(&mutex);
        counter++;
        gocond_broadcast(&changed);
        gocond_mutex_unlock(&mutex);
    }

    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    gocond_destroy(&changed);
    return 0;
}
