/* Stands in for a profiler: takes CUPTI's one subscription in whichever process loads it. */
#include <dlfcn.h>
#include <stdlib.h>

static void ignore(void) {}

int InitializeInjection(void) {
    void* cupti = dlopen(getenv("HELD_CUPTI"), RTLD_NOW);
    int (*subscribe)(void**, void (*)(void), void*) = 0;
    void* subscriber = 0;
    *(void**)&subscribe = dlsym(cupti, "cuptiSubscribe");
    return subscribe(&subscriber, ignore, 0) == 0;
}
