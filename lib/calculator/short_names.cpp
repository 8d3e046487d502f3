#include "calculator/short_names.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>

namespace warpfit::calculator {
namespace {

constexpr std::size_t longest_whole_name = 100;
constexpr std::size_t kept_start = 80;
/// How far a kept word may reach to either side. Generated names can be one word.
constexpr std::size_t word_reach = 20;

using Places = std::vector<std::size_t>;

/// For each of the sorted names, adds the places at which it first differs from those before it.
template <class Names, class Forks>
void add_forks(Names name, const Names& end, Forks forks) {
    Places open;
    for (Names previous = name++; name != end; previous = name++) {
        const std::size_t common = std::ranges::mismatch(*name, *previous).in1 - name->begin();
        open.erase(std::ranges::lower_bound(open, common), open.end());
        open.push_back(common);
        std::ranges::copy(open, std::back_inserter(*++forks));
    }
}

std::string shortened(std::string_view name, Places forks) {
    const auto in_word = [&](std::size_t at) {
        const auto letter = static_cast<unsigned char>(name[at]);
        return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
    };
    forks.push_back(kept_start);
    std::ranges::sort(forks);
    constexpr std::string_view gap = "...";
    std::string kept;
    std::size_t done = 0;
    for (const std::size_t fork : forks) {
        std::size_t start = fork <= kept_start ? 0 : fork;
        while (start > done && fork - start < word_reach && in_word(start - 1)) {
            --start;
        }
        std::size_t end = std::min(fork + 1, name.size());
        while (end < name.size() && end - fork < word_reach && in_word(end)) {
            ++end;
        }
        if (start > done + gap.size()) {
            kept += gap;
            done = start;
        }
        kept += name.substr(done, std::max(end, done) - done);
        done = std::max(end, done);
    }
    return kept.append(done + gap.size() < name.size() ? gap : name.substr(done));
}

}  // namespace

std::unordered_map<std::string_view, std::string> short_names(std::vector<std::string_view> names) {
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    std::vector<Places> forks(names.size());
    if (!names.empty()) {
        add_forks(names.begin(), names.end(), forks.begin());
        add_forks(names.rbegin(), names.rend(), forks.rbegin());
    }
    std::unordered_map<std::string_view, std::string> found;
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string_view name = names[index];
        found[name] = name.size() <= longest_whole_name ? std::string(name)
                                                        : shortened(name, std::move(forks[index]));
    }
    return found;
}

}  // namespace warpfit::calculator
