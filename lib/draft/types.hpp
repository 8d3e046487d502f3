#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/element_type.hpp"
#include "draft/constants.hpp"
#include "draft/outline.hpp"

namespace warpfit::draft {

struct Member;

/// A C type, laid out by C's rules. Vectors such as `float4` are records.
struct Type {
    enum class Kind { unknown, number, pointer, array, record };

    Kind kind = Kind::unknown;
    std::string name;  ///< Of an unknown type or a record.
    bool is_const = false;
    std::int64_t bytes = 0;  ///< 0 if it is not known.
    std::int64_t alignment = 1;
    ElementType element = ElementType::uint8;  ///< Of a number.
    std::shared_ptr<const Type> target;        ///< Of a pointer or an array.
    std::vector<Member> members;

    bool is_integer() const { return kind == Kind::number && warpfit::is_integer(element); }
    const Member* find(std::string_view member) const;
    /// The numbers, pointers and unknown parts that it consists of; an array's count once.
    std::vector<const Type*> leaves() const;
};

struct Member {
    std::string name;
    Type type;
    std::int64_t offset = 0;
};

Type pointer_to(Type target);

/// The types and constants that are visible at one place in a source.
class TypeScope {
public:
    explicit TypeScope(const Outline& outline) : outline_(&outline) {}

    Type type_of(const Declaration& declaration) const;
    /// An array parameter is a pointer.
    Type parameter_type(const Declaration& declaration) const;
    /// The type that tokens such as `const float*` spell, if they spell one that is declared.
    std::optional<Type> spelt_type(Tokens tokens) const;

    std::optional<Constant> constant(const std::string& name) const;
    /// `lookup` stands in for constant().
    std::optional<Constant> evaluate(Tokens expression, const ConstantLookup& lookup = {}) const;

    void declare_type(const std::string& name, Type type) { types_[name] = std::move(type); }
    void declare_constant(const std::string& name, Constant value) {
        constants_[name] = std::move(value);
    }
    /// The scope inside a template, whose arguments are written in this scope.
    TypeScope instantiate(const std::vector<Declaration>& parameters, Tokens arguments) const;

private:
    Type specified_type(Tokens specifiers) const;
    Type named_type(const std::string& name, Tokens template_arguments) const;
    Type defined_type(Tokens definition) const;
    TypeScope outermost() const;

    const Outline* outline_;
    std::map<std::string, Type> types_;
    std::map<std::string, Constant> constants_;
    /// Ends the reading of types and constants that refer to themselves.
    std::shared_ptr<int> depth_ = std::make_shared<int>(0);
    std::vector<std::string> enclosing_records_;
};

}  // namespace warpfit::draft
