/* Adds each wait to the table of sites, if the launcher has provided one. */
#ifndef CONDLAB_PRELOAD_RECORD_H
#define CONDLAB_PRELOAD_RECORD_H

/* Where this thread's current wait returns to. */
extern _Thread_local const void *wait_site;

#endif
