#include "replay/reachable_memory.hpp"

#include <cstring>
#include <deque>
#include <set>
#include <stdexcept>

#include "hooks/driver.hpp"

namespace warpfit::inject {
namespace {

constexpr std::uint64_t lowest_pointer = std::uint64_t{1} << 32;
constexpr std::uint64_t highest_pointer = std::uint64_t{1} << 47;
/// Data looks like a pointer too often to ask the driver about all of it. The driver keeps its
/// allocations together, so inside an allocation only words this near to it are tried.
constexpr std::uint64_t neighbourhood = std::uint64_t{1} << 38;
constexpr std::size_t max_false_pointers = 200'000;

class Search {
public:
    Search(std::uint64_t max_bytes, HostMemory host_memory)
        : bytes_left_(max_bytes), max_bytes_(max_bytes), host_memory_(host_memory) {}

    Snapshot run(const std::vector<std::string>& roots) && {
        for (const std::string& root : roots) {
            scan(root, lowest_pointer, highest_pointer);
        }
        for (; !unscanned_.empty(); unscanned_.pop_front()) {
            const std::uint64_t address = unscanned_.front();
            scan(found_.at(address),
                 std::max(address, lowest_pointer + neighbourhood) - neighbourhood,
                 address + neighbourhood);
        }
        return std::move(found_);
    }

private:
    void scan(const std::string& bytes, std::uint64_t low, std::uint64_t high) {
        for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size();
             at += sizeof(std::uint64_t)) {
            std::uint64_t word = 0;
            std::memcpy(&word, &bytes[at], sizeof word);
            if (word >= low && word < high && !is_known(word) &&
                false_pointers_.size() < max_false_pointers) {
                follow(word);
            }
        }
    }

    bool is_known(std::uint64_t word) const {
        return false_pointers_.contains(word) || contains(found_, word);
    }

    void follow(std::uint64_t pointer) {
        unsigned kind = 0;
        unsigned managed = 0;
        CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                           CU_POINTER_ATTRIBUTE_IS_MANAGED};
        void* answers[] = {&kind, &managed};
        if (try_call(driver().cuPointerGetAttributes, 2, questions, answers, pointer) !=
                CUDA_SUCCESS ||
            kind == 0) {
            false_pointers_.insert(pointer);
            return;
        }
        if (managed != 0 || (kind != CU_MEMORYTYPE_DEVICE && host_memory_ == HostMemory::refused)) {
            throw std::runtime_error(std::string("it uses ") +
                                     (managed != 0 ? "managed memory" : "the host's memory") +
                                     ", which cannot be replayed");
        }
        CUdeviceptr base = 0;
        std::size_t bytes = 0;
        call(driver().cuMemGetAddressRange, &base, &bytes, pointer);
        if (bytes > bytes_left_) {
            throw std::runtime_error("the memory that it can reach is past the size limit of " +
                                     std::to_string(max_bytes_ >> 20) +
                                     " MiB; run it on a smaller problem");
        }
        bytes_left_ -= bytes;
        found_.emplace(base, download(base, bytes));
        unscanned_.push_back(base);
    }

    std::uint64_t bytes_left_;
    std::uint64_t max_bytes_;
    HostMemory host_memory_;
    Snapshot found_;
    std::deque<std::uint64_t> unscanned_;
    std::set<std::uint64_t> false_pointers_;
};

}  // namespace

bool contains(const Snapshot& memory, std::uint64_t address) {
    const auto later = memory.upper_bound(address);
    return later != memory.begin() &&
           address < std::prev(later)->first + std::prev(later)->second.size();
}

Snapshot reachable_memory(const std::vector<std::string>& roots, std::uint64_t max_bytes,
                          HostMemory host_memory) {
    return Search(max_bytes, host_memory).run(roots);
}

std::string download(std::uint64_t address, std::size_t bytes) {
    std::string contents(bytes, '\0');
    call(driver().cuMemcpyDtoH, contents.data(), address, bytes);
    return contents;
}

}  // namespace warpfit::inject
