#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/recording.hpp"
#include "formats/results_input.hpp"
#include "protocol/core_json.hpp"

/// The readers behind stream_recordings(). A header is a document without its rows, and gives a
/// recording without trials. They throw InputError that names the field but not the file.
namespace warpfit::recording_readers {

Recording read_kernel_tuner_header(const Json& header);
Trial read_kernel_tuner_row(const Json& row, const std::vector<Tunable>& tunables,
                            const std::string& objective);

Recording read_t4_header(const Json& header);
/// The microseconds in the unit of the file's times.
double t4_unit_us(const Json& header);
Trial read_t4_result(const Json& result, double file_unit_us);

bool is_wisdom(ResultsInput& input);
/// Kernel Launcher's wisdom: a recording for each device and size.
std::vector<Recording> read_wisdom(ResultsInput& input, const TrialSink& sink);

/// A number, however it is spelt: `16`, `16.0`, `1.6e1` or `"16"`.
std::optional<double> number_in(const Json& value);
/// A tunable's value, in which a whole number is an integer however it is spelt. Other tools allow
/// lists and null too, which become their JSON text.
Scalar scalar_of(const Json& value);
/// A problem size that is a number or a list of them; nothing for a formula.
std::vector<std::int64_t> extents_of(const Json& problem_size);
/// The member's text, or nothing if it is absent or no string.
std::string text_of(const Json& object, const std::string& member);
/// The numbers in a list of measured times.
std::vector<double> samples_of(const Json& list);
/// Other tools record no confidence interval, so the range of their samples stands for it. With
/// fewer than two samples, or samples that do not fit the time, there is none.
Timing timing_of(double time_us, const std::vector<double>& samples, double sample_unit_us);

/// Rethrows the InputError or JSON error that is being handled as an InputError about `field`.
[[noreturn]] void rethrow_about(std::string_view field);

}  // namespace warpfit::recording_readers
