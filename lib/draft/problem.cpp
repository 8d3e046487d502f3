#include "draft/problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/launch_rules.hpp"
#include "draft/ranges.hpp"

namespace warpfit::draft {
namespace {

// Sizes start at these values, and the largest is halved until the limits below are met.
constexpr std::int64_t first_extent = 1 << 22;
constexpr std::int64_t first_block_count = 4096;
constexpr std::int64_t first_row_length = 1024;
constexpr std::int64_t first_trips = 16;
/// Loops are often shorter than their bounds say, so their steps shrink no extent below this.
constexpr std::int64_t least_extent = 128;

constexpr double max_threads_in_grid = 1 << 22;
constexpr double max_array_bytes = 1 << 27;
constexpr double max_steps = 1 << 28;
constexpr double max_shared_bytes = 48 << 10;
constexpr double max_blocks_in_y_or_z = 65535;

/// Unless it guards every subscript, a constant bound below this only singles out some threads.
constexpr std::int64_t least_constant_extent = 65;

bool grows_with(const Polynomial& value, const std::string& symbol) {
    return typical_value(value.substitute({{symbol, 1'000'000'000'000}})) > typical_value(value);
}

/// The largest of the bounds that the arguments set, or else of the constant ones.
std::optional<Polynomial> widest_bound(std::vector<Polynomial> bounds, bool guards_all) {
    std::erase_if(bounds, [&](const Polynomial& bound) {
        return bound.constant().value_or(INT64_MAX) < (guards_all ? 2 : least_constant_extent) ||
               typical_value(bound) < 0 || bound.has_name_starting(launch_names::threads) ||
               bound.has_name_starting(launch_names::grid) || bound.has_name_starting("#limit");
    });
    const auto rank = [](const Polynomial& bound) {
        return std::pair(bound.has_name_starting("$"), typical_value(bound));
    };
    if (bounds.empty()) {
        return std::nullopt;
    }
    Polynomial widest = std::ranges::max(bounds, {}, rank);
    for (const Polynomial& bound : bounds) {
        const bool is_new = !std::ranges::includes(widest.names(), bound.names());
        widest = is_new && rank(bound) == rank(widest) ? maximum(widest, bound) : widest;
    }
    return widest;
}

class ProblemGuesser {
public:
    ProblemGuesser(const Usage& usage, const BlockSpace& block, const LaunchSite& site)
        : usage_(usage), block_(block), site_(site) {
        const std::vector<std::string> reserved = LaunchRules().names();
        names_.insert(reserved.begin(), reserved.end());
        names_.insert("i");  // A fill's formula has it.
        for (const BlockTunable& tunable : block.tunables) {
            add_tunable(tunable);
        }
    }

    Problem guess() && {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            choose_grid(axis);
        }
        for (const Integer& integer : usage_.integers) {
            choose_integer(integer);
        }
        choose_index_fills();
        limit_rows();
        shrink_sizes();
        require_whole_blocks();
        for (const std::string& symbol : row_lengths_) {  // All configs must share one layout.
            meanings_[symbol] = for_any_block(meanings_[symbol]);
        }
        measure_arrays();
        constrain_block();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            problem_.block[axis] = resolved(block_.axes[axis].extent);
            problem_.grid[axis] = resolved(Polynomial::symbol(on_axis(launch_names::grid, axis)));
        }
        for (const auto& [path, largest] : usage_.integers) {
            problem_.integers[path] = resolved(Polynomial::symbol(scalar_symbol(path)));
        }
        for (auto& [array, fill] : problem_.index_fills) {
            fill.limit = for_any_block(fill.limit);
        }
        return std::move(problem_);
    }

private:
    std::string claim(std::string wish) {
        wish = wish.substr(wish.rfind('.') + 1, 48);
        wish = Expression::is_name(wish) ? wish : "n";
        std::string name = wish;
        for (int number = 2; !names_.insert(name).second; ++number) {
            name = wish + std::to_string(number);
        }
        return name;
    }

