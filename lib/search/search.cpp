#include "search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "search/guided.hpp"
#include "search/stopping_rule.hpp"
#include "search/untried.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_exhaustive = 1'000'000;

class ExhaustiveSearch final : public Search {
public:
    ExhaustiveSearch(const Space& space, bool from_the_end) {
        auto points = space.list(max_exhaustive);
        if (!points) {
            throw InputError(fmt::format(
                "the space is too large for an exhaustive search, which takes at most {} configs; "
                "narrow it, or use the guided search",
                max_exhaustive));
        }
        points_ = std::move(*points);
        if (from_the_end) {
            std::ranges::reverse(points_);
        }
    }

    std::vector<Point> ask(std::size_t count) override {
        std::vector<Point> asked;
        for (; asked.size() < count && next_ < points_.size(); ++next_) {
            if (!told_.contains(points_[next_])) {
                asked.push_back(points_[next_]);
            }
        }
        return asked;
    }

    void tell(const Point& point, std::optional<double>, std::optional<CompiledFacts>) override {
        told_.insert(point);
    }

    bool converged() const override { return false; }
    bool has_listed_space() const override { return true; }

private:
    std::vector<Point> points_;
    std::size_t next_ = 0;
    PointSet told_;
};

class RandomSearch final : public Search {
public:
    RandomSearch(const Space& space, std::uint64_t seed)
        : untried_(space), stopping_(untried_), random_(seed) {}

    std::vector<Point> ask(std::size_t count) override {
        std::vector<Point> asked = untried_.draw(count, random_);
        for (const Point& point : asked) {
            untried_.take(point);
        }
        return asked;
    }

    void tell(const Point& point, std::optional<double> time,
              std::optional<CompiledFacts>) override {
        untried_.take(point);
        stopping_.record(time);
    }

    bool converged() const override { return stopping_.converged(); }
    bool has_listed_space() const override { return untried_.listed().has_value(); }

private:
    Untried untried_;
    StoppingRule stopping_;
    std::mt19937_64 random_;
};

}  // namespace

std::unique_ptr<Search> make_search(const Space& space, const SearchOptions& options) {
    if (options.strategy == Strategy::exhaustive) {
        return std::make_unique<ExhaustiveSearch>(space, options.from_the_end);
    }
    if (options.strategy == Strategy::random) {
        return std::make_unique<RandomSearch>(space, options.seed);
    }
    return make_guided_search(space, options);
}

}  // namespace warpfit
