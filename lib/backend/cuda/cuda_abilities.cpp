#include "backend_cuda/cuda_abilities.hpp"

#include <fmt/format.h>

#include <set>

#include "backend_cuda/counters.hpp"
#include "backend_cuda/energy_meter.hpp"
#include "base/error.hpp"
#include "driver/cuda/library.hpp"
#include "driver/cuda/release.hpp"

namespace warpfit {
namespace {

using cuda::call;
using cuda::driver;

CUcontext context() {
    CUcontext current = nullptr;
    call(driver().cuCtxGetCurrent, &current);
    return current;
}

class CudaAddressMapper final : public AddressMapper {
public:
    explicit CudaAddressMapper(int ordinal) : ordinal_(ordinal) {}

    void map(std::uint64_t address, std::size_t bytes) override {
        CUmemAllocationProp kind{.type = CU_MEM_ALLOCATION_TYPE_PINNED};
        kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, ordinal_};
        std::size_t page = 0;
        call(driver().cuMemGetAllocationGranularity, &page, &kind,
             CU_MEM_ALLOC_GRANULARITY_MINIMUM);
        const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
        for (std::uint64_t first = address / page * page; first < address + bytes; first += page) {
            if (pages_.insert(first).second) {
                reserve_around(first, page);
                CUmemGenericAllocationHandle memory = 0;
                call(driver().cuMemCreate, &memory, page, &kind, 0);
                call(driver().cuMemMap, first, page, 0, memory, 0);
                call(driver().cuMemSetAccess, first, page, &access, 1);
            }
        }
    }

private:
    /// The driver takes an address only as a hint, and heeds it only for a whole chunk of its own.
    void reserve_around(std::uint64_t address, std::uint64_t page) {
        if (const auto later = reserved_.upper_bound(address);
            later != reserved_.begin() && address < std::prev(later)->second) {
            return;
        }
        for (const std::uint64_t chunk : {std::uint64_t{32} << 20, std::uint64_t{1} << 30, page}) {
            const std::uint64_t first = address / chunk * chunk;
            CUdeviceptr got = 0;
            call(driver().cuMemAddressReserve, &got, chunk, 0, first, 0);
            if (got == first) {
                reserved_.emplace(first, first + chunk);
                return;
            }
            call(driver().cuMemAddressFree, got, chunk);
        }
        throw Failure(
            fmt::format("the captured address {:#x} is in use in this process; each process has "
                        "another layout, so try again",
                        address));
    }

    int ordinal_;
    std::map<std::uint64_t, std::uint64_t> reserved_;  ///< From first to end.
    std::set<std::uint64_t> pages_;
};

#if CUDA_VERSION >= 12080
class CudaGraphBuilder final : public GraphBuilder {
public:
    explicit CudaGraphBuilder(CUstream stream) : stream_(stream) {}

    Launches branching_graph(const std::function<Launches(std::uint64_t)>& before,
                             const Launches& then, const Launches& otherwise) override {
        int version = 0;
        call(driver().cuDriverGetVersion, &version);
        if (const cuda::Release found = cuda::release_of(version); found < cuda::Release{12, 8}) {
            throw InputError("@condition needs driver 570 (CUDA 12.8) or later; this one is for " +
                             to_string(found));
        }
        CUgraph graph = nullptr;
        call(driver().cuGraphCreate, &graph, 0);
        const std::shared_ptr<CUgraph_st> graph_owner(graph, driver().cuGraphDestroy.pointer);
        CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
        node.conditional = {.type = CU_GRAPH_COND_TYPE_IF, .size = 2, .ctx = context()};
        call(driver().cuGraphConditionalHandleCreate, &node.conditional.handle, graph, context(), 0,
             CU_GRAPH_COND_ASSIGN_DEFAULT);
        record(graph, before(node.conditional.handle));
        std::size_t count = 0;
        call(driver().cuGraphGetNodes, graph, nullptr, &count);
        std::vector<CUgraphNode> earlier(count);
        call(driver().cuGraphGetNodes, graph, earlier.data(), &count);
        CUgraphNode added = nullptr;
        call(driver().cuGraphAddNode, &added, graph, earlier.data(), nullptr, count, &node);
        record(node.conditional.phGraph_out[0], then);
        record(node.conditional.phGraph_out[1], otherwise);
        CUgraphExec ready = nullptr;
        call(driver().cuGraphInstantiateWithFlags, &ready, graph, 0);
        const std::shared_ptr<CUgraphExec_st> owner(ready, driver().cuGraphExecDestroy.pointer);
        return [owner, graph_owner, stream = stream_] {
            call(driver().cuGraphLaunch, owner.get(), stream);
        };
    }

private:
    void record(CUgraph graph, const Launches& launches) {
        call(driver().cuStreamBeginCaptureToGraph, stream_, graph, nullptr, nullptr, 0,
             CU_STREAM_CAPTURE_MODE_RELAXED);
        try {
            launches();
        } catch (const Failure&) {
            driver().cuStreamEndCapture.pointer(stream_, &graph);
            throw;
        }
        call(driver().cuStreamEndCapture, stream_, &graph);
    }

    CUstream stream_;
};
#endif

class CuptiCounterReader final : public CounterReader {
public:
    CuptiCounterReader(int ordinal, CUstream stream) : ordinal_(ordinal), stream_(stream) {}

    std::map<std::string, double> count(const Launches& launch) override {
        return read_counters(context(), ordinal_, [&] {
            launch();
            call(driver().cuStreamSynchronize, stream_);
        });
    }

private:
    int ordinal_;
    CUstream stream_;
};

}  // namespace

Abilities make_cuda_abilities(int ordinal, const std::string& hardware_id, gpu::Stream stream) {
    auto* const cuda_stream = reinterpret_cast<CUstream>(stream);
    return {.addresses = std::make_unique<CudaAddressMapper>(ordinal),
#if CUDA_VERSION >= 12080
            .graphs = std::make_unique<CudaGraphBuilder>(cuda_stream),
#endif
            .counters = std::make_unique<CuptiCounterReader>(ordinal, cuda_stream),
            .energy = make_nvidia_energy_meter(hardware_id)};
}

}  // namespace warpfit
