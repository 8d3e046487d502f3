#pragma once

#include <string>
#include <string_view>

#include "formats/writers.hpp"
#include "store/store.hpp"

namespace warpfit::cli {

enum class ResultFormat { t4, kernel_tuner, wisdom, csv };

/// Throws InputError.
ResultFormat parse_result_format(std::string_view name);

/// Which results of a kernel to export.
struct ResultChoice {
    std::string kernel;
    std::string device;     ///< An id or a key; empty for all.
    Size size;              ///< The axes that it leaves out may have any extent.
    bool imported = false;  ///< Otherwise imported results stand in only for missing ones.
    std::string version;    ///< The start of a hash; empty for the current version.
};

/// Gives `out` the file's text in blocks. Throws InputError, before the first, if nothing matches
/// or more than the format holds.
void export_results(Store& store, const ResultChoice& choice, ResultFormat format,
                    const TextSink& out);

}  // namespace warpfit::cli
