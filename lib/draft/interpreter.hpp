#pragma once

#include <memory>

#include "draft/ranges.hpp"
#include "draft/usage.hpp"

namespace warpfit::draft {

/// A place in one of Usage::arrays.
struct Location {
    std::size_t array = 0;
    Polynomial offset;  ///< In bytes.
    std::shared_ptr<const Type> type;
};

/// What is known of an expression. With nothing set, it may be anything.
struct Term {
    std::optional<Polynomial> number;
    std::optional<Location> pointer;
    std::optional<Location> element;  ///< It lies there, and has not been read yet.
    std::string variable;             ///< It is this variable, and can be assigned to.
    std::string name;                 ///< As a member of another term.
    std::vector<Term> members;
    /// For a condition: polynomials that are at least 0 if it holds, and if it does not.
    std::vector<Polynomial> if_true;
    std::vector<Polynomial> if_false;
};

/// Runs a kernel's text once for all threads, with polynomials in place of integers. It takes both
/// ways of a branch, and runs a loop's body once with a range for each variable that changes.
/// What it cannot parse has an unknown value; it never fails.
class Interpreter {
public:
    Interpreter(const Outline& outline, TypeScope types, const std::array<BlockExtent, 3>& block);

    Usage run(const Function& kernel, std::vector<Input> parameters) &&;

private:
    struct State {
        std::map<std::string, Term> variables;
        Ranges ranges;
        bool is_reachable = true;
    };
    struct Cursor {
        Tokens tokens;
        std::size_t at = 0;

        std::string_view text(std::size_t ahead = 0) const { return text_at(tokens, at + ahead); }
        /// The tokens inside the bracket at the cursor, which moves past them.
        Tokens take_brackets();
    };
    struct Change;

    // interpreter.cpp: inputs, memory and facts.
    Term bind(const std::string& path, const Type& type, Array::Kind kind);
    Term global_variable(const std::string& name);
    Polynomial new_variable(std::vector<Polynomial> lows = {0}, std::vector<Polynomial> highs = {});
    Polynomial launch_value(std::string_view name, std::size_t axis);
    Polynomial with_global_indices(Polynomial sum);
    Term load(Term term);
    Term loaded_value(const Location& location);
    Polynomial number(Term term);
    void use(const Location& location, Use how);
    void use_anywhere(const Term& term);
    void note_strides(const Location& location);
    void assume(const std::vector<Polynomial>& facts);
    void note_launch_bound(const Polynomial& fact);
    Term either(Term a, const Ranges& around_a, const Term& b, const Ranges& around_b);

    // expressions.cpp
    Term evaluate(Tokens expression);
    Term assignment(Cursor& cursor);
    Term choose(const Term& condition, Cursor& cursor);
    Term binary(Cursor& cursor, int least_precedence);
    Term unary(Cursor& cursor);
    Term primary(Cursor& cursor);
    Term postfix(Cursor& cursor, Term term);
    Term named(Cursor& cursor);
    Term literal(const std::optional<Constant>& constant);
    Term member(Term term, std::string_view name);
    Term combine(std::string_view sign, Term left, Term right);
    Polynomial arithmetic(std::string_view sign, const Polynomial& a, const Polynomial& b);
    Term assign(const Term& target, std::string_view sign, Term value);
    Term as_condition(Term term);
    Term cast(Term term, const Type& type);

    // calls.cpp
    Term call(const std::string& name, Tokens template_arguments, Tokens list);
    std::optional<Term> call_on_numbers(const std::string& name,
                                        const std::vector<Term>& arguments);
    std::optional<Term> call_on_memory(const std::string& name, const std::vector<Term>& arguments);
    Term call_function(const Function& function, Tokens template_arguments,
                       const std::vector<Term>& arguments);
    Term group_member(const Term& group, std::string_view name);

    // statements.cpp
    void execute(Tokens statements);
    void execute_one(Tokens statement);
    void close_block();
    void declare(const Declaration& declaration);
    void branch(Tokens condition, Tokens if_true, Tokens if_false);
    void loop(Tokens condition, Tokens step, Tokens body);
    std::optional<Polynomial> enter_loop(Tokens condition,
                                         const std::map<std::string, Change>& changes);
    static std::map<std::string, Change> find_changes(std::initializer_list<Tokens> parts);

    const Outline& outline_;
    TypeScope types_;
    std::array<BlockExtent, 3> block_;
    Usage usage_;
    State state_;
    std::map<std::string, Term> globals_;
    std::map<std::string, Polynomial> launch_variables_;
    std::map<std::string, Polynomial> loads_;  ///< By the array and offset that they came from.
    /// For each open block, the variables that it declared, with those that they hide.
    std::vector<std::map<std::string, std::optional<Term>>> blocks_;
    std::optional<std::pair<Term, Ranges>> returned_;
    std::vector<const Function*> calls_;
    Polynomial repeats_ = 1;
    int variables_made_ = 0;
    int depth_ = 0;
    /// Calls are followed anew each time, which could otherwise take exponential time.
    int statements_left_ = 20'000;
};

}  // namespace warpfit::draft
