#include "replay/variant_function.hpp"

namespace warpfit::inject {

KernelSettings settings_of(CUfunction original) {
    KernelSettings settings{};
    for (std::size_t index = 0; index < settings.size(); ++index) {
        settings[index] = attribute_of(original, shared_attributes[index]);
    }
    return settings;
}

CUfunction load_variant(const std::string& cubin, const std::string& symbol,
                        const KernelSettings& settings) {
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    call(driver().cuModuleLoadData, &module, cubin.data());
    call(driver().cuModuleGetFunction, &function, module, symbol.c_str());
    for (std::size_t index = 0; index < settings.size(); ++index) {
        if (settings[index] != attribute_of(function, shared_attributes[index])) {
            call(driver().cuFuncSetAttribute, function, shared_attributes[index], settings[index]);
        }
    }
    return function;
}

int blocks_per_sm(CUfunction function, int threads, std::size_t shared_bytes) {
    int blocks = 0;
    if (threads <= attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)) {
        call(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function, threads,
             shared_bytes);
    }
    return blocks;
}

}  // namespace warpfit::inject
