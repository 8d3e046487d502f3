#include "draft/launch_site.hpp"

#include <algorithm>

namespace warpfit::draft {
namespace {

/// An expression in a function's body.
struct HostExpression {
    const Function* function = nullptr;
    Tokens tokens;
};

/// Follows a host variable back to the value that it was last given, through callers too.
class HostValues {
public:
    explicit HostValues(const Outline& outline) : outline_(outline), types_(outline) {}

    std::optional<Constant> value(const HostExpression& expression) {
        const Nesting nesting(depth_);
        if (nesting.too_deep() || --steps_left_ < 0) {
            return std::nullopt;
        }
        return types_.evaluate(expression.tokens, [&](const std::string& name) {
            const auto dot = name.find('.');
            if (dot == std::string::npos) {
                const auto given = definition(expression, name);
                return given ? value(*given) : types_.constant(name);
            }
            const auto axis = std::string_view("xyz").find(name.substr(dot + 1));
            const auto parts = components(expression, name.substr(0, dot));
            return axis < parts.size() ? value(parts[axis]) : std::nullopt;
        });
    }

    /// The extents of a `dim3`, or of a number that stands for one. Three without tokens if they
    /// cannot be told.
    std::vector<HostExpression> components(const HostExpression& expression) {
        Tokens tokens = expression.tokens;
        if (tokens.size() == 1 && is_name_at(tokens, 0)) {
            return components(expression, tokens[0].text);
        }
        const std::size_t open = is_name_at(tokens, 0) ? 1 : 0;
        if (is_one_of(text_at(tokens, open), "( {") && closing(tokens, open) + 1 == tokens.size()) {
            const bool calls_function = open == 1 && !is_one_of(tokens[0].text, "dim3 make_uint3");
            tokens = calls_function ? Tokens() : slice(tokens, open + 1, tokens.size() - 1);
        }
        std::vector<HostExpression> parts;
        for (const Tokens part : split_list(tokens)) {
            parts.push_back({expression.function, part});
        }
        parts.resize(parts.empty() ? 3 : parts.size());
        return parts;
    }

private:
    std::vector<HostExpression> components(const HostExpression& place, const std::string& name) {
        const Nesting nesting(depth_);
        const auto whole = nesting.too_deep() ? HostExpression() : definition(place, name);
        if (!whole && place.tokens.size() == 1 && types_.constant(name)) {
            return {place};
        }
        std::vector<HostExpression> parts =
            whole ? components(*whole) : std::vector<HostExpression>(3);
        const Tokens earlier = before(place);
        for (std::size_t at = 0; at < earlier.size(); ++at) {
            const auto axis = std::string_view("xyz").find(text_at(earlier, at + 2));
            if (earlier[at].text == name && text_at(earlier, at + 1) == "." && axis < 3 &&
                text_at(earlier, at + 3) == "=") {
                parts.resize(std::max(parts.size(), axis + 1));
                parts[axis] = {place.function, value_from(earlier, at + 4)};
            }
        }
        return parts;
    }

    static Tokens before(const HostExpression& place) {
        return place.tokens.empty() ? Tokens()
                                    : Tokens(place.function->body.data(), place.tokens.data());
    }

    static Tokens value_from(Tokens tokens, std::size_t at) {
        return slice(tokens, at, find_outside_brackets(tokens, "; , )", at));
    }

    /// Nothing if it is no local variable or parameter; no tokens if its value cannot be told.
    std::optional<HostExpression> definition(const HostExpression& place, const std::string& name) {
        const Tokens earlier = before(place);
        for (std::size_t at = earlier.size(); at-- > 0;) {
            const std::string_view next = text_at(earlier, at + 1);
            if (earlier[at].text != name || is_one_of(text_at(earlier, at - 1), ". ->")) {
                continue;
            }
            if (is_one_of(next, "= ( {")) {
                return HostExpression{place.function,
                                      next == "="
                                          ? value_from(earlier, at + 2)
                                          : slice(earlier, at + 1, closing(earlier, at + 1) + 1)};
            }
            if (text_at(earlier, at - 1) == "&" || is_one_of(next, "+= -= *= /= <<= >>=")) {
                return HostExpression();
            }
        }
        if (place.function == nullptr) {
            return HostExpression();
        }
        const auto& parameters = place.function->parameters;
        const auto parameter = std::ranges::find(parameters, name, &Declaration::name);
        return parameter == parameters.end()
                   ? std::nullopt
                   : std::optional(argument_of(*place.function, parameter - parameters.begin()));
    }

