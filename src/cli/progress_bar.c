#include "cli/progress_bar.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, TICK_NANOSECONDS = 200000000 };

static struct {
    struct progress progress;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop;
    bool running;
} bar = {.lock = PTHREAD_MUTEX_INITIALIZER, .stop = PTHREAD_COND_INITIALIZER};

static void draw(double share, double elapsed)
{
    const char *const remark = bar.progress.remark;
    const int filled = (int)(share * (double)BAR_WIDTH);
    const long left = (long)ceil(elapsed * (1 - share) / share);
    fprintf(stderr, "\r[%.*s%*s] %3.0f%%  %ld:%02ld left%s%s\033[K", filled, "##############################",
            BAR_WIDTH - filled, "", floor(100 * share), left / 60, left % 60, remark ? "; " : "", remark ? remark : "");
}

static void *animate(void *unused)
{
    const double start = seconds_now();
    bool drawn = false;
    pthread_mutex_lock(&bar.lock);
    while (bar.running) {
        struct timespec wake;
        clock_gettime(CLOCK_REALTIME, &wake);
        wake.tv_nsec += TICK_NANOSECONDS;
        wake.tv_sec += wake.tv_nsec / 1000000000;
        wake.tv_nsec %= 1000000000;
        pthread_cond_timedwait(&bar.stop, &bar.lock, &wake);
        const double done = (double)bar.progress.done, total = (double)bar.progress.total;
        if (bar.running && seconds_now() - start > 1 && done > 0 && total > 0) {
            draw(fmin(done / total, 1), seconds_now() - start);
            drawn = true;
        }
    }
    pthread_mutex_unlock(&bar.lock);
    if (drawn)
        fputs("\r\033[K", stderr);
    return unused;
}

struct progress *progress_bar_start(void)
{
    bar.running = isatty(STDERR_FILENO);
    if (bar.running && pthread_create(&bar.thread, NULL, animate, NULL) == 0)
        return &bar.progress;
    bar.running = false;
    return NULL;
}

void progress_bar_stop(void)
{
    pthread_mutex_lock(&bar.lock);
    const bool was_running = bar.running;
    bar.running = false;
    pthread_cond_signal(&bar.stop);
    pthread_mutex_unlock(&bar.lock);
    if (was_running)
        pthread_join(bar.thread, NULL);
}
