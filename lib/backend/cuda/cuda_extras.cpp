#include "backend_cuda/cuda_extras.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include <set>

#include "backend_cuda/counters.hpp"
#include "backend_cuda/nvml.hpp"
#include "base/error.hpp"

namespace warpfit {
namespace {

const SharedLibrary& driver() {
    static const SharedLibrary library = SharedLibrary::open({"libcuda.so.1"}).value();
    return library;
}

void check(CUresult result, const char* call) {
    if (result != CUDA_SUCCESS) {
        const char* text = "unknown error";
        WARPFIT_SYMBOL(driver(), cuGetErrorString)(result, &text);
        throw Failure(fmt::format("{}: {}", call, text));
    }
}

#define WARPFIT_DRIVER(name, ...) check(WARPFIT_SYMBOL(driver(), name)(__VA_ARGS__), #name)

class CudaExtras final : public Extras {
public:
    CudaExtras(int ordinal, std::string hardware_id, CUstream stream)
        : ordinal_(ordinal), hardware_id_(std::move(hardware_id)), stream_(stream) {}

    void map(std::uint64_t address, std::size_t bytes) override {
        CUmemAllocationProp kind{.type = CU_MEM_ALLOCATION_TYPE_PINNED};
        kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, ordinal_};
        std::size_t page = 0;
        WARPFIT_DRIVER(cuMemGetAllocationGranularity, &page, &kind,
                       CU_MEM_ALLOC_GRANULARITY_MINIMUM);
        const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
        for (std::uint64_t first = address / page * page; first < address + bytes; first += page) {
            if (pages_.insert(first).second) {
                reserve_around(first, page);
                CUmemGenericAllocationHandle memory = 0;
                WARPFIT_DRIVER(cuMemCreate, &memory, page, &kind, 0);
                WARPFIT_DRIVER(cuMemMap, first, page, 0, memory, 0);
                WARPFIT_DRIVER(cuMemSetAccess, first, page, &access, 1);
            }
        }
    }

#if CUDA_VERSION >= 12080
    Work branching_graph(const std::function<Work(std::uint64_t)>& before, const Work& then,
                         const Work& otherwise) override {
        CUgraph graph = nullptr;
        WARPFIT_DRIVER(cuGraphCreate, &graph, 0);
        const std::shared_ptr<CUgraph_st> graph_owner(graph,
                                                      WARPFIT_SYMBOL(driver(), cuGraphDestroy));
        CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
        node.conditional = {.type = CU_GRAPH_COND_TYPE_IF, .size = 2, .ctx = context()};
        WARPFIT_DRIVER(cuGraphConditionalHandleCreate, &node.conditional.handle, graph, context(),
                       0, CU_GRAPH_COND_ASSIGN_DEFAULT);
        record(graph, before(node.conditional.handle));
        std::size_t count = 0;
        WARPFIT_DRIVER(cuGraphGetNodes, graph, nullptr, &count);
        std::vector<CUgraphNode> earlier(count);
        WARPFIT_DRIVER(cuGraphGetNodes, graph, earlier.data(), &count);
        CUgraphNode added = nullptr;
        WARPFIT_DRIVER(cuGraphAddNode_v2, &added, graph, earlier.data(), nullptr, count, &node);
        record(node.conditional.phGraph_out[0], then);
        record(node.conditional.phGraph_out[1], otherwise);
        CUgraphExec ready = nullptr;
        WARPFIT_DRIVER(cuGraphInstantiateWithFlags, &ready, graph, 0);
        const std::shared_ptr<CUgraphExec_st> owner(ready,
                                                    WARPFIT_SYMBOL(driver(), cuGraphExecDestroy));
        return [owner, graph_owner, stream = stream_,
                launch = WARPFIT_SYMBOL(driver(), cuGraphLaunch)] {
            check(launch(owner.get(), stream), "cuGraphLaunch");
        };
    }
#endif

    std::map<std::string, double> count(const Work& launch) override {
        return read_counters(context(), ordinal_, [&] {
            launch();
            WARPFIT_DRIVER(cuStreamSynchronize, stream_);
        });
    }

    double energy_uj() override {
        nvml_ = nvml_ ? nvml_ : Nvml::open(hardware_id_);
        if (const auto energy = nvml_ ? nvml_->energy_uj() : std::nullopt) {
            return *energy;
        }
        throw Failure("NVML does not report this device's energy");
    }

private:
    static CUcontext context() {
        CUcontext current = nullptr;
        WARPFIT_DRIVER(cuCtxGetCurrent, &current);
        return current;
    }

    /// The driver takes an address only as a hint, and heeds it only for a whole chunk of its own.
    void reserve_around(std::uint64_t address, std::uint64_t page) {
        if (const auto later = reserved_.upper_bound(address);
            later != reserved_.begin() && address < std::prev(later)->second) {
            return;
        }
        for (const std::uint64_t chunk : {std::uint64_t{32} << 20, std::uint64_t{1} << 30, page}) {
            const std::uint64_t first = address / chunk * chunk;
            CUdeviceptr got = 0;
            WARPFIT_DRIVER(cuMemAddressReserve, &got, chunk, 0, first, 0);
            if (got == first) {
                reserved_.emplace(first, first + chunk);
                return;
            }
            WARPFIT_DRIVER(cuMemAddressFree, got, chunk);
        }
        throw Failure(
            fmt::format("the captured address {:#x} is in use in this process; each process has "
                        "another layout, so try again",
                        address));
    }

#if CUDA_VERSION >= 12080
    void record(CUgraph graph, const Work& launches) {
        WARPFIT_DRIVER(cuStreamBeginCaptureToGraph, stream_, graph, nullptr, nullptr, 0,
                       CU_STREAM_CAPTURE_MODE_RELAXED);
        try {
            launches();
        } catch (const Failure&) {
            WARPFIT_SYMBOL(driver(), cuStreamEndCapture)(stream_, &graph);
            throw;
        }
        WARPFIT_DRIVER(cuStreamEndCapture, stream_, &graph);
    }
#endif

    int ordinal_;
    std::string hardware_id_;
    CUstream stream_;
    std::map<std::uint64_t, std::uint64_t> reserved_;  ///< From first to end.
    std::set<std::uint64_t> pages_;
    std::optional<Nvml> nvml_;
};

}  // namespace

std::unique_ptr<Extras> make_cuda_extras(int ordinal, const std::string& hardware_id,
                                         gpu::Stream stream) {
    return std::make_unique<CudaExtras>(ordinal, hardware_id, reinterpret_cast<CUstream>(stream));
}

}  // namespace warpfit
