#include "plans/resolved_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "abi/boundary.hpp"

namespace warpfit::client {
namespace {

constexpr std::size_t max_reported_sizes = 64;

}  // namespace

ResolvedKernel::ResolvedKernel(KernelRequest request, const Log& log)
    : request_(std::move(request)),
      log_(log),
      memos_{PlanMemo(request_.axes.size()), PlanMemo(request_.axes.size())} {}

warpfit_plan ResolvedKernel::decide(ExtentSpan size, Code code) noexcept {
    const Published<KernelPlans>::Reading reading(plans_);
    const KernelPlans* plans = reading.get();
    const warpfit_plan plan = plans != nullptr ? plans->plan(size, code) : warpfit_plan{};
    memos_[static_cast<int>(code)].keep(size, reading.generation(), plan);
    const bool mistaken = plans != nullptr && code == Code::applications &&
                          !plans->unstated_defines().empty() && !warned_.exchange(true);
    if (mistaken || log_) {
        guarded([&] {
            log_.warn(plans != nullptr ? plans->explain(size, code)
                                       : request_.name.kernel + " has no plans yet");
        });
    }
    return plan;
}

const warpfit_config* ResolvedKernel::config_of(const Selector& selector,
                                                const ServedConfig& served) {
    const auto variant = variants_.find(served.variant);
    const bool at_hand = variant != variants_.end();
    const std::string& hash = selector.table().hash;
    const std::string text = to_string(served.config);
    warpfit_config& config =
        configs_[fmt::format("{} {} {}", hash, at_hand ? served.variant : "", text)];
    if (!config.signature) {
        std::shared_ptr<const Signature>& signature = signatures_[hash];
        if (!signature) {
            signature = std::make_shared<const Signature>(selector);
        }
        config = {served.config, text, {}, signature, at_hand ? variant->second.get() : nullptr};
        for (const auto& [name, value] : served.config) {
            config.values[name] = to_string(value);
        }
    }
    return &config;
}

void ResolvedKernel::publish(const std::shared_ptr<const Selector>& selector) {
    std::vector<const warpfit_config*> configs;
    for (const ServedConfig& served : selector->table().configs) {
        configs.push_back(config_of(*selector, served));
    }
    plans_.publish(std::make_unique<const KernelPlans>(selector, request_, std::move(configs)));
}

bool ResolvedKernel::adopt(PlanTable table) {
    table.limits = request_.device.limits.value_or(table.limits);
    if (plans() != nullptr && plans()->selector()->table() == table) {
        return false;
    }
    publish(std::make_shared<const Selector>(std::move(table)));
    return true;
}

void ResolvedKernel::withdraw() {
    if (plans() != nullptr) {
        plans_.publish(nullptr);
    }
}

std::vector<std::string> ResolvedKernel::missing_variants(const PlanTable& table) const {
    std::vector<std::string> hashes = variants_of(table);
    std::erase_if(hashes, [&](const std::string& hash) { return variants_.contains(hash); });
    return hashes;
}

void ResolvedKernel::add_variants(std::vector<Variant> variants) {
    const bool opencl = request_.device.device_class.backend == Backend::opencl;
    for (Variant& variant : variants) {
        const std::string hash = variant.hash;
        variants_.try_emplace(
            hash, (opencl ? opencl_variant : gpu_variant)(std::move(variant), request_.device));
    }
    if (!variants.empty() && plans() != nullptr) {
        publish(std::shared_ptr(plans()->selector()));
    }
}

Size ResolvedKernel::size_of(ExtentSpan size) const {
    Size named;
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
        named[request_.axes[axis]] = size[axis];
    }
    return named;
}

std::vector<MissedSize> ResolvedKernel::take_misses() {
    std::map<Size, std::int64_t> counts;
    for (PlanMemo& memo : memos_) {
        for (const auto& [extents, count] : memo.take_asked()) {
            if (plans() != nullptr && plans()->is_miss(extents)) {
                counts[size_of(extents)] += count;
            }
        }
    }
    std::vector<MissedSize> missed;
    missed.reserve(counts.size());
    for (const auto& [size, count] : counts) {
        missed.push_back({size, count});
    }
    std::ranges::sort(missed, std::greater(), &MissedSize::count);
    missed.resize(std::min(missed.size(), max_reported_sizes));
    return missed;
}

}  // namespace warpfit::client
