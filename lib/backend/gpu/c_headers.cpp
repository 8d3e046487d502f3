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

/// The macros of <stdint.h>, <limits.h> and <float.h>, some of which a compiler may have built in.
constexpr std::pair<const char*, const char*> limits[] = {
    {"INT8_MIN", "(-128)"},
    {"INT8_MAX", "127"},
    {"UINT8_MAX", "255"},
    {"INT16_MIN", "(-32768)"},
    {"INT16_MAX", "32767"},
    {"UINT16_MAX", "65535"},
    {"INT32_MIN", "(-INT32_MAX - 1)"},
    {"INT32_MAX", "0x7fffffff"},
    {"UINT32_MAX", "0xffffffffU"},
    {"INT64_MIN", "(-INT64_MAX - 1)"},
    {"INT64_MAX", "0x7fffffffffffffffLL"},
    {"UINT64_MAX", "0xffffffffffffffffULL"},
    {"SIZE_MAX", "0xffffffffffffffffUL"},
    {"INT32_C(n)", "n"},
    {"UINT32_C(n)", "n##U"},
    {"INT64_C(n)", "n##LL"},
    {"UINT64_C(n)", "n##ULL"},
    {"CHAR_BIT", "8"},
    {"UCHAR_MAX", "255"},
    {"SHRT_MIN", "INT16_MIN"},
    {"SHRT_MAX", "INT16_MAX"},
    {"USHRT_MAX", "UINT16_MAX"},
    {"INT_MIN", "INT32_MIN"},
    {"INT_MAX", "INT32_MAX"},
    {"UINT_MAX", "UINT32_MAX"},
    {"LLONG_MIN", "INT64_MIN"},
    {"LLONG_MAX", "INT64_MAX"},
    {"ULLONG_MAX", "UINT64_MAX"},
    {"FLT_MIN", "1.17549435e-38F"},
    {"FLT_MAX", "3.40282347e38F"},
    {"FLT_EPSILON", "1.19209290e-7F"},
    {"DBL_MIN", "2.2250738585072014e-308"},
    {"DBL_MAX", "1.7976931348623157e308"},
    {"DBL_EPSILON", "2.2204460492503131e-16"}};

/// Both compilers have these built in, but only in the global namespace.
constexpr std::string_view math_functions =
    "abs acos asin atan atan2 cbrt ceil copysign cos cosh erf exp exp2 fabs floor fma fmax fmin "
    "fmod hypot isfinite isinf isnan log log10 log2 pow round sin sinh sqrt tan tanh trunc";

std::string types_and_limits() {
    std::string text = integer_types;
    for (const auto& [macro, value] : limits) {
        text += fmt::format("#ifndef {}\n#define {} {}\n#endif\n", split(macro, '(').front(), macro,
                            value);
    }
    return text;
}

std::string math_in_std() {
    std::string text;
    for (const std::string_view name : split(math_functions, ' ')) {
        text += fmt::format("namespace std {{ using ::{}; }}\n", name);
    }
    return text;
}

}  // namespace

void write_c_headers(const std::filesystem::path& folder) {
    const std::string types = "#include <warpfit_integers.h>\n";
    // printf and assert are built in, so their headers are empty.
    const std::pair<const char*, std::string> headers[] = {
        {"stdint", types},       {"stddef", types}, {"limits", types}, {"float", types},
        {"math", math_in_std()}, {"stdio", ""},     {"assert", ""}};
    for (const auto& [stem, text] : headers) {
        write_file(folder / fmt::format("{}.h", stem), text);
        write_file(folder / fmt::format("c{}", stem), text);
    }
    write_file(folder / "warpfit_integers.h", types_and_limits());
}

}  // namespace warpfit
