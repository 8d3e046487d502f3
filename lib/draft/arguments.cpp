#include "draft/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"

namespace warpfit::draft {
namespace {

/// Keeps products and quotients finite, and differs from what most kernels treat specially.
constexpr double guessed_real = 0.5;
/// Atomic additions of reals round differently in each order.
constexpr double tolerance_of_atomic_sums = 0.01;

/// A spec's arrays hold numbers, so an array of structs is one of its first real member's type, or
/// else of its first integer's.
ElementType element_of(const Type& item, bool holds_indices) {
    std::vector<const Type*> numbers = item.leaves();
    std::erase_if(numbers, [](const Type* leaf) { return leaf->kind != Type::Kind::number; });
    const auto preferred = std::ranges::find(numbers, holds_indices, &Type::is_integer);
    return numbers.empty() ? ElementType::uint8
                           : (preferred != numbers.end() ? *preferred : numbers[0])->element;
}

class ArgumentDrafter {
public:
    ArgumentDrafter(const Usage& usage, const Problem& problem, std::vector<Guess>& guesses)
        : usage_(usage), problem_(problem), guesses_(guesses) {}

    OrderedJson input(const Input& input, const std::optional<Constant>& given) {
        if (input.kind == Input::Kind::local_memory) {
            return {{"name", input.name}, {"memory", "local"}};
        }
        const bool is_variable = input.kind == Input::Kind::constant_memory;
        if (is_variable && input.type.kind == Type::Kind::array) {
            OrderedJson array =
                this->array(input.name, input.name, *input.type.target, input.type.bytes);
            array["memory"] = "constant";
            return array;
        }
        OrderedJson argument = value(input.name, input.name, input.type, given);
        if (is_variable) {
            argument["memory"] = "constant";
        }
        return argument;
    }

private:
    OrderedJson value(const std::string& name, const std::string& path, const Type& type,
                      const std::optional<Constant>& given = {}) {
        if (type.kind == Type::Kind::pointer) {
            return array(name, path, *type.target);
        }
        if (type.kind == Type::Kind::number) {
            return {{"name", name},
                    {"type", to_string(type.element)},
                    {"value", number(path, type, given)}};
        }
        if (type.kind == Type::Kind::array) {
            OrderedJson item = value(name, path + "[]", *type.target);
            item["length"] =
                type.bytes / type.target->bytes * item.value("length", std::int64_t{1});
            return item;
        }
        OrderedJson fields = OrderedJson::array();
        std::int64_t natural_alignment = 1;
        for (const Member& member : type.members) {
            natural_alignment = std::max(natural_alignment, member.type.alignment);
            fields.push_back(member.name.empty()
                                 ? value(fmt::format("base{}", fields.size()), path, member.type)
                                 : value(member.name, path + "." + member.name, member.type));
        }
        if (fields.empty()) {
            fields.push_back(
                {{"name", "bytes"}, {"type", "uint8"}, {"length", type.bytes}, {"value", 0}});
            if (type.kind == Type::Kind::unknown) {
                guesses_.push_back(
                    {path, fmt::format("all zeros, since the members of {} could not be read",
                                       type.name)});
            }
        }
        OrderedJson record = {{"name", name}, {"type", "struct"}};
        if (type.alignment > natural_alignment) {
            record["align"] = type.alignment;
        }
        record["fields"] = std::move(fields);
        return record;
    }

    OrderedJson number(const std::string& path, const Type& type,
                       const std::optional<Constant>& given) {
        const auto integer = problem_.integers.find(path);
        const OrderedJson value = integer != problem_.integers.end() ? formula_of(integer->second)
                                  : type.is_integer()
                                      ? OrderedJson(1)
                                      : OrderedJson(given ? given->value : guessed_real);
        if (!value.is_string()) {
            const bool is_given = given && value == given->value;
            guesses_.push_back(
                {path, value.dump() + (is_given ? ", from the launch in the source" : "")});
        } else if (value != path.substr(path.rfind('.') + 1)) {
            guesses_.push_back({path, value.get<std::string>() + ", the length of a row"});
        }
        return value;
    }

    struct Habits {
        bool reads = false;
        bool writes = false;
        bool is_atomic = false;
        bool is_only_counted = true;  ///< Nothing but atomic operations reads it.
        bool is_unordered = false;    ///< Where an item goes depends on an atomic counter.
    };

    Habits habits_of(std::size_t array) const {
        Habits habits;
        for (const Use& use : usage_.uses) {
            if (use.array == array) {
                habits.reads |= use.reads;
                habits.writes |= use.writes;
                habits.is_atomic |= use.is_atomic;
                habits.is_only_counted &= use.is_atomic || !use.reads;
                habits.is_unordered |=
                    use.writes && std::ranges::any_of(use.offset.names(), [&](const auto& name) {
                        return usage_.tickets.contains(name);
                    });
            }
        }
        return habits;
    }

