#pragma once

#include <fmt/format.h>

#include <memory>
#include <string>
#include <vector>

#include "backend/compiler.hpp"
#include "backend/translation_unit.hpp"
#include "base/error.hpp"

namespace warpfit {

/// Text to append to a source, and an expression in it whose mangled name spells out the entry's
/// parameter types, even if the entry is `extern "C"`.
struct SignatureProbe {
    std::string text;
    std::string expression;
};
SignatureProbe signature_probe(const std::string& entry);

/// Completes a variant that has its binary and symbol: its resources, hash and parameters.
/// `probe_symbol` may be empty.
void describe_variant(Compiled& compiled, const std::string& probe_symbol);

/// Compiles with NVRTC or hiprtc, which mirror each other. `Api` has their functions under one
/// name.
template <class Api>
Compiled compile_with_rtc(const Api& api, const CompileRequest& request, std::string text,
                          const std::vector<std::string>& options) {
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
    if (!entry.empty() && Api::lowers_any_expression) {
        const SignatureProbe probe = signature_probe(entry);
        text += probe.text;
        names.push_back(probe.expression);
    }
    for (const std::string& global : request.globals) {
        names.push_back("&" + global);
    }
    for (const std::string& other : request.more_entries) {
        names.push_back(substitute_defines(other, request.defines));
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
    if (!entry.empty()) {
        variant.symbol = lowered(entry);
        for (const std::string& global : request.globals) {
            variant.globals[global] = lowered("&" + global);
        }
        for (const std::string& other : request.more_entries) {
            variant.globals[other] = lowered(substitute_defines(other, request.defines));
        }
        describe_variant(compiled, Api::lowers_any_expression ? lowered(names[1]) : "");
    }
    return compiled;
}

}  // namespace warpfit
