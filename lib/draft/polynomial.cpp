#include "draft/polynomial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace warpfit::draft {
namespace {

const std::string& text_of(const Polynomial::AtomPointer& atom) { return atom->text; }

/// Wraps around in place of overflowing; is_unwieldy() says when that comes near.
std::int64_t multiply_add(std::int64_t a, std::int64_t b, std::int64_t c) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * b + c);
}

std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

std::string operand_text(const Polynomial& operand) {
    return operand.as_atom() != nullptr || operand.constant() ? operand.text()
                                                              : "(" + operand.text() + ")";
}

Polynomial derived(Atom::Kind kind, std::string text, const Polynomial& a, const Polynomial& b) {
    int order = 0;
    for (const auto& variable : {a.latest_variable(), b.latest_variable()}) {
        order = variable ? std::max(order, variable->order + 1) : order;
    }
    return Polynomial(std::make_shared<Atom>(Atom{kind, std::move(text), order, {a, b}}));
}

bool is_never_less(const Polynomial& a, const Polynomial& b) {
    return (a - b).positive_terms() == a - b;
}

Polynomial rebuilt(Atom::Kind kind, const Polynomial& a, const Polynomial& b) {
    constexpr Polynomial (*operations[])(const Polynomial&, const Polynomial&) = {
        nullptr, quotient, rounded_up_quotient, remainder, minimum, maximum};
    return operations[static_cast<int>(kind)](a, b);
}

}  // namespace

bool Polynomial::ByName::operator()(const std::vector<AtomPointer>& a,
                                    const std::vector<AtomPointer>& b) const {
    return a.size() != b.size() ? a.size() > b.size()
                                : std::ranges::lexicographical_compare(a, b, {}, text_of, text_of);
}

Polynomial::Polynomial(std::int64_t constant) { add({}, constant); }

Polynomial::Polynomial(const AtomPointer& atom) { add({atom}, 1); }

Polynomial Polynomial::symbol(const std::string& name) {
    return Polynomial(std::make_shared<Atom>(Atom{.text = name}));
}

void Polynomial::add(const std::vector<AtomPointer>& factors, std::int64_t coefficient) {
    std::int64_t& sum = terms_[factors];
    sum = multiply_add(1, sum, coefficient);
    if (sum == 0) {
        terms_.erase(factors);
    }
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
    for (const auto& [factors, coefficient] : b.terms_) {
        a.add(factors, coefficient);
    }
    return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial product;
    for (const auto& [left, left_coefficient] : a.terms_) {
        for (const auto& [right, right_coefficient] : b.terms_) {
            std::vector<Polynomial::AtomPointer> factors;
            std::ranges::merge(left, right, back_inserter(factors), {}, text_of, text_of);
            product.add(factors, multiply_add(left_coefficient, right_coefficient, 0));
        }
    }
    return product;
}

std::optional<std::int64_t> Polynomial::constant() const {
    if (terms_.empty()) {
        return 0;
    }
    const auto& [factors, coefficient] = *terms_.begin();
    return factors.empty() ? std::optional(coefficient) : std::nullopt;
}

std::int64_t Polynomial::constant_term() const {
    const auto found = terms_.find({});
    return found == terms_.end() ? 0 : found->second;
}

const Atom* Polynomial::as_atom() const {
    const bool is_atom =
        terms_.size() == 1 && terms_.begin()->first.size() == 1 && terms_.begin()->second == 1;
    return is_atom ? terms_.begin()->first[0].get() : nullptr;
}

Polynomial::AtomPointer Polynomial::latest_variable() const {
    AtomPointer latest;
    for (const auto& [factors, coefficient] : terms_) {
        for (const AtomPointer& atom : factors) {
            latest = atom->order > (latest ? latest->order : 0) ? atom : latest;
        }
    }
    return latest;
}

std::vector<Polynomial::AtomPointer> Polynomial::atoms() const {
    std::vector<AtomPointer> all;
    for (const auto& [factors, coefficient] : terms_) {
        std::ranges::copy_if(factors, back_inserter(all), [&](const AtomPointer& atom) {
            return std::ranges::find(all, atom->text, text_of) == all.end();
        });
    }
    return all;
}

std::set<std::string> Polynomial::names() const {
    std::set<std::string> all;
    for (const AtomPointer& atom : atoms()) {
        if (atom->kind == Atom::Kind::name) {
            all.insert(atom->text);
        }
        for (const Polynomial& operand : atom->operands) {
            all.merge(operand.names());
        }
    }
    return all;
}

bool Polynomial::has_name_starting(std::string_view start) const {
    return std::ranges::any_of(names(), [&](const auto& name) { return name.starts_with(start); });
}

bool Polynomial::is_unwieldy() const {
    constexpr std::int64_t max_coefficient = std::int64_t{1} << 40;
    std::size_t length = 0;
    for (const auto& [factors, coefficient] : terms_) {
        if (coefficient > max_coefficient || coefficient < -max_coefficient) {
            return true;
        }
        for (const AtomPointer& atom : factors) {
            length += atom->text.size() + 3;
        }
    }
    return length > 1000;
}

Polynomial Polynomial::coefficient_of(const Polynomial& atom) const {
    return divide_terms(atom).first;
}

Polynomial Polynomial::positive_terms() const {
    Polynomial positive = *this;
    std::erase_if(positive.terms_, [](const auto& term) { return term.second < 0; });
    return positive;
}

