/* Loads a condvar from a shared object, and checks that it is safe to call. */
#ifndef CONDLAB_PLUGIN_H
#define CONDLAB_PLUGIN_H

#include "condlab.h"

/* Exits with one line and status 2 if the file is no usable plugin. */
const struct condlab_impl *plugin_load(const char *path);

#endif
