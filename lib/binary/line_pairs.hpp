#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "core/launch.hpp"

namespace warpfit::binary {

/// Raises each figure that a log gives to the other's, where that is larger.
void take_larger(KernelResources& figures, const KernelResources& other);

/// In a log, one line names a function and a later one, without a name, gives its figures. A
/// parallel build mixes the lines of several compilers, so this works out which figures may be
/// whose.
class LinePairs {
public:
    struct Figures {
        KernelResources largest;  ///< Of all the lines that may be the function's.
        bool certain = true;      ///< Those lines agree.
    };

    void name(std::size_t function);
    /// Whether a function has been named and still lacks its figures.
    bool waits() const { return !waiting_.empty(); }
    /// Returns the function that they most likely belong to. One must be waiting.
    std::size_t give(const KernelResources& figures);

    /// By function. One whose figures never came is absent.
    std::map<std::size_t, Figures> resolve() const;

private:
    struct Line {
        std::size_t function = 0;
        bool answered = false;
        std::optional<KernelResources> figures;  ///< None in a line that names a function.
    };

    std::vector<Line> lines_;
    std::vector<std::size_t> waiting_;  ///< Places in `lines_`.
};

}  // namespace warpfit::binary