std::pair<Polynomial, Polynomial> Polynomial::divide_terms(const Polynomial& divisor) const {
    if (divisor.terms_.size() != 1 || divisor.terms_.begin()->second < 0) {
        return {0, *this};
    }
    const auto& [divisor_factors, divisor_coefficient] = *divisor.terms_.begin();
    std::pair<Polynomial, Polynomial> parts;
    for (const auto& [factors, coefficient] : terms_) {
        if (coefficient % divisor_coefficient == 0 &&
            std::ranges::includes(factors, divisor_factors, {}, text_of, text_of)) {
            std::vector<AtomPointer> others;
            std::ranges::set_difference(factors, divisor_factors, back_inserter(others), {},
                                        text_of, text_of);
            parts.first.add(others, coefficient / divisor_coefficient);
        } else {
            parts.second.add(factors, coefficient);
        }
    }
    return parts;
}

Polynomial Polynomial::substitute(const std::map<std::string, Polynomial>& values) const {
    Polynomial sum;
    for (const auto& [factors, coefficient] : terms_) {
        Polynomial product = coefficient;
        for (const AtomPointer& atom : factors) {
            const auto found = values.find(atom->text);
            product = product * (atom->kind != Atom::Kind::name
                                     ? rebuilt(atom->kind, atom->operands[0].substitute(values),
                                               atom->operands[1].substitute(values))
                                 : found != values.end() ? found->second
                                                         : Polynomial(atom));
        }
        sum = sum + product;
    }
    return sum;
}

double Polynomial::evaluate(const std::function<double(const std::string&)>& value_of) const {
    const auto value_of_atom = [&](const Atom& atom) {
        if (atom.kind == Atom::Kind::name) {
            return value_of(atom.text);
        }
        const double a = atom.operands[0].evaluate(value_of);
        const double b = atom.operands[1].evaluate(value_of);
        const double divisor = std::max(b, 1.0);
        const double by_kind[] = {0,
                                  std::floor(a / divisor),
                                  std::ceil(a / divisor),
                                  std::fmod(a, divisor),
                                  std::min(a, b),
                                  std::max(a, b)};
        return by_kind[static_cast<int>(atom.kind)];
    };
    double sum = 0;
    for (const auto& [factors, coefficient] : terms_) {
        auto product = static_cast<double>(coefficient);
        for (const AtomPointer& atom : factors) {
            product *= value_of_atom(*atom);
        }
        sum += product;
    }
    return sum;
}

std::string Polynomial::text() const {
    if (const Atom* atom = as_atom()) {
        return atom->text;
    }
    std::string sum;
    for (const bool positive : {true, false}) {
        for (const auto& [factors, coefficient] : terms_) {
            if ((coefficient > 0) != positive) {
                continue;
            }
            std::vector<std::string> parts;
            if (factors.empty() || (coefficient != 1 && coefficient != -1)) {
                parts.push_back(std::to_string(coefficient).substr(positive ? 0 : 1));
            }
            std::ranges::transform(factors, back_inserter(parts), text_of);
            sum += fmt::format("{}{}",
                               sum.empty() ? (positive ? "" : "-") : (positive ? " + " : " - "),
                               fmt::join(parts, " * "));
        }
    }
    return sum.empty() ? "0" : sum;
}

std::string Polynomial::bare_text() const {
    const std::string whole = text();
    return as_atom() != nullptr && whole[0] == '(' ? whole.substr(1, whole.size() - 2) : whole;
}

Polynomial quotient(const Polynomial& a, const Polynomial& b) {
    const auto [whole, rest] = a.divide_terms(b);
    const auto left = rest.constant();
    if (const auto divisor = b.constant(); left && divisor > 0) {
        return whole + floor_divide(*left, *divisor);
    }
    if (left && (*left == 0 || *left == -1) && b != 0) {
        return whole + *left;
    }
    return derived(Atom::Kind::quotient,
                   fmt::format("({} // {})", operand_text(a), operand_text(b)), a, b);
}

Polynomial rounded_up_quotient(const Polynomial& a, const Polynomial& b) {
    if (const Atom* atom = a.as_atom(); atom != nullptr && atom->kind == Atom::Kind::maximum) {
        return maximum(rounded_up_quotient(atom->operands[0], b),
                       rounded_up_quotient(atom->operands[1], b));
    }
    const auto [whole, rest] = a.divide_terms(b);
    if (rest == 0 || (rest.constant() && b.constant() > 0)) {
        return whole - quotient(rest * -1, b.constant().value_or(1));
    }
    return derived(Atom::Kind::rounded_up_quotient,
                   fmt::format("ceil_div({}, {})", a.text(), b.text()), a, b);
}

Polynomial remainder(const Polynomial& a, const Polynomial& b) {
    const Polynomial rest = a.divide_terms(b).second;
    if (rest == 0 || (rest.constant() && b.constant() > 0)) {
        return rest - quotient(rest, b.constant().value_or(1)) * b;
    }
    return derived(Atom::Kind::remainder,
                   fmt::format("({} % {})", operand_text(a), operand_text(b)), a, b);
}

Polynomial minimum(const Polynomial& a, const Polynomial& b) {
    if (a.is_uniform() && b.is_uniform() && (is_never_less(a, b) || is_never_less(b, a))) {
        return is_never_less(a, b) ? b : a;
    }
    return derived(Atom::Kind::minimum, fmt::format("min({}, {})", a.text(), b.text()), a, b);
}

Polynomial maximum(const Polynomial& a, const Polynomial& b) {
    if (a.is_uniform() && b.is_uniform() && (is_never_less(a, b) || is_never_less(b, a))) {
        return is_never_less(a, b) ? a : b;
    }
    return derived(Atom::Kind::maximum, fmt::format("max({}, {})", a.text(), b.text()), a, b);
}

}  // namespace warpfit::draft
