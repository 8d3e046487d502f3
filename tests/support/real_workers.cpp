#include "support/real_workers.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/files.hpp"

namespace warpfit::testing {

void WithRealWorkers::SetUp() {
    setenv("XDG_CACHE_HOME", (folder.path() / "cache").c_str(), 1);
    setenv("WARPFIT_LOCK_DIR", (folder.path() / "locks").c_str(), 1);
    // PoCL takes a third of a second to compile a kernel, so all tests share its cache.
    setenv("POCL_CACHE_DIR", std::filesystem::absolute(".cache/pocl").c_str(), 1);
    before_each_worker("");
    folder.write("started", "");
    command.program = folder.write("worker", R"sh(#!/bin/sh
here=$(dirname "$0")
[ "$3" = --background ] || echo $$ >"$here/latest"
echo >>"$here/started"
. "$here/before"
exec ')sh" WARPFIT_PROGRAM R"sh(' "$@"
)sh");
    permissions(command.program, std::filesystem::perms::owner_all);

    static const DeviceList found = Worker({WARPFIT_PROGRAM}).devices(Backend::opencl);
    const auto cpu = std::ranges::find(found.devices, false, &DeviceInfo::is_gpu);
    if (cpu == found.devices.end()) {
        GTEST_SKIP() << "this machine has no OpenCL CPU device. " << found.problem;
    }
    device = *cpu;
}

void WithRealWorkers::before_each_worker(const std::string& commands) const {
    write_file(folder.path() / "before", commands + "\n");
}

pid_t WithRealWorkers::latest_worker() const {
    return std::stoi(read_file(folder.path() / "latest", 100));
}

int WithRealWorkers::workers_started() const {
    return static_cast<int>(file_size(folder.path() / "started"));
}

Spec WithRealWorkers::kernel(const std::string& body, const std::string& defines) {
    const std::string source =
        "__kernel void k(__global float* y, __global const float* x, int n) {\n"
        "const int i = get_global_id(0), bx = get_local_size(0);\n" +
        body + "\n}\n";
    const std::string text = R"json({
        "name": "k", "sources": {"opencl": "k.cl"}, "entry": "k", "sizes": {"n": 1024},
        "parameters": {"bx": [64, 128, 256]}, "default": {"bx": 64, "V": 0},
        "block": "bx", "grid": "ceil_div(n, bx)",
        "arguments": [
            {"name": "y", "type": "float32", "count": "n", "access": "write"},
            {"name": "x", "type": "float32", "count": "n", "access": "read", "fill": "random"},
            {"name": "n", "type": "int32", "value": "n"}],
        "defines": {"V": )json" +
                             defines + "}}";
    return parse_spec({"the test's spec", text, {{"k.cl", source}}});
}

}  // namespace warpfit::testing
