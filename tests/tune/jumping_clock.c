// Preloaded into a worker, it makes the clock with which PoCL times kernels jump an hour at each
// reading, for as long as the file named by CLOCK_JUMPS_WHILE exists.
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec* now) {
    static atomic_long hours;
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    const char* file = getenv("CLOCK_JUMPS_WHILE");
    if (result == 0 && clock == CLOCK_MONOTONIC_RAW && file != NULL) {
        now->tv_sec += 3600 * (hours += access(file, F_OK) == 0);
    }
    return result;
}
