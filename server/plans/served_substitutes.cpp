#include "plans/served_substitutes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "store/substitutes.hpp"
#include "substitute/substitute.hpp"

namespace warpfit {
namespace {

Bundle bundle_of_substitutes(std::vector<StoredSubstitute> substitutes) {
    Bundle bundle;
    for (StoredSubstitute& substitute : substitutes) {
        bundle.variants.push_back(as_bundled_variant(std::move(substitute.content)));
    }
    return bundle;
}

Config original_config(Store& store, const PinScope& scope) {
    for (const Series& series : store.series_of(scope.kernel_hash)) {
        if (series.key.device_key == scope.device_key && series.verdict) {
            return series.verdict->baseline;
        }
    }
    throw NotFound(fmt::format("{} has not been optimized on {}", scope.kernel, scope.device_key));
}

}  // namespace

bool has_substitutes(Store& store, const std::string& kernel_hash) {
    return !substitutes_of(store, kernel_hash).empty();
}

Bundle substitute_bundle(Store& store) { return bundle_of_substitutes(served_substitutes(store)); }

Bundle substitute_bundle(Store& store, const std::vector<std::string>& kernel_hashes,
                         const std::string& device_key) {
    std::vector<StoredSubstitute> served = served_substitutes(store);
    std::erase_if(served, [&](const StoredSubstitute& each) {
        return std::ranges::count(kernel_hashes, each.kernel_hash) == 0 ||
               (!device_key.empty() && each.device_key != device_key);
    });
    return bundle_of_substitutes(std::move(served));
}

Config substitute_to_pin(Store& store, const PinScope& scope, const Config& given) {
    std::vector<Config> choices = {original_config(store, scope)};
    Config config = choices.front();
    for (const StoredSubstitute& served : served_substitutes(store)) {
        if (served.kernel_hash == scope.kernel_hash && served.device_key == scope.device_key) {
            config = served.config;
        }
    }
    for (const auto& [name, value] : given) {
        config[name] = value;
    }
    for (const StoredSubstitute& stored : substitutes_of(store, scope.kernel_hash)) {
        if (stored.device_key == scope.device_key) {
            choices.push_back(stored.config);
        }
    }
    if (std::ranges::count(choices, config) == 0) {
        std::string listed;
        for (const Config& choice : choices) {
            listed += "\n  " + to_string(choice);
        }
        throw InputError(fmt::format(
            "{} cannot be pinned: {} has only the program's own kernel and its finalists:{}",
            to_string(config), scope.kernel, listed));
    }
    return config;
}

std::filesystem::path substitute_file(const std::string& source) {
    return std::filesystem::absolute(cache_folder()) / "plans" /
           (content_hash(source) + ".substitutes");
}

void keep_substitute_file(const std::filesystem::path& file, const std::string& bytes) {
    if (!std::filesystem::exists(file) || file_hash(file) != content_hash(bytes)) {
        write_file(file, bytes, 0644);  // It holds code, so no other user may write it.
    }
}

void refresh_substitute_file(Store& store) {
    const auto file = substitute_file(std::filesystem::absolute(store.file()));
    std::error_code ignored;
    try {
        if (std::filesystem::exists(file, ignored)) {
            keep_substitute_file(file, encode_bundle(substitute_bundle(store)));
        }
    } catch (const Failure&) {
        std::filesystem::remove(file, ignored);  // Withdrawn variants must not outlive the store's.
    }
}

}  // namespace warpfit
