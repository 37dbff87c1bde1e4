/* The Lockers that come with the library. */
#include <errno.h>

#include "mutex.h"

static void own_lock(void *mutex)
{
    gocond_mutex_lock(mutex);
}

static void own_unlock(void *mutex)
{
    gocond_mutex_unlock(mutex);
}

static bool own_trylock(void *mutex)
{
    return gocond_mutex_trylock(mutex);
}

const gocond_locker_ops_t gocond_mutex_ops = {own_lock, own_unlock, own_trylock};

gocond_locker_t gocond_mutex_locker(gocond_mutex_t *mutex)
{
    return (gocond_locker_t){&gocond_mutex_ops, mutex};
}

static void require(int error)
{
    if (error)
        gocond_misuse(error == EPERM ? "wait without holding the pthread lock"
                                     : "a wait could not lock or unlock its pthread lock");
}

static bool acquired(int error)
{
    if (error != EBUSY)
        require(error);
    return !error;
}

/* Defines the function `name`, which makes a Locker of a pthread `type`. */
#define PTHREAD_LOCKER(name, type, lock, unlock, trylock)                                          \
    static void name##_lock(void *object)                                                          \
    {                                                                                              \
        require(lock(object));                                                                     \
    }                                                                                              \
    static void name##_unlock(void *object)                                                        \
    {                                                                                              \
        require(unlock(object));                                                                   \
    }                                                                                              \
    static bool name##_trylock(void *object)                                                       \
    {                                                                                              \
        return acquired(trylock(object));                                                          \
    }                                                                                              \
    gocond_locker_t name(pthread_##type##_t *(type))                                               \
    {                                                                                              \
        static const gocond_locker_ops_t ops = {name##_lock, name##_unlock, name##_trylock};       \
        return (gocond_locker_t){&ops, (type)};                                                    \
    }

PTHREAD_LOCKER(gocond_pthread_locker, mutex, pthread_mutex_lock, pthread_mutex_unlock,
               pthread_mutex_trylock)
PTHREAD_LOCKER(gocond_rwlock_read_locker, rwlock, pthread_rwlock_rdlock, pthread_rwlock_unlock,
               pthread_rwlock_tryrdlock)
PTHREAD_LOCKER(gocond_rwlock_write_locker, rwlock, pthread_rwlock_wrlock, pthread_rwlock_unlock,
               pthread_rwlock_trywrlock)
