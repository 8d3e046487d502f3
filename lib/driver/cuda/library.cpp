#include "driver/cuda/library.hpp"

#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace warpfit::cuda {
namespace {

Driver load_driver() {
    const auto library = SharedLibrary::open({"libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"});
    if (!library) {
        throw Failure("NVIDIA's driver (libcuda.so.1) is not installed");
    }
    PFN_cuGetProcAddress_v12000 address_of = nullptr;
    if (library->find("cuGetProcAddress_v2") == nullptr) {
        throw Failure(library->path() + " is older than driver 525 (CUDA 12.0)");
    }
    library->bind(address_of, "cuGetProcAddress_v2");
    const auto bind = [&](auto& entry, int version) {
        void* address = nullptr;
        if (address_of(entry.name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) ==
            CUDA_SUCCESS) {
            entry.pointer = reinterpret_cast<decltype(entry.pointer)>(address);
        }
    };
    const auto require = [&](auto& entry, int version) {
        bind(entry, version);
        if (entry.pointer == nullptr) {
            throw Failure(library->path() + " does not provide " + entry.name +
                          ": it is a stub, or older than CUDA 12");
        }
    };
    Driver loaded{.path = library->path()};
#define WARPFIT_CUDA_REQUIRE(name, version) require(loaded.name, version);
    WARPFIT_CUDA_REQUIRED_FUNCTIONS(WARPFIT_CUDA_REQUIRE)
#define WARPFIT_CUDA_BIND(name, version) bind(loaded.name, version);
    WARPFIT_CUDA_LATER_FUNCTIONS(WARPFIT_CUDA_BIND)
    return loaded;
}

}  // namespace

const Driver& driver() {
    // Never destroyed, because other threads may call the driver while the process exits.
    static const Driver* const loaded = new Driver(load_driver());
    return *loaded;
}

std::string explain(CUresult result) {
    const char* text = nullptr;
    driver().cuGetErrorString.pointer(result, &text);
    return text != nullptr ? text : "error " + std::to_string(result);
}

void check(CUresult result, const char* what) {
    if (result != CUDA_SUCCESS) {
        throw Failure(what + (": " + explain(result)));
    }
}

void throw_missing_function(const char* name) {
    // The functions that came after that release are called only where the driver has them.
    throw Failure("this needs driver 550 (CUDA 12.4) or later; " + driver().path + " lacks " +
                  name);
}

}  // namespace warpfit::cuda
