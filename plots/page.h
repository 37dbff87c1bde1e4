/* report.html: one page that needs no other file, no script and no network. */
#ifndef CONDLAB_PAGE_H
#define CONDLAB_PAGE_H

#include "chart.h"

/* `drawings` has each chart's SVG under its stem. */
const char *report_page(const struct results *results, const struct charts *charts,
                        GHashTable *drawings);

/* Its parts, in page_answer.c and page_tables.c. */
void add_answer(GString *page, const struct results *results);
void add_side_by_side(GString *page, const struct results *results);
void add_stress(GString *page, const struct results *results);
void add_measurements(GString *page, const struct results *results);
void add_machines(GString *page, const struct results *results);

#endif