    Polynomial add_tunable(BlockTunable tunable) {
        tunable.name = claim(tunable.name);
        problem_.tunables.push_back(tunable);
        return meanings_[tunable.symbol] = Polynomial::symbol(tunable.name);
    }

    Polynomial add_size(ProblemSize size) {
        size.name = claim(size.name);
        problem_.sizes.push_back(size);
        return Polynomial::symbol(size.name);
    }

    /// In the spec's names. A symbol without a meaning, or one that leads in a circle, is 1.
    Polynomial resolved(Polynomial value) const {
        for (int round = 0; round < 6 && !value.is_unwieldy(); ++round) {
            value = value.substitute(meanings_);
        }
        for (const auto& [product, extent] : exact_products_) {
            const auto [factor, rest] = value.divide_terms(product);
            value = factor * extent + rest;
        }
        std::map<std::string, Polynomial> ones;
        for (const std::string& name : value.names()) {
            if (!names_.contains(name)) {
                ones[name] = 1;
            }
        }
        return value.substitute(ones);
    }

    /// At the sizes chosen so far, and the default config.
    double value_of(const Polynomial& value) const {
        return resolved(value).evaluate([&](const std::string& name) {
            const auto size = std::ranges::find(problem_.sizes, name, &ProblemSize::name);
            return static_cast<double>(
                size != problem_.sizes.end()
                    ? size->value
                    : std::ranges::find(problem_.tunables, name, &BlockTunable::name)->chosen);
        });
    }

    /// In sizes alone: the value for the block that makes it largest.
    Polynomial for_any_block(const Polynomial& value) const {
        Polynomial largest = resolved(value);
        for (const BlockTunable& tunable : problem_.tunables) {
            const auto ends = {tunable.chosen, tunable.candidates.front(),
                               tunable.candidates.back()};
            const auto with = [&](std::int64_t extent) {
                return largest.substitute({{tunable.name, extent}});
            };
            largest =
                with(std::ranges::max(ends, {}, [&](auto end) { return value_of(with(end)); }));
        }
        return largest;
    }

    bool any_use(const std::function<bool(const Use&)>& test,
                 Array::Kind kind = Array::Kind::global) const {
        return std::ranges::any_of(usage_.uses, [&](const Use& use) {
            return usage_.arrays[use.array].kind == kind && use.end && test(use);
        });
    }

    std::string axis_name(std::string_view alone, std::string_view stem, std::size_t axis) const {
        const bool has_rows = usage_.launch_atoms.contains(on_axis(launch_names::index, 1)) ||
                              usage_.launch_atoms.contains(on_axis(launch_names::group, 1));
        return has_rows && site_.axes > 1 ? on_axis(stem, axis) : std::string(alone);
    }

    Polynomial invent_extent(std::size_t axis) {
        return add_size(
            {axis_name("n", "n", axis), first_extent, false,
             fmt::format("the kernel tests no bound on {}, so this is the grid's extent",
                         "xyz"[axis])});
    }

    void choose_grid(std::size_t axis) {
        const std::string threads = on_axis(launch_names::threads, axis);
        const Polynomial& block = block_.axes[axis].extent;
        Polynomial grid = 1;
        const auto reads = [&](std::string_view name) {
            return !block_.axes[axis].is_absent &&
                   usage_.launch_atoms.contains(on_axis(name, axis));
        };
        if (reads(launch_names::index)) {
            const bool is_guarded = !any_use([&](auto& use) { return use.end->mentions(threads); });
            auto extent = widest_bound(usage_.thread_bounds[axis], is_guarded);
            const auto row =
                std::ranges::find(usage_.strides, Polynomial::symbol(threads), &Stride::span);
            extent = extent                        ? extent
                     : row != usage_.strides.end() ? row->stride
                                                   : invent_extent(axis);
            extents_.push_back(meanings_[threads] = *extent);
            if (!is_guarded) {
                whole_blocks_.push_back({*extent, block, threads});
            }
            const bool strides = axis == 0 && usage_.has_grid_stride_loop[0] && is_guarded;
            grid = rounded_up_quotient(
                *extent, strides
                             ? block * add_tunable({"items", false, "#items", {1, 2, 4, 8, 16}, 1})
                             : block);
        } else if (reads(launch_names::group)) {
            extents_.push_back(grid = count_of_blocks(axis));
        }
        meanings_[on_axis(launch_names::grid, axis)] = grid;
    }

