// Modules with their functions, and libraries with their kernels, which is how the runtime loads.
#include <deque>
#include <mutex>

#include "stand_in.hpp"

namespace stand_in {
namespace {

struct Loaded {
    std::mutex mutex;
    std::deque<Module> modules;
    std::map<std::tuple<Module*, std::string, bool>, Function> functions;
};

Loaded& loaded() {
    static auto* const only = new Loaded;
    return *only;
}

template <class Handle>
CUresult load(Handle* handle, const void* image, bool is_library) {
    const bool is_cubin = *static_cast<const char*>(image) == 0x7f;
    if (is_cubin && has_quirk("unloadable")) {
        return CUDA_ERROR_INVALID_IMAGE;
    }
    const cuModuleLoadData_params arguments{reinterpret_cast<CUmodule*>(handle), image};
    return traced(is_library ? CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadData
                             : CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData,
                  &arguments, nullptr, [&] {
                      const std::scoped_lock lock(loaded().mutex);
                      Module& module =
                          loaded().modules.emplace_back(is_cubin, is_library, current_context());
                      return give(handle, reinterpret_cast<Handle>(&module));
                  });
}

template <class Handle, class Origin>
CUresult find(Handle* handle, Origin origin, const char* name) {
    constexpr bool is_kernel = std::is_same_v<Handle, CUkernel>;
    auto* const module = reinterpret_cast<Module*>(origin);
    const cuModuleGetFunction_params arguments{reinterpret_cast<CUfunction*>(handle),
                                               reinterpret_cast<CUmodule>(origin), name};
    return traced(
        is_kernel ? CUPTI_DRIVER_TRACE_CBID_cuLibraryGetKernel
                  : CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction,
        &arguments, nullptr, [&] {
            const std::scoped_lock lock(loaded().mutex);
            auto& all = loaded().functions;
            Function* found = &all.try_emplace({module, name, false}, name, module).first->second;
            if (is_kernel) {
                found = &all.try_emplace({module, name, true}, name, module, found).first->second;
            }
            return give(handle, reinterpret_cast<Handle>(found));
        });
}

template <class Handle>
Function& function_at(Handle handle) {
    return *reinterpret_cast<Function*>(handle);
}

template <class Handle>
CUresult name_of(const char** name, Handle handle) {
    const bool is_kernel = handle != nullptr && function_at(handle).in_context != nullptr;
    return handle != nullptr && is_kernel == std::is_same_v<Handle, CUkernel>
               ? give(name, function_at(handle).symbol.c_str())
               : CUDA_ERROR_INVALID_HANDLE;
}

/// A library's module is not the library.
CUresult module_of(CUmodule* module, CUfunction function) {
    Module* const origin = function_at(function).module;
    return give(module, origin->is_library ? nullptr : reinterpret_cast<CUmodule>(origin));
}

CUresult parameter_info(void* handle, std::size_t index, std::size_t* offset, std::size_t* bytes) {
    if (index >= (static_cast<Function*>(handle)->module->is_cubin ? 5 : 4)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *offset = parameter_offsets[index];
    return give(bytes, parameter_offsets[index + 1] - *offset);
}

CUresult attribute(int* value, CUfunction_attribute which, CUfunction function) {
    const std::map<CUfunction_attribute, int> known = {
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, 16},
        {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
         function_at(function).max_dynamic_shared}};
    return give(value, known.contains(which) ? known.at(which) : 0);
}

}  // namespace

Entries module_entries() {
    return {entry("cuModuleLoadData",
                  [](CUmodule* module, const void* image) { return load(module, image, false); }),
            entry("cuLibraryLoadData",
                  [](CUlibrary* library, const void* image) { return load(library, image, true); }),
            entry("cuModuleUnload", [](CUmodule) { return CUDA_SUCCESS; }),
            entry("cuModuleGetFunction", find<CUfunction, CUmodule>),
            entry("cuLibraryGetKernel", find<CUkernel, CUlibrary>),
            entry("cuFuncGetName", name_of<CUfunction>),
            entry("cuKernelGetName", name_of<CUkernel>),
            entry("cuKernelGetFunction",
                  [](CUfunction* function, CUkernel kernel) {
                      return give(function,
                                  reinterpret_cast<CUfunction>(function_at(kernel).in_context));
                  }),
            entry("cuKernelGetLibrary",
                  [](CUlibrary* library, CUkernel kernel) {
                      return give(library, reinterpret_cast<CUlibrary>(function_at(kernel).module));
                  }),
            entry("cuFuncGetModule", module_of),
            entry("cuFuncGetParamInfo", parameter_info),
            entry("cuKernelGetParamInfo", parameter_info),
            entry("cuFuncGetAttribute", attribute),
            entry("cuFuncSetAttribute", [](CUfunction function, CUfunction_attribute, int value) {
                Function& given = function_at(function);
                Function& changed = given.in_context != nullptr ? *given.in_context : given;
                return give(&changed.max_dynamic_shared, value);
            })};
}

}  // namespace stand_in
