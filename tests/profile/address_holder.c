/* Given as CUDA_INJECTION64_PATH, it takes the host page at HELD_ADDRESS in the first three
 * processes that start the driver. Each of those leaves a file in the folder HOLDERS. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int InitializeInjection(void) {
    for (int turn = 0; turn < 3; ++turn) {
        char name[4096];
        snprintf(name, sizeof name, "%s/%d", getenv("HOLDERS"), turn);
        if (open(name, O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0) {
            const unsigned long page = strtoul(getenv("HELD_ADDRESS"), NULL, 16) & ~0xFFFUL;
            mmap((void*)page, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
                 -1, 0);
            break;
        }
    }
    return 1;
}