    /// For a kernel that indexes by blockIdx, and not by the thread's place in the grid.
    Polynomial count_of_blocks(std::size_t axis) {
        if (const auto bound = widest_bound(usage_.group_bounds[axis], false)) {
            const Atom* tiles = bound->as_atom();
            const Polynomial grid = Polynomial::symbol(on_axis(launch_names::grid, axis));
            if (tiles != nullptr && tiles->kind == Atom::Kind::rounded_up_quotient &&
                any_use([&](auto& use) {
                    return use.end->coefficient_of(grid * tiles->operands[1]) != 0;
                })) {
                whole_blocks_.push_back({tiles->operands[0], tiles->operands[1]});
            }
            return *bound;
        }
        if (const auto argument = site_.grid_argument[axis];
            argument && *argument < usage_.inputs.size() &&
            usage_.inputs[*argument].type.is_integer()) {
            return Polynomial::symbol(scalar_symbol(usage_.inputs[*argument].name));
        }
        const Polynomial& block = block_.axes[axis].extent;
        std::optional<Polynomial> tile;
        for (const Use& use : block.constant() ? std::vector<Use>() : usage_.uses) {
            const Polynomial step =
                use.offset.coefficient_of(Polynomial::symbol(on_axis(launch_names::group, axis)));
            const auto blocks =
                quotient(step, block * item_bytes(usage_.arrays[use.array].item)).constant();
            if (step.mentions(block.text()) && (!tile || blocks > 0)) {
                tile = block * std::max<std::int64_t>(1, blocks.value_or(1));
            }
        }
        if (!tile) {
            return add_size(
                {axis_name("blocks", "blocks_", axis), first_block_count, false,
                 fmt::format("the kernel tests no bound on its block's {}", "xyz"[axis])});
        }
        const Polynomial extent = invent_extent(axis);
        whole_blocks_.push_back({extent, *tile});
        return rounded_up_quotient(extent, *tile);
    }

    void choose_integer(const Integer& integer) {
        const std::string& path = integer.path;
        const std::string symbol = scalar_symbol(path);
        const std::size_t place =
            std::ranges::find(usage_.inputs, path, &Input::name) - usage_.inputs.begin();
        std::int64_t given = 0;
        if (place < site_.arguments.size() && place < usage_.inputs.size()) {
            given = site_.arguments[place].value_or(Constant()).whole();
            given = given > integer.largest || given < 0 ? 0 : given;
        }
        const auto grows = [&](const Polynomial& bound) { return grows_with(bound, symbol); };
        const auto row =
            std::ranges::find(usage_.strides, Polynomial::symbol(symbol), &Stride::stride);
        const bool is_extent = std::ranges::any_of(extents_, grows);
        const bool bounds_loop = std::ranges::any_of(usage_.loop_bounds, grows);
        constexpr std::size_t max_sizes = 12;
        if ((is_extent || bounds_loop) && problem_.sizes.size() < max_sizes) {
            const bool is_given = given > 0;
            meanings_[symbol] =
                add_size({path,
                          is_given                      ? given
                          : is_extent                   ? first_extent
                          : row != usage_.strides.end() ? first_row_length
                                                        : first_trips,
                          is_given, is_extent ? "bounds the grid" : "bounds a loop"});
        } else if (row != usage_.strides.end() && !row->span.mentions(symbol)) {
            Polynomial widest = row->span;
            for (const Stride& other : usage_.strides) {
                if (other.stride == row->stride &&
                    typical_value(other.span) > typical_value(widest)) {
                    widest = other.span;
                }
            }
            meanings_[symbol] = widest.positive_terms();
            row_lengths_.push_back(symbol);
        } else if (given == 0 && std::ranges::any_of(usage_.bounds_within_block, grows)) {
            meanings_[symbol] = block_.axes[0].extent.substitute(block_.default_values());
        } else {
            meanings_[symbol] = std::max<std::int64_t>(given, 1);
        }
    }

