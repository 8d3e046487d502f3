#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/compiler.hpp"
#include "backend/translation_unit.hpp"
#include "backend_gpu/compiled_variant.hpp"
#include "base/error.hpp"
#include "binary/binary.hpp"

namespace warpfit {

/// Text to append to a source. The mangled name of an instance spells out a kernel's parameter
/// types, even if the kernel is `extern "C"`. A variable costs less to compile, but needs C++14.
constexpr const char* signature_probe = R"(
#line 1 "the spec's entry"
#if __cplusplus >= 201402L
template <class WarpfitEntry> __device__ char warpfit_signature = 0;
#else
template <class WarpfitEntry> __global__ void warpfit_signature() {}
#endif
)";

/// Compiles with NVRTC or hiprtc, which mirror each other. `Api` has their functions under one
/// name. `link` makes loadable code of what they give, if that is relocatable.
template <class Api>
Compiled compile_with_rtc(const Api& api, const CompileRequest& request, std::string text,
                          const std::vector<std::string>& options,
                          const std::function<std::string(const std::string&)>& link = {}) {
    if (!request.linked_files.empty()) {
        return {.log = "a run-time compiler takes one source, and the spec links several"};
    }
    const auto check = [&](auto result) {
        if (result != Api::success) {
            throw Failure(api.error_string(result));
        }
    };
    const std::string entry = substitute_defines(request.entry, request.defines);
    std::vector<std::string> names;
    if (!entry.empty()) {
        names = {entry};
    }
    const bool has_decltype = std::ranges::none_of(
        options, [](const std::string& option) { return option.ends_with("-std=c++03"); });
    const bool probes = !entry.empty() && Api::lowers_any_expression && has_decltype;
    if (probes) {
        text += signature_probe;
        names.push_back(fmt::format("&warpfit_signature<decltype(&{})>", entry));
    }
    for (const std::string& global : request.globals) {
        names.push_back("&" + global);
    }
    for (const std::string& other : request.more_entries) {
        // hiprtc refuses a name that is added twice.
        if (std::string name = substitute_defines(other, request.defines);
            std::ranges::count(names, name) == 0) {
            names.push_back(std::move(name));
        }
    }

    typename Api::Program program = nullptr;
    check(api.create(&program, text.c_str(), request.file.c_str(), 0, nullptr, nullptr));
    const auto destroy = [&](typename Api::Program* made) { static_cast<void>(api.destroy(made)); };
    const std::unique_ptr<typename Api::Program, decltype(destroy)> owner(&program, destroy);
    for (const std::string& name : names) {
        check(api.add_name(program, name.c_str()));
    }
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options) {
        words.push_back(option.c_str());
    }
    const auto result = api.compile(program, static_cast<int>(words.size()), words.data());

    const auto fetch = [&](auto get_size, auto get) {
        std::size_t size = 0;
        check(get_size(program, &size));
        std::string bytes(size, '\0');
        if (size > 0) {
            check(get(program, bytes.data()));
        }
        return bytes;
    };
    Compiled compiled{.log = fetch(api.log_size, api.log)};
    std::erase(compiled.log, '\0');
    if (result != Api::success) {
        compiled.log = compiled.log.empty() ? api.error_string(result) : compiled.log;
        return compiled;
    }
    const auto lowered = [&](const std::string& name) {
        const char* symbol = nullptr;
        check(api.lowered_name(program, name.c_str(), &symbol));
        return std::string(symbol);
    };
    Variant& variant = compiled.variant.emplace(Variant{.binary = fetch(api.code_size, api.code)});
    if (link) {
        variant.binary = link(variant.binary);
    }
    if (!entry.empty()) {
        variant.symbol = lowered(entry);
        for (const std::string& global : request.globals) {
            variant.globals[global] = lowered("&" + global);
        }
        for (const std::string& other : request.more_entries) {
            variant.globals[other] = lowered(substitute_defines(other, request.defines));
        }
        if (probes) {
            constexpr std::string_view opening = "(*)(";
            const std::string probe = demangle(lowered(names[1]));
            if (const auto start = probe.find(opening); start != std::string::npos) {
                compiled.parameter_types = parameter_list(probe.substr(start + opening.size()));
            }
        }
        describe_variant(compiled);
    }
    return compiled;
}

}  // namespace warpfit
