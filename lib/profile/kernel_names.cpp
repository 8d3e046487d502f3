#include "profile/kernel_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <regex>
#include <set>

namespace warpfit {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t name_width = 44;
constexpr std::size_t telling_words = 3;

/// A regular expression needs stack in proportion to its input, so long names are cut first.
std::string without(const std::regex& pattern, const std::string& name) {
    return std::regex_replace(name.substr(0, 20 * name_width), pattern, "");
}

std::string with_parameters(const std::string& name) {
    static const std::regex noise(R"(^void |\(anonymous namespace\)::)");
    return without(noise, name);
}

std::string with_namespaces(const std::string& name) {
    const std::string whole = with_parameters(name);
    return whole.substr(0, whole.find('('));
}

std::string with_template_arguments(const std::string& name) {
    static const std::regex qualifier(R"(\b\w+::)");
    return without(qualifier, with_namespaces(name));
}

std::string clipped(const std::string& text) {
    return text.size() > name_width ? text.substr(0, name_width - 3) + "..." : text;
}

/// Its identifiers and numbers, each once, in their order.
Names words_in(const std::string& name) {
    const auto is_letter = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_';
    };
    Names words;
    std::set<std::string> seen;
    for (auto end = name.begin(); end != name.end();) {
        const auto start = std::find_if(end, name.end(), is_letter);
        end = std::find_if_not(start, name.end(), is_letter);
        if (start != end && seen.emplace(start, end).second) {
            words.emplace_back(start, end);
        }
    }
    return words;
}

Names by_rarest_words(const std::string& function, const Names& names) {
    std::map<std::string, std::size_t> counts;
    for (const std::string& name : names) {
        for (const std::string& word : words_in(name)) {
            ++counts[word];
        }
    }
    Names labels;
    labels.reserve(names.size());
    for (const std::string& name : names) {
        Names words = words_in(name);
        std::erase_if(words, [&](const auto& word) { return counts[word] == names.size(); });
        // Of equally rare words, the longer is more often the operation than a type or a number.
        std::ranges::stable_sort(words, {}, [&](const std::string& word) {
            return std::pair(counts[word], -std::ssize(word));
        });
        words.resize(std::min(words.size(), telling_words));
        std::ranges::transform(words, words.begin(), clipped);
        labels.push_back(words.empty() ? function
                                       : fmt::format("{} [{}]", function, fmt::join(words, ", ")));
    }
    return labels;
}

Names told_apart(const std::string& function, const Names& names) {
    if (names.size() == 1) {
        return {short_name(names.front())};
    }
    for (const auto form : {with_template_arguments, with_namespaces, with_parameters}) {
        Names labels(names.size());
        std::ranges::transform(names, labels.begin(), form);
        if (std::set(labels.begin(), labels.end()).size() == names.size() &&
            std::ranges::all_of(labels, [](const auto& each) { return clipped(each) == each; })) {
            return labels;
        }
    }
    return by_rarest_words(function, names);
}

}  // namespace

std::string short_name(const std::string& name) { return clipped(with_template_arguments(name)); }

std::vector<std::string> distinct_names(const std::vector<std::string>& names) {
    std::map<std::string, std::vector<std::size_t>> by_function;
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string name = short_name(names[index]);
        by_function[name.substr(0, name.find('<'))].push_back(index);
    }
    Names labels(names.size());
    std::map<std::string, int> uses;
    for (const auto& [function, indices] : by_function) {
        Names group(indices.size());
        std::ranges::transform(indices, group.begin(), [&](auto index) { return names[index]; });
        for (std::size_t place = 0; const std::string& label : told_apart(function, group)) {
            const int use = ++uses[label];
            labels[indices[place]] = use == 1 ? label : fmt::format("{} #{}", label, use);
            ++place;
        }
    }
    return labels;
}

}  // namespace warpfit