    void choose_index_fills() {
        using Kind = IndexFill::Kind;
        for (const auto& [begins, ends] : usage_.segments) {
            problem_.index_fills[ends].kind = Kind::segment_ends;
            problem_.index_fills[begins].kind = Kind::segment_begins;
        }
        const Polynomial main_extent = extents_.empty() ? first_row_length : extents_[0];
        for (std::size_t array = 0; array < usage_.arrays.size(); ++array) {
            const std::string limit = limit_symbol(array);
            const auto mentions = [&](const Polynomial& value) { return value.mentions(limit); };
            const auto indexes = [&](const Use& use) { return mentions(*use.end); };
            const auto scatters = [&](const Use& use) {
                return use.writes && !use.is_atomic && indexes(use);
            };
            const auto leaves = usage_.arrays[array].item.leaves();
            const std::int64_t bytes = leaves.empty() ? 1 : leaves[0]->bytes;
            const Polynomial items =
                rounded_up_quotient(reach_of(array), item_bytes(usage_.arrays[array].item));
            IndexFill fill;
            if (problem_.index_fills.contains(array)) {
                fill = problem_.index_fills[array];
                fill.limit = items * segment_length + 1;
            } else if (std::ranges::any_of(usage_.loop_bounds, mentions) ||
                       (bytes > 1 && any_use(indexes, Array::Kind::fixed_length))) {
                fill.limit = segment_length;
            } else if (bytes < 4 &&
                       (any_use(indexes) || any_use(indexes, Array::Kind::fixed_length))) {
                fill.limit = 128;
            } else if (any_use(indexes)) {
                fill = any_use(scatters) ? IndexFill{Kind::identity, items}
                                         : IndexFill{Kind::random, main_extent};
            } else {
                meanings_[limit] = 100;  // As the default fill has it.
                continue;
            }
            meanings_[limit] = fill.limit;
            problem_.index_fills[array] = fill;
        }
    }

    Polynomial reach_of(std::size_t array) const {
        Polynomial reach = 0;
        for (const Use& use : usage_.uses) {
            if (use.array == array && use.end && typical_value(*use.end) > typical_value(reach)) {
                reach = *use.end;
            }
        }
        return reach;
    }

    /// With `a[i * 512 + j]` and `j < n`, rows would overlap at a larger n.
    void limit_rows() {
        for (ProblemSize& size : problem_.sizes) {
            std::int64_t most = INT64_MAX;
            for (const auto& [stride, span] : usage_.strides) {
                if (stride.constant() &&
                    resolved(span).positive_terms() == Polynomial::symbol(size.name)) {
                    most = std::min(most, *stride.constant());
                }
            }
            if (most < INT64_MAX && (!size.is_given || size.value <= most)) {
                size.value = size.is_given ? size.value : most;
                problem_.constraints.push_back(fmt::format("{} <= {}", size.name, most));
            }
        }
    }