    HostExpression argument_of(const Function& callee, std::size_t place) const {
        for (const Function& caller : outline_.functions) {
            const Tokens body = caller.body;
            const std::size_t at =
                std::ranges::find(body, callee.name, &Token::text) - body.begin();
            const std::size_t open = closing_angle(body, at + 1).value_or(at) + 1;
            const auto arguments = split_list(slice(body, open + 1, closing(body, open)));
            if (&caller != &callee && text_at(body, open) == "(" && place < arguments.size()) {
                return {&caller, arguments[place]};
            }
        }
        return {};
    }

    const Outline& outline_;
    TypeScope types_;
    int depth_ = 0;
    int steps_left_ = 2000;
};

struct WrittenLaunch {
    std::vector<Tokens> configuration;  ///< The grid, the block, and maybe shared memory.
    std::vector<Tokens> arguments;
};

/// `at` is where the kernel's name stands.
WrittenLaunch launch_at(Tokens body, std::size_t at) {
    const std::size_t next = closing_angle(body, at + 1).value_or(at) + 1;
    if (text_at(body, next) == "<<<") {
        std::size_t end = next;
        do {
            end = find_outside_brackets(body, ">", end + 1);
        } while (end < body.size() && text_at(body, end + 3) != "(");
        return {split_list(slice(body, next + 1, end)),
                split_list(slice(body, end + 4, closing(body, end + 3)))};
    }
    for (const std::size_t open : {at - 1, at - 2, at - 3}) {
        if (text_at(body, open - 1) == "hipLaunchKernelGGL") {
            const auto items = split_list(slice(body, open + 1, closing(body, open)));
            if (items.size() >= 5) {
                return {{items.begin() + 1, items.begin() + 4}, {items.begin() + 5, items.end()}};
            }
        }
    }
    return {};
}

LaunchSite read_launch(const Outline& outline, const Function& host, const WrittenLaunch& launch) {
    HostValues values(outline);
    LaunchSite site{.axes = 1};
    const auto grid = values.components({&host, launch.configuration[0]});
    const auto block = values.components({&host, launch.configuration[1]});
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Constant one{.value = 1};
        const auto blocks = axis < grid.size() ? values.value(grid[axis]) : one;
        const auto threads = axis < block.size() ? values.value(block[axis]) : one;
        if (threads && threads->whole() >= 1 && threads->whole() <= 1024) {
            site.block[axis] = threads;
        }
        if (!blocks || blocks->value != 1 || !threads || threads->value != 1) {
            site.axes = axis + 1;
        }
        for (std::size_t at = 0; at < launch.arguments.size() && axis < grid.size(); ++at) {
            if (std::ranges::equal(launch.arguments[at], grid[axis].tokens, {}, &Token::text,
                                   &Token::text)) {
                site.grid_argument[axis] = at;
            }
        }
    }
    if (launch.configuration.size() > 2) {
        site.shared_bytes = values.value({&host, launch.configuration[2]});
    }
    for (const Tokens argument : launch.arguments) {
        site.arguments.push_back(values.value({&host, argument}));
    }
    return site;
}

}  // namespace

LaunchSite find_launch_site(const Outline& outline, const Function& kernel) {
    for (const Function& host : outline.functions) {
        for (std::size_t at = 0; at < host.body.size(); ++at) {
            const WrittenLaunch launch =
                host.body[at].text == kernel.name ? launch_at(host.body, at) : WrittenLaunch();
            if (launch.configuration.size() >= 2) {
                return read_launch(outline, host, launch);
            }
        }
    }
    return {};
}

}  // namespace warpfit::draft
