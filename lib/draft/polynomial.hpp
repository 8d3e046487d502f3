#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warpfit::draft {

struct Atom;

/// A sum of products of atoms, with whole coefficients: the value of an index in a kernel.
///
/// An atom is a *symbol*, which is the same for all threads, such as a size; a *variable*, such as
/// a thread's index or a loop's counter; or a quotient, remainder, minimum or maximum of two
/// polynomials. One without variables is *uniform*.
class Polynomial {
public:
    using AtomPointer = std::shared_ptr<const Atom>;

    Polynomial(std::int64_t constant = 0);
    explicit Polynomial(const AtomPointer& atom);
    static Polynomial symbol(const std::string& name);

    friend Polynomial operator+(Polynomial a, const Polynomial& b);
    friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
    friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
    bool operator==(const Polynomial& other) const { return (*this - other).terms_.empty(); }

    std::optional<std::int64_t> constant() const;
    std::int64_t constant_term() const;
    /// Its atom, if it is nothing else.
    const Atom* as_atom() const;
    bool is_uniform() const { return latest_variable() == nullptr; }
    /// The atom with the highest `order`; null if it is uniform.
    AtomPointer latest_variable() const;
    /// Those in its products, not those inside other atoms.
    std::vector<AtomPointer> atoms() const;
    /// The names of its symbols and variables, inside other atoms too.
    std::set<std::string> names() const;
    bool mentions(const std::string& name) const { return names().contains(name); }
    bool has_name_starting(std::string_view start) const;
    /// Whether it is too long to be of use in a spec, or its coefficients could overflow.
    bool is_unwieldy() const;

    /// The `c` in `c * atom + rest`.
    Polynomial coefficient_of(const Polynomial& atom) const;
    Polynomial positive_terms() const;
    /// `{q, r}` in `q * divisor + r`, where `q` takes all terms that a one-term divisor divides.
    std::pair<Polynomial, Polynomial> divide_terms(const Polynomial& divisor) const;

    Polynomial substitute(const std::map<std::string, Polynomial>& values) const;
    double evaluate(const std::function<double(const std::string& name)>& value_of) const;
    /// As an expression of a spec.
    std::string text() const;
    /// The same without brackets around the whole.
    std::string bare_text() const;

private:
    struct ByName {
        bool operator()(const std::vector<AtomPointer>& a, const std::vector<AtomPointer>& b) const;
    };
    void add(const std::vector<AtomPointer>& factors, std::int64_t coefficient);

    std::map<std::vector<AtomPointer>, std::int64_t, ByName> terms_;
};

struct Atom {
    enum class Kind { name, quotient, rounded_up_quotient, remainder, minimum, maximum };

    Kind kind = Kind::name;
    std::string text;  ///< Tells atoms apart.
    /// 0 if it is uniform. Otherwise it is above the order of all that it is defined by.
    int order = 0;
    std::vector<Polynomial> operands;
    /// Bounds that a variable always keeps, ends included.
    std::vector<Polynomial> lows;
    std::vector<Polynomial> highs;
};

/// These simplify what they can, on the assumption that no atom is negative.
Polynomial quotient(const Polynomial& a, const Polynomial& b);
Polynomial rounded_up_quotient(const Polynomial& a, const Polynomial& b);
Polynomial remainder(const Polynomial& a, const Polynomial& b);
Polynomial minimum(const Polynomial& a, const Polynomial& b);
Polynomial maximum(const Polynomial& a, const Polynomial& b);

}  // namespace warpfit::draft
