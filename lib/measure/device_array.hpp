#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "backend/device.hpp"
#include "measure/checker.hpp"
#include "measure/unordered_output.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// One array of a spec on a device, between guard bands, with what restores and checks it.
class DeviceArray {
public:
    /// `index` is its place among the spec's arguments. Throws InputError for data that is wrong.
    DeviceArray(Device& device, Checker& checker, const Spec& spec, std::size_t index, Size size);

    const ArrayArgument& argument() const { return argument_; }
    const std::string& name() const { return spec_.arguments[index_].name; }
    Region data() const { return {guarded_.get(), comparison_.bands.before, comparison_.bytes}; }

    /// Gives it the count and the layout of a config. `values` are those of LaunchRules::bind().
    void arrange(const Config& config, std::span<const Value> values);
    /// Restores it if the kernel works on it in place.
    void restore();
    /// Poisons it if the kernel only writes it.
    void poison();

    bool needs_reference() const { return is_compared(argument_) && !expected_ && !unordered_; }
    /// Takes what it now holds as the reference, if it needs one.
    void adopt();
    /// Whether it holds anything but its initial data or its poison.
    bool was_changed();

    /// What the Checker is to look at.
    const Comparison& comparison() const { return comparison_; }
    /// What is wrong, given the Checker's findings. Mends the guard bands and an input afterwards.
    std::optional<std::string> mismatch(const Findings& findings);

private:
    Region all_of(const Buffer& buffer) const { return {&buffer, 0, comparison_.bytes}; }
    std::string download(const Region& region);
    void upload_file(const std::string& file, const Region& to);
    void allocate(std::int64_t count);
    void load_reference(const std::string& file);
    void set_expected(std::unique_ptr<Buffer> expected);
    void mend();
    std::unique_ptr<Buffer> in_other_layout(const Buffer& buffer);
    std::string explain(const Findings& findings);

    Device& device_;
    Checker& checker_;
    const Spec& spec_;
    std::size_t index_;
    const ArrayArgument& argument_;
    Size size_;

    Comparison comparison_;
    std::unique_ptr<Buffer> guarded_;
    std::unique_ptr<Buffer> initial_;   ///< None if it is only written, or has a checksum.
    std::unique_ptr<Buffer> expected_;  ///< For an output that is compared element by element.
    std::optional<UnorderedOutput> unordered_;  ///< The reference of any other compared output.
    std::uint32_t checksum_ = 0;                ///< If the comparison is `summed`.

    bool is_soa_ = false;
    /// The two buffers above in the other layout, once that has been needed.
    std::unique_ptr<Buffer> other_initial_;
    std::unique_ptr<Buffer> other_expected_;
};

}  // namespace warpfit
