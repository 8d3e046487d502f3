#include "backend/device.hpp"

#include "base/error.hpp"

namespace warpfit {
namespace {

[[noreturn]] void needs_cuda(const std::string& what) {
    throw Failure(what + " needs a CUDA device");
}

}  // namespace

void Extras::map(std::uint64_t, std::size_t) { needs_cuda("replaying a capture"); }

Extras::Work Extras::branching_graph(const std::function<Work(std::uint64_t)>&, const Work&,
                                     const Work&) {
    needs_cuda("a graph with a conditional node");
}

std::map<std::string, double> Extras::count(const Work&) {
    needs_cuda("reading hardware counters");
}

double Extras::energy_uj() { needs_cuda("measuring energy"); }

void Kernel::read_variable(const std::string&, const Region&) { needs_cuda("replaying a capture"); }

std::unique_ptr<Buffer> Device::allocate_at(std::uint64_t, std::size_t) {
    needs_cuda("replaying a capture");
}

Extras& Device::extras() {
    static Extras none;
    return none;
}

}  // namespace warpfit