    OrderedJson array(const std::string& name, const std::string& path, const Type& item,
                      std::int64_t fixed_bytes = 0) {
        const auto leaves = item.leaves();
        if (item.name == "a function" || std::ranges::any_of(leaves, [](const Type* leaf) {
                return leaf->kind == Type::Kind::pointer;
            })) {
            throw InputError(fmt::format(
                "{} points to {}, which a spec cannot describe; `warpfit capture` takes such a "
                "launch from a running program",
                path, item.name == "a function" ? item.name : "more pointers"));
        }
        const std::size_t index =
            std::ranges::find(usage_.arrays, path, &Array::path) - usage_.arrays.begin();
        const bool is_followed = index < usage_.arrays.size();
        const Problem::Extent extent = is_followed ? problem_.extents[index] : Problem::Extent();
        const Habits habits = is_followed ? habits_of(index) : Habits{true, true};
        const auto fill = problem_.index_fills.find(index);
        const ElementType element = element_of(item, fill != problem_.index_fills.end());
        const auto element_bytes = static_cast<std::int64_t>(size_of(element));

        const Polynomial items = extent.is_bounded
                                     ? rounded_up_quotient(extent.bytes, item_bytes(item))
                                     : problem_.fallback_items;
        const Polynomial count = fixed_bytes > 0 ? fixed_bytes / element_bytes
                                                 : items * (item_bytes(item) / element_bytes);
        const bool writes = habits.writes && !item.is_const && fixed_bytes == 0;
        const std::string access = !writes ? "read" : habits.reads ? "read_write" : "write";
        OrderedJson array = {{"name", name},
                             {"type", to_string(element)},
                             {"count", formula_of(count)},
                             {"access", access}};
        std::vector<std::string> remarks = {
            access,
            fmt::format("{} items{}", count.bare_text(),
                        extent.is_bounded || fixed_bytes > 0 ? ""
                        : habits.reads || habits.writes ? " (its subscripts have no known bound)"
                                                        : " (no use of it was found)")};
        if (item.bytes == 0 && item.name != "void") {
            remarks.push_back(fmt::format("{} bytes for each {}", assumed_item_bytes, item.name));
        }
        if (fill != problem_.index_fills.end() && access != "write") {
            remarks.push_back(add_fill(fill->second, array));
        } else if (habits.is_atomic && habits.is_only_counted && writes) {
            array["fill"] = 0;
            remarks.emplace_back("starts at 0");
        }
        if (writes && habits.is_atomic && !is_integer(element)) {
            array["tolerance"] = tolerance_of_atomic_sums;
            remarks.emplace_back("within 1%, as atomics add in any order");
        } else if (writes && (extent.has_an_item_for_each_block || habits.is_unordered)) {
            array["compare"] = habits.is_unordered ? "sorted" : "sum";
            remarks.emplace_back(habits.is_unordered ? "compared in sorted order"
                                                     : "compared by its sum");
        }
        guesses_.push_back({path, fmt::to_string(fmt::join(remarks, ", "))});
        return array;
    }

    static std::string add_fill(const IndexFill& fill, OrderedJson& array) {
        if (fill.kind == IndexFill::Kind::random) {
            array["fill"]["random"] = {0, formula_of(fill.limit)};
            return "random indices below " + fill.limit.bare_text();
        }
        if (fill.kind == IndexFill::Kind::identity) {
            array["fill"]["formula"] = "i";
            return "the indices 0, 1, 2, ...";
        }
        array["fill"]["formula"] =
            fmt::format("{} * {}", segment_length,
                        fill.kind == IndexFill::Kind::segment_ends ? "(i + 1)" : "i");
        return fmt::format("the bounds of segments of {} items", segment_length);
    }

    const Usage& usage_;
    const Problem& problem_;
    std::vector<Guess>& guesses_;
};

}  // namespace

OrderedJson formula_of(const Polynomial& value) {
    return value.constant() ? OrderedJson(*value.constant()) : OrderedJson(value.bare_text());
}

OrderedJson draft_arguments(const Usage& usage, const Problem& problem, const LaunchSite& site,
                            std::vector<Guess>& guesses) {
    ArgumentDrafter drafter(usage, problem, guesses);
    OrderedJson arguments = OrderedJson::array();
    for (const Input& input : usage.inputs) {
        const std::size_t place = arguments.size();
        arguments.push_back(drafter.input(
            input, place < site.arguments.size() ? site.arguments[place] : std::nullopt));
    }
    return arguments;
}

}  // namespace warpfit::draft
