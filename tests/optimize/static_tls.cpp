// A library that needs more static thread-local storage than glibc keeps spare, as jemalloc does.
[[gnu::visibility("default")]] char* thread_cache() {
    [[gnu::tls_model("initial-exec")]] static thread_local char cache[4096];
    return cache;
}
