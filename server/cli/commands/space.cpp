#include "spec/space.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "command.hpp"
#include "formats/any_spec.hpp"

namespace warpfit::cli {
namespace {

class SpaceCommand : public Command {
public:
    Usage usage() override {
        return {"space",
                "Check a spec, and count the configs that meet its constraints",
                "warpfit space kernels/gemm\nwarpfit space kernels/stencil --size nx=1000",
                {{"SPEC", &spec_, "A kernel.json, its folder, or a T1 spec", "", true},
                 {"--size", &size_, "Count at this size, not at the spec's", "AXIS=N,..."},
                 {"--sm-count", &sm_count_, "For constraints that use sm_count (default 128)", "N"},
                 {"--warp-size", &warp_size_, "For those that use warp_size (default 32)", "N"}}};
    }

    int run(const Globals& globals) override {
        if (std::min(sm_count_, warp_size_) < 1 || std::max(sm_count_, warp_size_) > 65536) {
            throw InputError("--sm-count and --warp-size must be from 1 to 65536");
        }
        const Size size = parse_size(size_);
        try {
            const Space space(load_any_space(spec_), size,
                              {static_cast<int>(sm_count_), static_cast<int>(warp_size_)});
            const Space::Count count = space.count();
            print(globals, space.total(), count);
            if (count.exact && count.valid == 0) {
                fmt::print(stderr, "The space is empty: no config meets the constraints.\n");
            }
        } catch (const EmptySpace& empty) {
            if (!size.empty()) {
                throw;
            }
            print(globals, empty.total, {});
            fmt::print(stderr, "{}\n", printable(empty.what()));
        }
        return 0;
    }

private:
    static void print(const Globals& globals, std::uint64_t total, Space::Count count) {
        if (globals.json) {
            fmt::print("{{\"total\": {}, \"valid\": {}, \"exact\": {}}}\n", total, count.valid,
                       count.exact);
        } else {
            fmt::print("{}{} of {} configs meet the constraints.\n", count.exact ? "" : "About ",
                       count.valid, total);
        }
    }

    std::string spec_;
    std::string size_;
    std::int64_t sm_count_ = typical_device.sm_count;
    std::int64_t warp_size_ = typical_device.warp_size;
};

const Registration<SpaceCommand> space_registration;

}  // namespace
}  // namespace warpfit::cli
