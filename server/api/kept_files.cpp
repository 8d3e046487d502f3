#include "api/kept_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/occupancy_request.hpp"
#include "base/hash.hpp"
#include "calculator/calculator.hpp"
#include "protocol/core_json.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_listing_bytes = std::size_t{32} << 20;
constexpr std::size_t max_kept_bytes = std::size_t{96} << 20;
constexpr std::size_t max_kept_files = 200;

Json kernel_rows(const std::vector<CompiledKernel>& kernels) {
    Json rows = Json::array();
    for (const CompiledKernel& kernel : kernels) {
        rows.push_back({kernel.symbol, demangle(kernel.symbol), kernel.target, kernel.resources,
                        kernel.unlinked, kernel.origin, kernel.spills_unknown, kernel.warnings});
    }
    return rows;
}

std::vector<CompiledKernel> read_kernel_rows(const Json& rows, KeptFile& file) {
    std::vector<CompiledKernel> kernels;
    for (const Json& row : rows) {
        CompiledKernel& kernel = kernels.emplace_back();
        row.at(0).get_to(kernel.symbol);
        row.at(1).get_to(file.names[kernel.symbol]);
        row.at(2).get_to(kernel.target);
        row.at(3).get_to(kernel.resources);
        row.at(4).get_to(kernel.unlinked);
        row.at(5).get_to(kernel.origin);
        row.at(6).get_to(kernel.spills_unknown);
        row.at(7).get_to(kernel.warnings);
    }
    return kernels;
}

}  // namespace

std::string list_uploaded_kernels(const Field& request) {
    request.allow_only({"file", "origin"});
    const auto [origin, binary] = read_uploaded_binary(request);
    if (const auto reason = calculator::why_no_kernels(binary)) {
        throw InputError(origin + ": " + *reason);
    }
    std::string listing = dump_json({{"origin", origin},
                                     {"kernels", kernel_rows(binary.kernels)},
                                     {"cut_short", kernel_rows(binary.cut_short)},
                                     {"ptx_modules", binary.ptx.size()},
                                     {"warnings", binary.warnings}});
    if (listing.size() > max_listing_bytes) {
        throw InputError(fmt::format(
            "{}: the list of its kernels is past the limit of {} MiB; use `warpfit occupancy`",
            origin, max_listing_bytes >> 20));
    }
    return listing;
}

std::shared_ptr<const KeptFile> KeptFiles::keep(const std::string& listing) {
    const Json json = Json::parse(listing);
    const auto file = std::make_shared<KeptFile>();
    file->id = content_hash(listing).substr(0, 16);
    file->listing_bytes = listing.size();
    json.at("origin").get_to(file->origin);
    file->binary.kernels = read_kernel_rows(json.at("kernels"), *file);
    file->binary.cut_short = read_kernel_rows(json.at("cut_short"), *file);
    file->binary.ptx.resize(json.at("ptx_modules").get<std::size_t>());
    json.at("warnings").get_to(file->binary.warnings);

    const std::lock_guard lock(mutex_);
    files_.remove_if([&](const auto& kept) { return kept->id == file->id; });
    files_.push_front(file);
    std::size_t count = 0;
    std::size_t bytes = 0;
    files_.remove_if([&](const auto& kept) {
        bytes += kept->listing_bytes;
        return ++count > max_kept_files || bytes > max_kept_bytes;
    });
    return file;
}

std::shared_ptr<const KeptFile> KeptFiles::find(const std::string& id) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(files_, id, &KeptFile::id);
    if (found == files_.end()) {
        throw NotFound(
            "the daemon no longer has this file, since it has restarted or read many others; "
            "give it the file again");
    }
    files_.splice(files_.begin(), files_, found);
    return files_.front();
}

}  // namespace warpfit
