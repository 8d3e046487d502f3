#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "expression/scalar.hpp"

namespace warpfit {

/// What a name in an expression stands for: a number, or a view of a string that outlives it.
struct Value {
    enum class Kind { integer, real, string };

    Value(std::int64_t number = 0) noexcept : integer(number) {}
    static Value of(const Scalar& scalar) noexcept;

    Kind kind = Kind::integer;
    std::int64_t integer = 0;
    double real = 0;
    std::string_view string;
};

/// An expression in the subset of Python that specs use. Cheap to copy, and safe to share between
/// threads. Names are resolved when it is parsed: `values[i]` gives the value of `names[i]`.
class Expression {
public:
    /// The expression `0`.
    Expression();
    /// Throws InputError for bad syntax, an unknown name, or a text past the limits. The caller
    /// puts the file and field before the message.
    static Expression parse(std::string_view text, const std::vector<std::string>& names);

    /// The same as a function of fewer names, which is quicker to evaluate. `known` has an entry
    /// for each name, and the result takes values only for those that have none there.
    Expression with_values(std::span<const std::optional<Value>> known) const;

    /// Whether the text can be a name: an ASCII identifier that is no keyword of Python's.
    static bool is_name(std::string_view text);

    const std::string& text() const;
    /// The indices of the names that it uses, in ascending order.
    const std::vector<int>& uses() const;

    /// These throw InputError where Python would raise, or where the result is of another kind.
    /// True and False are 1 and 0, and a real without a fraction counts as an integer.
    Scalar evaluate(std::span<const Value> values) const;
    std::int64_t integer(std::span<const Value> values) const;
    double real(std::span<const Value> values) const;
    bool truth(std::span<const Value> values) const;
    std::vector<Scalar> list(std::span<const Value> values) const;

    /// The same without exceptions or locks, for launch time. They allocate only for an expression
    /// that builds lists of more than about 250 items in all.
    std::optional<std::int64_t> try_integer(std::span<const Value> values) const noexcept;
    std::optional<bool> try_truth(std::span<const Value> values) const noexcept;

private:
    struct Program;
    explicit Expression(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

    std::shared_ptr<const Program> program_;
};

}  // namespace warpfit
