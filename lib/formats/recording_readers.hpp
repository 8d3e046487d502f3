#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/recording.hpp"
#include "protocol/core_json.hpp"

/// The readers behind parse_recordings(). They throw InputError that names the field but not the
/// file, and leave it to their caller to complete the tunables.
namespace warpfit::recording_readers {

Recording read_kernel_tuner_cache(const Json& cache);
Recording read_t4_results(const Json& document);
bool is_wisdom(std::string_view text);
/// Kernel Launcher's wisdom: a recording for each device and size.
std::vector<Recording> read_wisdom(std::string_view text);

/// The text of a Kernel Tuner cache as strict JSON.
struct MendedCache {
    std::string text;
    bool interrupted = false;
};
MendedCache mend_kernel_tuner_cache(std::string_view text);

/// A tunable's value. Other tools allow lists and null too, which become their JSON text.
Scalar scalar_of(const Json& value);
/// A problem size that is a number, maybe in quotes, or a list of them; nothing for a formula.
std::vector<std::int64_t> extents_of(const Json& problem_size);
/// The member's text, or nothing if it is absent or no string.
std::string text_of(const Json& object, const std::string& member);
/// Other tools record no confidence interval.
Timing timing_of(double time_us, std::size_t samples);

/// Rethrows the InputError or JSON error that is being handled as an InputError about `field`.
[[noreturn]] void rethrow_about(std::string_view field);

}  // namespace warpfit::recording_readers
