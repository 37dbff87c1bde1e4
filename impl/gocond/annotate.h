/* Tells ThreadSanitizer, in a user's program, of the orderings in this uninstrumented library.
 * The symbols are weak, so without the sanitizer each call is one untaken branch. When the library
 * itself is instrumented they are left out, so that they cannot hide a missing ordering. */
#ifndef GOCOND_ANNOTATE_H
#define GOCOND_ANNOTATE_H

#include "system.h"

#if defined(__SANITIZE_THREAD__)
#define GOCOND_INSTRUMENTED
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define GOCOND_INSTRUMENTED
#endif
#endif

#ifdef GOCOND_INSTRUMENTED
#define ANNOTATE(function, object) ((void)(object))
#else
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *object);
__attribute__((weak, visibility("default"))) void __tsan_release(void *object);
#define ANNOTATE(function, object) (unlikely(function) ? (function)(object) : (void)0)
#endif

#define annotate_acquire(object) ANNOTATE(__tsan_acquire, object)
#define annotate_release(object) ANNOTATE(__tsan_release, object)

#endif
