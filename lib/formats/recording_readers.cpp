#include "formats/recording_readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit::recording_readers {
namespace {

template <class Number>
bool spells(std::string_view text, Number& number) {
    text = trim(text);
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(number);
}

Json in_one_spelling(const Json& value) {
    if (value.is_structured()) {
        Json respelt = value;
        for (Json& item : respelt) {
            item = in_one_spelling(item);
        }
        return respelt;
    }
    // Whole numbers are not read as doubles, which would round those above 2^53.
    if (std::int64_t whole = 0; value.is_string() && spells(value.get<std::string>(), whole)) {
        return whole;
    }
    const std::optional<double> real = value.is_number_integer() ? std::nullopt : number_in(value);
    if (!real) {
        return value;
    }
    const bool whole = *real == std::floor(*real) && std::abs(*real) < 0x1p63;
    return whole ? Json(static_cast<std::int64_t>(*real)) : Json(*real);
}

}  // namespace

std::optional<double> number_in(const Json& value) {
    if (value.is_number()) {
        return value.get<double>();
    }
    double real = 0;
    return value.is_string() && spells(value.get<std::string>(), real) ? std::optional(real)
                                                                       : std::nullopt;
}

Scalar scalar_of(const Json& value) {
    const Json respelt = in_one_spelling(value);
    return value.is_structured() || value.is_null() ? Scalar(dump_json(respelt))
                                                    : respelt.get<Scalar>();
}

std::vector<std::int64_t> extents_of(const Json& problem_size) {
    std::vector<std::int64_t> extents;
    for (const Json& given : problem_size) {  // A number iterates as a list of itself.
        const Json extent = in_one_spelling(given);
        if (!extent.is_number() || extent < 1 || extent > 0x1p62) {
            return {};
        }
        extents.push_back(extent.get<std::int64_t>());
    }
    return extents;
}

std::string text_of(const Json& object, const std::string& member) {
    const auto found = object.find(member);
    return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

std::vector<double> samples_of(const Json& list) {
    std::vector<double> samples;
    for (const Json& item : list) {
        if (const auto sample = number_in(item)) {
            samples.push_back(*sample);
        }
    }
    return samples;
}

Timing timing_of(double time_us, const std::vector<double>& samples, double sample_unit_us) {
    constexpr double rounding = 1 + 1e-6;  // Kernel Tuner takes its means in single precision.
    Timing timing{.time_us = time_us,
                  .samples = static_cast<int>(std::max<std::size_t>(samples.size(), 1))};
    if (samples.size() > 1) {
        const double low_us = std::ranges::min(samples) * sample_unit_us;
        const double high_us = std::ranges::max(samples) * sample_unit_us;
        if (low_us <= time_us * rounding && time_us <= high_us * rounding) {
            timing.low_us = std::min(low_us, time_us);
            timing.high_us = std::max(high_us, time_us);
        }
    }
    return timing;
}

void rethrow_about(std::string_view field) {
    try {
        throw;
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", field, error.what()));
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw InputError(fmt::format("{}: {}", field, message.substr(message.find(']') + 2, 300)));
    }
}

}  // namespace warpfit::recording_readers
