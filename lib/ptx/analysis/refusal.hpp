#pragma once

#include <cstddef>
#include <stdexcept>

namespace warpfit::ptx {

/// Ends an analysis that cannot show a kernel to be safe. The message is a clause about the kernel,
/// such as "it calls malloc, which the PTX does not define". It never leaves this module.
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Bounds the time of analyses whose worst case is quadratic. A step is about one instruction seen.
class Effort {
public:
    explicit Effort(std::size_t steps) : left_(steps) {}

    void spend(std::size_t steps) {
        if (steps > left_) {
            left_ = 0;
            throw Refusal("it is too large to analyse");
        }
        left_ -= steps;
    }
    std::size_t left() const { return left_; }

private:
    std::size_t left_;
};

}  // namespace warpfit::ptx
