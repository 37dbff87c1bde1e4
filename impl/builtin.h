/* The implementations that are linked into the programs. registry.c lists them by name. */
#ifndef CONDLAB_BUILTIN_H
#define CONDLAB_BUILTIN_H

#include "condlab.h"

extern const struct condlab_impl impl_pthread;

#endif
