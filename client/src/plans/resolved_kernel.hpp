#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "daemon_link.hpp"
#include "log.hpp"
#include "plans/kernel_plans.hpp"
#include "plans/plan_memo.hpp"
#include "plans/published.hpp"

namespace warpfit::client {

/// A kernel on one device for one application: the plans in force, and the memo in front of them.
class ResolvedKernel {
public:
    ResolvedKernel(KernelRequest request, const Log& log);

    // For any thread. They take no lock and, unless a log is on, allocate nothing.

    const KernelRequest& request() const noexcept { return request_; }
    bool recall(ExtentSpan size, Code code, warpfit_plan& plan) noexcept {
        return memos_[static_cast<int>(code)].find(size, plans_.generation(), plan);
    }
    warpfit_plan decide(ExtentSpan size, Code code) noexcept;

    // For the holder of the client's lock.

    /// Null if there is none.
    const KernelPlans* plans() const noexcept { return plans_.current(); }
    /// Puts a table in force, and says whether it is another than before. Throws InputError, and
    /// changes nothing, if it does not fit the request.
    bool adopt(PlanTable table);
    void withdraw();

    /// Those of a table's variants that have not been added.
    std::vector<std::string> missing_variants(const PlanTable& table) const;
    /// Puts them in force, as far as the table names them.
    void add_variants(std::vector<Variant> variants);

    /// The untuned sizes that were asked for since the last call, the most asked first.
    std::vector<MissedSize> take_misses();
    Size size_of(ExtentSpan size) const;
    void restart_after_fork() noexcept { plans_.restart(); }

private:
    void publish(const std::shared_ptr<const Selector>& selector);
    const warpfit_config* config_of(const Selector& selector, const ServedConfig& served);

    KernelRequest request_;
    const Log& log_;
    Published<KernelPlans> plans_;
    std::array<PlanMemo, 2> memos_;
    std::atomic<bool> warned_ = false;

    // Plans that were handed out point into these, so nothing leaves them.
    std::map<std::string, std::unique_ptr<ServedVariant>> variants_;
    std::map<std::string, std::shared_ptr<const Signature>> signatures_;
    std::map<std::string, warpfit_config> configs_;
};

}  // namespace warpfit::client
