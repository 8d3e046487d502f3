#pragma once

#include <string_view>

namespace warpfit {

/// A `runtime` compiler is a library: NVRTC, hiprtc or an OpenCL driver. An `offline` one is a
/// program, nvcc or hipcc, which is slower but also takes host code and standard headers.
enum class CompilerKind { runtime, offline };

/// The kind of compiler that a version such as `nvcc 13.0.88` names.
inline CompilerKind compiler_kind_of(std::string_view version) {
    return version.starts_with("nvcc") || version.starts_with("hipcc") ? CompilerKind::offline
                                                                       : CompilerKind::runtime;
}

/// Whether a compiler or driver has been replaced. A machine has a compiler of each kind, so
/// versions of different kinds tell nothing about each other.
inline bool version_changed(std::string_view then, std::string_view now) {
    return then != now && compiler_kind_of(then) == compiler_kind_of(now);
}

}  // namespace warpfit
