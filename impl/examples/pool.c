/* A thread pool with a clean shutdown. Closing `stop` cancels the idle workers' waits, and a worker
 * leaves only when the queue is empty, so every task that was submitted runs. */
#include <errno.h>
#include <gocond.h>
#include <stdio.h>

enum { WORKERS = 4, CAPACITY = 16, TASKS = 1000 };

struct task {
    void (*run)(long *argument);
    long *argument;
};

struct pool {
    gocond_mutex_t mutex;
    gocond_t has_task, has_room;
    gocond_chan_t *stop;
    struct task queue[CAPACITY];
    unsigned long submitted, taken;
    pthread_t workers[WORKERS];
};

/* False once the pool is stopped and empty. */
static bool take(struct pool *pool, struct task *task)
{
    gocond_mutex_lock(&pool->mutex);
    int result = 0;
    while (pool->taken == pool->submitted && result != ECANCELED)
        result = gocond_wait_cancellable(&pool->has_task, pool->stop, NULL);
    bool found = pool->taken != pool->submitted;
    if (found) {
        *task = pool->queue[pool->taken++ % CAPACITY];
        gocond_signal(&pool->has_room);
    }
    gocond_mutex_unlock(&pool->mutex);
    return found;
}

static void *work(void *pool)
{
    for (struct task task; take(pool, &task);)
        task.run(task.argument);
    return NULL;
}

static bool pool_start(struct pool *pool)
{
    *pool = (struct pool){.mutex = GOCOND_MUTEX_INIT, .stop = gocond_chan_new(0, 0)};
    gocond_init(&pool->has_task, gocond_mutex_locker(&pool->mutex));
    gocond_init(&pool->has_room, gocond_mutex_locker(&pool->mutex));
    for (int i = 0; i < WORKERS; i++)
        if (!pool->stop || pthread_create(&pool->workers[i], NULL, work, pool) != 0)
            return false;
    return true;
}

static void pool_submit(struct pool *pool, struct task task)
{
    gocond_mutex_lock(&pool->mutex);
    while (pool->submitted - pool->taken == CAPACITY)
        gocond_wait(&pool->has_room);
    pool->queue[pool->submitted++ % CAPACITY] = task;
    gocond_signal(&pool->has_task);
    gocond_mutex_unlock(&pool->mutex);
}

static void pool_shut_down(struct pool *pool)
{
    gocond_chan_close(pool->stop);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(pool->workers[i], NULL);
    gocond_destroy(&pool->has_task);
    gocond_destroy(&pool->has_room);
    gocond_chan_free(pool->stop);
}

static void square(long *number)
{
    *number *= *number;
}

int main(void)
{
    static struct pool pool;
    static long numbers[TASKS];
    if (!pool_start(&pool))
        return 1;
    for (int i = 0; i < TASKS; i++) {
        numbers[i] = i + 1;
        pool_submit(&pool, (struct task){square, &numbers[i]});
    }
    pool_shut_down(&pool);

    long sum = 0;
    for (int i = 0; i < TASKS; i++)
        sum += numbers[i];
    printf("the squares of 1 to %d add up to %ld\n", TASKS, sum);
    return 0;
}
