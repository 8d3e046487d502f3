#pragma once

#include <functional>

#include "backend/compiler.hpp"

namespace warpfit {

/// Makes machine code for the request from a PTX module. Throws InputError.
using AssemblePtx = std::function<std::string(const std::string& ptx)>;

/// The request's entry in PTX, a cubin, a fatbin or an AMD code object. With options or a limit on
/// registers, only PTX will do. With no entry, the file is one module of PTX, and the variant all
/// of it. What is wrong with the file is in the log.
Compiled take_prebuilt(const CompileRequest& request, const AssemblePtx& assemble = {});

}  // namespace warpfit
