#pragma once

#include <string>
#include <string_view>

#include "core/launch.hpp"

namespace warpfit::binary {

/// What one line of a build's log says about device code.
struct LogLine {
    enum class Kind {
        other,
        separate_compilation,  ///< A command with `-rdc` or the like.
        module,                ///< `0 bytes gmem`, with which each report of ptxas starts.
        entry,                 ///< `Compiling entry function 'k' for 'sm_90'`
        properties,            ///< `Function properties for k`, of a kernel or a device function.
        frame,                 ///< `8 bytes stack frame, 4 bytes spill stores, ...`
        usage,                 ///< `Used 32 registers, ...`
        compile_time,          ///< Ends what ptxas says of one separately compiled function.
        linked_properties,     ///< nvlink's `Function properties for 'k': (target: sm_90)`
        linked_usage,          ///< nvlink's `used 32 registers, ...`
        warning,               ///< A warning or error of ptxas or nvlink.
    };

    Kind kind = Kind::other;
    std::string_view symbol;
    std::string_view target;
    KernelResources figures;
    std::string text;  ///< Of a warning.
};

/// Build tools' prefixes are ignored. If the line `may_be_cut`, figures count only if the last has
/// its unit. Throws InputError for a number that is too large.
LogLine read_log_line(std::string_view line, bool may_be_cut);

}  // namespace warpfit::binary
