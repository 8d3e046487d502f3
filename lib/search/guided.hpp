#pragma once

#include "search/search.hpp"

namespace warpfit {

/// The search that a model of the results so far guides.
std::unique_ptr<Search> make_guided_search(const Space& space, const SearchOptions& options);

}  // namespace warpfit
