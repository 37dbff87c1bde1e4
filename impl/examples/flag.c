/* Three consumers wait for a flag, then count. The Locker here is a plain pthread mutex. */
#include <gocond.h>
#include <stdio.h>

enum { CONSUMERS = 3 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static gocond_t raised;
static bool flag;
static int count;

static void *consumer(void *unused)
{
    pthread_mutex_lock(&mutex);
    while (!flag)
        gocond_wait(&raised);
    printf("count is %d\n", ++count);
    pthread_mutex_unlock(&mutex);
    return unused;
}

int main(void)
{
    gocond_init(&raised, gocond_pthread_locker(&mutex));
    pthread_t consumers[CONSUMERS];
    for (int i = 0; i < CONSUMERS; i++)
        if (pthread_create(&consumers[i], NULL, consumer, NULL) != 0)
            return 1;

    pthread_mutex_lock(&mutex);
    puts("flag is raised");
    flag = true;
    pthread_mutex_unlock(&mutex);
    gocond_broadcast(&raised); /* needs no lock */

    for (int i = 0; i < CONSUMERS; i++)
        pthread_join(consumers[i], NULL);
    gocond_destroy(&raised);
    return 0;
}
