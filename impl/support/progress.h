/* One line on standard error that shows how far a run is. Silent unless that is a terminal. */
#ifndef CONDLAB_PROGRESS_H
#define CONDLAB_PROGRESS_H

#include <stdint.h>

/* `fraction` runs from 0 to 1. Redraws at most ten times a second. */
void progress_show(double fraction, int64_t ns_left, const char *activity);

/* Call before printing anything else. */
void progress_clear(void);

#endif
