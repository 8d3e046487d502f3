#pragma once

#include <string>
#include <string_view>

namespace warpfit::inject {

/// The fatbin, or the text of PTX, from which the program has loaded a module or library. It is
/// empty for a cubin, which holds no PTX.
class CodeImage {
public:
    /// The driver must have accepted the code, since its headers are not checked.
    static CodeImage in_memory(const void* code);
    static CodeImage in_file(const char* path);

    std::string_view bytes() const { return lasting_.empty() ? copy_ : lasting_; }

private:
    std::string_view lasting_;
    std::string copy_;
};

}  // namespace warpfit::inject
