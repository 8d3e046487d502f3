#include "backend_gpu/c_headers.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

/// Where hiprtc has one of these types built in, it is the same type.
constexpr const char* integer_types = R"(#pragma once
typedef signed char int8_t; typedef unsigned char uint8_t;
typedef short int16_t; typedef unsigned short uint16_t;
typedef int int32_t; typedef unsigned uint32_t;
typedef long long int64_t; typedef unsigned long long uint64_t;
typedef long long intptr_t; typedef unsigned long long uintptr_t;
#ifdef __HIPCC_RTC__
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
using ::size_t; using ::ptrdiff_t;
}
)";

}  // namespace

void write_c_headers(const std::filesystem::path& folder) {
    // The math functions, printf and assert are built in, so their headers are empty.
    for (const char* name : {"stdint.h", "stddef.h", "math.h", "stdio.h", "assert.h"}) {
        const std::string_view stem = split(name, '.').front();
        const bool has_types = stem == "stdint" || stem == "stddef";
        const char* text = has_types ? "#include <warpfit_integers.h>\n" : "";
        write_file(folder / name, text);
        write_file(folder / fmt::format("c{}", stem), text);
    }
    write_file(folder / "warpfit_integers.h", integer_types);
}

}  // namespace warpfit
