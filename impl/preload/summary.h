/* The launcher's side of the table of wait sites. */
#ifndef CONDLAB_PRELOAD_SUMMARY_H
#define CONDLAB_PRELOAD_SUMMARY_H

#include "sites.h"

/* Makes an empty table, and names it in the environment. */
struct site_table *summary_open(void);

/* Prints the busiest sites on standard error. */
void summary_print(const struct site_table *table, double seconds);

#endif
