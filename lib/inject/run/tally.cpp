#include "run/tally.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit::inject {

void Tally::add(const Choice& choice, Counted counted) {
    const std::scoped_lock lock(mutex_);
    Outcomes& outcomes = kernels_[{std::string(choice.symbol), counted}];
    ++outcomes.all;
    ++(choice.variant != nullptr ? outcomes.replaced : outcomes.kept[std::string(choice.reason)]);
}

std::string Tally::text() {
    const std::scoped_lock lock(mutex_);
    std::string text;
    for (const auto& [key, outcomes] : kernels_) {
        text += fmt::format("warpfit: {:.200}: {} of {} {} replaced\n", demangle(key.first),
                            outcomes.replaced, outcomes.all,
                            key.second == Counted::launch ? "launches" : "graph nodes");
        for (const auto& [reason, count] : outcomes.kept) {
            text += fmt::format("warpfit:   {} not: {}\n", count, reason);
        }
    }
    if (has_missed_switch_) {
        text += "warpfit: a thread changed its context unseen, which slows the next launch\n";
    }
    return printable(text);
}

}  // namespace warpfit::inject