    void shrink_sizes() {
        Polynomial threads = block_.threads();
        std::vector<std::pair<Polynomial, double>> limits;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const Polynomial blocks = Polynomial::symbol(on_axis(launch_names::grid, axis));
            threads = threads * blocks;
            limits.emplace_back(axis == 0 ? 0 : for_any_block(blocks), max_blocks_in_y_or_z);
        }
        limits.emplace_back(threads, max_threads_in_grid);
        for (const auto& [path, largest] : usage_.integers) {
            limits.emplace_back(Polynomial::symbol(scalar_symbol(path)), largest / 2);
        }
        for (const Use& use : usage_.uses) {
            const Array& array = usage_.arrays[use.array];
            limits.emplace_back(use.end.value_or(0), array.kind == Array::Kind::global
                                                         ? max_array_bytes
                                                     : array.kind == Array::Kind::dynamic_shared
                                                         ? max_shared_bytes
                                                         : static_cast<double>(array.bytes));
            limits.emplace_back(threads * use.repeats, max_steps);
        }
        std::set<std::string> seen;
        for (const auto& [measure, most] : limits) {
            if (seen.insert(fmt::format("{} {}", measure.text(), most)).second) {
                shrink(resolved(measure), most);
            }
        }
    }

    void shrink(const Polynomial& measure, double most) {
        while (value_of(measure) > most * 1.01) {
            ProblemSize* largest = nullptr;
            for (ProblemSize& size : problem_.sizes) {
                const auto halved = measure.substitute({{size.name, size.value / 2}});
                const std::int64_t least =
                    most == max_steps && size.value > first_trips ? least_extent : 4;
                if (!size.is_given && size.value > least && value_of(halved) < value_of(measure) &&
                    (largest == nullptr || size.value >= largest->value)) {
                    largest = &size;
                }
            }
            if (largest == nullptr) {
                return;
            }
            largest->value /= 2;
        }
    }

    void require_whole_blocks() {
        for (const auto& [extent, block, threads] : whole_blocks_) {
            const auto size =
                std::ranges::find(problem_.sizes, resolved(extent).text(), &ProblemSize::name);
            if (size != problem_.sizes.end() && !size->is_given && value_of(block) >= 1) {
                size->value =
                    static_cast<std::int64_t>(value_of(rounded_up_quotient(extent, block) * block));
            }
            const Polynomial rest = resolved(remainder(extent, block));
            if (value_of(rest) != 0) {
                meanings_[threads] = extent + block;
            } else if (rest != 0) {
                problem_.constraints.push_back(rest.bare_text() + " == 0");
                exact_products_.emplace_back(resolved(rounded_up_quotient(extent, block) * block),
                                             resolved(extent));
            }
        }
    }

    void measure_arrays() {
        problem_.fallback_items = 1;
        for (const Polynomial& extent : extents_) {
            problem_.fallback_items = problem_.fallback_items * for_any_block(extent);
        }
        problem_.fallback_items =
            larger(problem_.fallback_items.positive_terms(), first_row_length);
        for (std::size_t array = 0; array < usage_.arrays.size(); ++array) {
            problem_.extents.push_back(extent_of(array));
            if (usage_.arrays[array].kind == Array::Kind::global) {
                problem_.fallback_items =
                    larger(problem_.fallback_items,
                           rounded_up_quotient(for_any_block(problem_.extents.back().bytes),
                                               item_bytes(usage_.arrays[array].item)));
            }
        }
    }

    Polynomial larger(const Polynomial& a, const Polynomial& b) const {
        return value_of(b) > value_of(a) ? b : a;
    }

    Problem::Extent extent_of(std::size_t array) const {
        const bool is_global = usage_.arrays[array].kind == Array::Kind::global;
        const Polynomial for_each_block = Polynomial::symbol(on_axis(launch_names::grid, 0)) *
                                          item_bytes(usage_.arrays[array].item);
        Problem::Extent extent{.is_bounded = true};
        std::size_t uses = 0;
        std::size_t uses_by_block = 0;
        for (const Use& use : usage_.uses) {
            if (use.array != array) {
                continue;
            }
            ++uses;
            uses_by_block += use.end == for_each_block && !use.reads ? 1 : 0;
            extent.is_bounded = extent.is_bounded && use.end;
            const Polynomial end = use.end.value_or(0);
            extent.bytes = covering(
                extent.bytes, is_global ? for_any_block(end).positive_terms() : resolved(end));
        }
        extent.is_bounded = extent.is_bounded && uses > 0;
        if (uses > 0 && uses_by_block == uses &&
            resolved(for_each_block) != for_any_block(for_each_block)) {
            extent = {resolved(for_each_block), true, true};
        }
        return extent;
    }

    /// `max(a, b)`, unless one is so far ahead that it is the larger at any likely size.
    Polynomial covering(const Polynomial& a, const Polynomial& b) const {
        Polynomial both = maximum(a, b);
        const double x = value_of(a);
        const double y = value_of(b);
        if (both == a || both == b || both.text().size() > 80 || x >= 2 * y || y >= 2 * x ||
            std::ranges::includes(a.names(), b.names())) {
            return both == a || both == b ? both : larger(a, b);
        }
        return both;
    }

    void constrain_block() {
        const Polynomial threads = resolved(block_.threads());
        const bool has_define = std::ranges::any_of(problem_.tunables, &BlockTunable::is_define);
        std::set<std::string> within_shared_arrays;
        for (std::size_t index = 0; index < usage_.arrays.size(); ++index) {
            const Array& array = usage_.arrays[index];
            const auto& [bytes, is_bounded, by_block] = problem_.extents[index];
            const std::int64_t item = item_bytes(array.item);
            if (array.kind == Array::Kind::dynamic_shared) {
                const Polynomial given = site_.shared_bytes.value_or(Constant()).whole();
                Polynomial needed =
                    is_bounded ? bytes.positive_terms() : larger(bytes, threads * item);
                needed = value_of(needed) > max_shared_bytes ? threads * item : needed;
                problem_.shared_bytes =
                    covering(problem_.shared_bytes,
                             larger(needed, given) == needed ? needed : maximum(needed, given));
            } else if (array.kind == Array::Kind::fixed_length && !has_define &&
                       !bytes.constant() && value_of(bytes) <= static_cast<double>(array.bytes)) {
                within_shared_arrays.insert(fmt::format(
                    "{} <= {}", rounded_up_quotient(bytes, item).bare_text(), array.bytes / item));
            }
        }
        std::ranges::copy(within_shared_arrays, back_inserter(problem_.constraints));
        if (block_.tunables.size() > 1 || (threads.as_atom() == nullptr && !threads.constant())) {
            problem_.constraints.insert(
                problem_.constraints.begin(),
                fmt::format("{} <= {} <= {}", std::min(32.0, value_of(threads)), threads.text(),
                            block_.max_threads));
        } else if (!block_.tunables.empty()) {
            std::erase_if(problem_.tunables[0].candidates,
                          [&](std::int64_t extent) { return extent > block_.max_threads; });
        }
    }

    /// An extent that blocks must divide, since some thread would go past it.
    struct WholeBlocks {
        Polynomial extent;
        Polynomial block;
        std::string threads;  ///< The symbol to enlarge if the default block does not divide it.
    };

    const Usage& usage_;
    const BlockSpace& block_;
    const LaunchSite& site_;
    Problem problem_;
    std::set<std::string> names_;                 ///< Those of the spec.
    std::map<std::string, Polynomial> meanings_;  ///< Of the interpreter's symbols.
    std::vector<Polynomial> extents_;             ///< Of the grid, in threads or else in blocks.
    std::vector<std::string> row_lengths_;        ///< The symbols of the integers that are pitches.
    std::vector<WholeBlocks> whole_blocks_;
    /// `ceil_div(n, bx) * bx` and `n`, where a constraint makes them equal.
    std::vector<std::pair<Polynomial, Polynomial>> exact_products_;
};

}  // namespace

Problem guess_problem(const Usage& usage, const BlockSpace& block, const LaunchSite& site) {
    return ProblemGuesser(usage, block, site).guess();
}

}  // namespace warpfit::draft
