// The compiled part of fmt, so that the client needs no libfmt at run time. This file is built
// without inlining, which keeps the templates that the other files expect the library to hold.
#include <fmt/format-inl.h>

// fmt's header declares these as instantiated elsewhere, so no use of them instantiates them.
FMT_BEGIN_NAMESPACE
namespace detail {
template char decimal_point_impl<char>(locale_ref);
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
}  // namespace detail
FMT_END_NAMESPACE
