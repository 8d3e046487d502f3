#include "run/loaded_code.hpp"

#include "base/error.hpp"
#include "base/hash.hpp"
#include "core/device.hpp"
#include "ptx/parser.hpp"
#include "substitute/kernel_code.hpp"

namespace warpfit::inject {

std::string LoadedModule::code_hash_of(const Substitute& substitute) const {
    try {
        const auto text = ptx_with_kernel(image_.bytes(), substitute.symbol,
                                          parse_device_key(substitute.device_key).architecture);
        return text ? kernel_code_hash(image_.bytes(),
                                       ptx::analyse_kernel(ptx::parse_module(*text, "its PTX"),
                                                           substitute.symbol))
                    : "";
    } catch (const InputError&) {
        return "";  // The kernel that was tuned could be read and analysed, so this is another.
    }
}

bool LoadedModule::has_original_of(const Substitute& substitute) {
    const std::scoped_lock lock(mutex_);
    if (module_hash_.empty()) {
        module_hash_ = content_hash(image_.bytes());
    }
    if (!answers_.contains(&substitute)) {
        const bool is_same = module_hash_ == substitute.module_hash ||
                             code_hash_of(substitute) == substitute.code_hash;
        answers_[&substitute] = is_same;
    }
    return answers_.at(&substitute);
}

void LoadedCode::add(void* handle, CodeImage image, bool is_library) {
    auto module = std::make_shared<LoadedModule>(std::move(image), is_library);
    const std::scoped_lock lock(mutex_);
    modules_[handle] = std::move(module);
}

void LoadedCode::remove(void* handle) {
    const std::scoped_lock lock(mutex_);
    modules_.erase(handle);
}

std::shared_ptr<LoadedModule> LoadedCode::find(void* handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = modules_.find(handle);
    return found == modules_.end() ? nullptr : found->second;
}

/// The driver has no call that leads from a function to its library.
std::shared_ptr<LoadedModule> LoadedCode::library_with(CUfunction function,
                                                       const std::string& symbol) {
    std::unique_lock lock(mutex_);
    const auto modules = modules_;
    lock.unlock();
    for (const auto& [handle, module] : modules) {
        CUkernel kernel = nullptr;
        CUfunction found = nullptr;
        if (module->is_library() &&
            try_call(driver().cuLibraryGetKernel, &kernel, static_cast<CUlibrary>(handle),
                     symbol.c_str()) == CUDA_SUCCESS &&
            try_call(driver().cuKernelGetFunction, &found, kernel) == CUDA_SUCCESS &&
            found == function) {
            return module;
        }
    }
    return nullptr;
}

std::shared_ptr<LoadedModule> LoadedCode::origin_of(CUfunction handle, const std::string& symbol) {
    if (auto* const kernel = as_kernel(handle);
        kernel != nullptr && driver().cuKernelGetLibrary.pointer != nullptr) {
        CUlibrary library = nullptr;
        call(driver().cuKernelGetLibrary, &library, kernel);
        return find(library);
    }
    const auto module = find(module_of(handle));
    return module ? module : library_with(function_of(handle), symbol);
}

CUfunction LoadedCode::variant(const Substitute& substitute, std::uint64_t context,
                               const KernelSettings& settings) {
    const std::tuple key(&substitute, context, settings);
    if (const std::scoped_lock lock(mutex_); variants_.contains(key)) {
        return variants_.at(key);
    }
    auto* const function = load_variant(substitute.cubin, substitute.symbol, settings);
    const std::scoped_lock lock(mutex_);
    return variants_.try_emplace(key, function).first->second;
}

}  // namespace warpfit::inject
