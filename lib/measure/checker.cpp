#include "measure/checker.hpp"

#include <algorithm>
#include <array>

namespace warpfit {
namespace {

constexpr const char* source =
#include "checker_source.inc"
    ;

/// As the kernel's `Result`. All bits set means that nothing was found.
using Results = std::array<std::uint32_t, 4>;
constexpr std::uint32_t nothing = 0xFFFFFFFF;

template <class Plain>
KernelArgument by_value(Plain value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
}

/// As the kernel's `Kind`.
std::int32_t kind_of(ElementType type) {
    if (!is_integer(type)) {
        return type == ElementType::bfloat16 ? 3 : 2;
    }
    return to_string(type).starts_with("int") ? 1 : 0;
}

Findings read_findings(const Results& results, const Comparison& comparison) {
    Findings findings{.any_written = results[2] != nothing, .checksum = results[3]};
    if (results[0] != nothing) {
        findings.mismatch = results[0];
    }
    if (const std::size_t at = results[1]; at != nothing) {
        const std::size_t before = comparison.bands.before;
        findings.overrun = static_cast<std::int64_t>(at + (at < before ? 0 : comparison.bytes)) -
                           static_cast<std::int64_t>(before);
    }
    return findings;
}

}  // namespace

std::uint8_t poison_byte(ElementType type) { return is_integer(type) ? 0xCD : 0xFF; }

CompileRequest Checker::compile_request(const Target& target) {
    return {.target = target,
            .file = "checker.cl",
            .files = {{"checker.cl", source}},
            .entry = "warpfit_compare"};
}

Checker::Checker(Device& device, const DeviceInfo& info, const Variant& kernel)
    : device_(device), kernel_(device.load(kernel)), on_cpu_(!info.is_gpu) {
    launch_.block.x = on_cpu_ ? 1 : std::min(256, kernel_->resources().max_threads);
    launch_.grid.x = std::int64_t{info.device_class.sm_count} * (on_cpu_ ? 1 : 8);
}

std::vector<Findings> Checker::compare(const std::vector<Comparison>& comparisons) {
    std::vector<Results> results(comparisons.size());
    if (capacity_ < results.size()) {
        capacity_ = results.size();
        results_ = device_.allocate(capacity_ * sizeof(Results));
    }
    const Region all_results{results_.get(), 0, results.size() * sizeof(Results)};
    device_.fill(all_results, 0xFF);
    for (std::uint32_t slot = 0; slot < comparisons.size(); ++slot) {
        const Comparison& one = comparisons[slot];
        const auto width = static_cast<std::int32_t>(size_of(one.type));
        const std::uint64_t poison =
            poison_byte(one.type) * 0x0101010101010101U >> (64 - 8 * width);
        device_.launch(
            *kernel_, launch_,
            {Region{one.guarded}, by_value<std::uint64_t>(one.bands.before),
             by_value<std::uint64_t>(one.bands.after), by_value<std::uint64_t>(one.bytes),
             by_value<std::uint32_t>(one.guard),
             Region{one.expected != nullptr ? one.expected : one.guarded},
             by_value<std::uint64_t>(one.expected != nullptr || one.summed ? one.bytes / width : 0),
             by_value(kind_of(one.type)), by_value(width), by_value(poison),
             by_value(static_cast<float>(one.absolute)), by_value(static_cast<float>(one.relative)),
             by_value<std::uint64_t>(on_cpu_ ? 4096 : 1), by_value<std::int32_t>(one.summed),
             all_results, by_value(slot)});
    }
    device_.finish([] {});
    device_.download(results.data(), all_results);

    std::vector<Findings> findings(results.size());
    for (std::size_t slot = 0; slot < results.size(); ++slot) {
        findings[slot] = read_findings(results[slot], comparisons[slot]);
    }
    return findings;
}

}  // namespace warpfit
