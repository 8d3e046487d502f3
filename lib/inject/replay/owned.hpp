#pragma once

#include <utility>

#include "hooks/driver.hpp"

namespace warpfit::inject {

/// One of the driver's handles or allocations, which is released with this object. It may be null.
template <class Handle>
class Owned {
public:
    Owned() = default;
    Owned(Handle handle, const Entry<CUresult (*)(Handle)>& release)
        : handle_(handle), release_(release.pointer) {}
    Owned(Owned&& other) noexcept
        : handle_(std::exchange(other.handle_, {})), release_(other.release_) {}
    ~Owned() {
        if (handle_ != Handle{}) {
            release_(handle_);
        }
    }

    Handle get() const { return handle_; }

private:
    Handle handle_{};
    CUresult (*release_)(Handle) = nullptr;
};

/// The handle that `make` puts in its first argument.
template <class Handle, class Pointer, class... Arguments>
Owned<Handle> make_owned(const Entry<CUresult (*)(Handle)>& release, const Entry<Pointer>& make,
                         Arguments... arguments) {
    Handle handle{};
    call(make, &handle, arguments...);
    return {handle, release};
}

}  // namespace warpfit::inject
