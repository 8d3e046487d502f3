#pragma once

namespace warpfit {

/// A function of a vendor's library, with the name that error messages give it.
template <class Pointer>
struct Entry {
    const char* name;
    Pointer pointer = nullptr;
};

}  // namespace warpfit
