#include "progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "clock.h"

static int64_t drawn_at; /* 0 while no line is on the screen */

void progress_show(double fraction, int64_t ns_left, const char *activity)
{
    int64_t now = now_ns();
    struct winsize terminal;
    if (now - drawn_at < 100 * MILLISECOND || ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
        return;
    drawn_at = now;

    char line[256];
    int seconds = ns_left > 0 ? (int)((ns_left + SECOND - 1) / SECOND) : 0;
    snprintf(line, sizeof line, "%3.0f%%  %d:%02d left  %s", 100 * fraction, seconds / 60,
             seconds % 60, activity);
    fprintf(stderr, "\r\033[K%.*s", terminal.ws_col ? terminal.ws_col - 1 : 79, line);
}

void progress_clear(void)
{
    if (drawn_at)
        fputs("\r\033[K", stderr);
    drawn_at = 0;
}
