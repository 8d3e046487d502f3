#include "draft/types.hpp"

#include <algorithm>

namespace warpfit::draft {
namespace {

constexpr std::int64_t max_type_bytes = std::int64_t{1} << 40;

Type number_type(ElementType element) {
    const auto bytes = static_cast<std::int64_t>(size_of(element));
    return {.kind = Type::Kind::number, .bytes = bytes, .alignment = bytes, .element = element};
}

Type array_type(Type item, std::int64_t length) {
    const bool fits = length > 0 && item.bytes <= max_type_bytes / length;
    return {.kind = Type::Kind::array,
            .is_const = item.is_const,
            .bytes = fits ? item.bytes * length : 0,
            .alignment = item.alignment,
            .target = std::make_shared<Type>(std::move(item))};
}

std::int64_t aligned(std::int64_t offset, std::int64_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

Type record_type(std::string name, std::vector<Member> members, std::int64_t alignment) {
    std::int64_t end = 0;
    for (Member& member : members) {
        if (member.type.bytes == 0) {
            return {.name = std::move(name)};
        }
        member.offset = aligned(end, member.type.alignment);
        end = member.offset + member.type.bytes;
        alignment = std::max(alignment, member.type.alignment);
    }
    return {.kind = Type::Kind::record,
            .name = std::move(name),
            .bytes = aligned(std::max<std::int64_t>(end, 1), alignment),
            .alignment = alignment,
            .members = std::move(members)};
}

Type fundamental_type(Tokens words) {
    using enum ElementType;
    constexpr std::tuple<std::string_view, ElementType, ElementType> table[] = {
        {"bool", boolean, boolean}, {"float", float32, float32}, {"double", float64, float64},
        {"char", int8, uint8},      {"short", int16, uint16},    {"long", int64, uint64}};
    const bool is_unsigned = contains(words, "unsigned");
    for (const auto& [word, with_sign, without_sign] : table) {
        if (contains(words, word)) {
            return number_type(is_unsigned ? without_sign : with_sign);
        }
    }
    if (contains(words, "void") || contains(words, "auto")) {
        return {.name = contains(words, "void") ? "void" : "auto"};
    }
    return number_type(is_unsigned ? uint32 : int32);
}

Type vector_type(const std::string& name, const Type& lane, int lanes, Backend language) {
    const bool is_opencl = language == Backend::opencl;
    const int stored = lanes == 3 && is_opencl ? 4 : lanes;
    std::vector<Member> members;
    members.reserve(stored);
    for (int at = 0; at < stored; ++at) {
        members.push_back(
            {stored <= 4 ? std::string(1, "xyzw"[at]) : std::string{'s', "0123456789abcdef"[at]},
             lane});
    }
    const std::int64_t bytes = lane.bytes * stored;
    return record_type(name, std::move(members),
                       is_opencl    ? bytes
                       : lanes == 3 ? 1
                                    : std::min<std::int64_t>(bytes, 16));
}

}  // namespace

const Member* Type::find(std::string_view member) const {
    const auto found = std::ranges::find(members, member, &Member::name);
    return found == members.end() ? nullptr : &*found;
}

std::vector<const Type*> Type::leaves() const {
    if (kind != Kind::record) {
        return kind == Kind::array ? target->leaves() : std::vector{this};
    }
    std::vector<const Type*> all;
    for (const Member& member : members) {
        std::ranges::copy(member.type.leaves(), back_inserter(all));
    }
    return all;
}

Type pointer_to(Type target) {
    return {.kind = Type::Kind::pointer,
            .bytes = 8,
            .alignment = 8,
            .target = std::make_shared<Type>(std::move(target))};
}

Type TypeScope::type_of(const Declaration& declaration) const {
    if (declaration.is_function) {
        return pointer_to({.name = "a function"});
    }
    Type type = specified_type(declaration.specifiers);
    const Tokens outside_braces =
        slice(declaration.specifiers, 0, find_outside_brackets(declaration.specifiers, "{ <"));
    type.is_const = type.is_const || contains(outside_braces, "const") ||
                    contains(outside_braces, "__constant") ||
                    text_at(declaration.specifiers, declaration.specifiers.size() - 1) == "const";
    const int outer_pointers = declaration.points_to_array ? std::min(declaration.pointers, 1) : 0;
    for (int level = outer_pointers; level < std::min(declaration.pointers, max_nesting); ++level) {
        type = pointer_to(std::move(type));
    }
    for (auto level = std::min<std::size_t>(declaration.lengths.size(), max_nesting);
         level-- > 0;) {
        type = array_type(std::move(type),
                          evaluate(declaration.lengths[level]).value_or(Constant()).whole());
    }
    return outer_pointers > 0 ? pointer_to(std::move(type)) : type;
}

Type TypeScope::parameter_type(const Declaration& declaration) const {
    const Type type = type_of(declaration);
    return type.kind == Type::Kind::array ? pointer_to(*type.target) : type;
}

std::optional<Type> TypeScope::spelt_type(Tokens tokens) const {
    const std::vector<Declaration> declared = read_declarations(tokens);
    if (declared.size() != 1 || !declared[0].name.empty() || !declared[0].initializer.empty()) {
        return std::nullopt;
    }
    Type type = type_of(declared[0]);
    const bool is_known = type.kind == Type::Kind::array
                              ? type.bytes > 0
                              : type.kind != Type::Kind::unknown || type.name == "void";
    return is_known ? std::optional(std::move(type)) : std::nullopt;
}

Type TypeScope::specified_type(Tokens specifiers) const {
    const Nesting nesting(*depth_);
    if (nesting.too_deep()) {
        return {};
    }
    if (contains(specifiers, "{")) {
        return defined_type(specifiers);
    }
    std::string name;
    Tokens arguments;
    for (std::size_t at = 0; at < specifiers.size(); ++at) {
        const std::string& word = specifiers[at].text;
        if (is_fundamental(word)) {
            return fundamental_type(specifiers);
        }
        if (is_name_at(specifiers, at) && !is_qualifier(word)) {
            const std::size_t end = closing_angle(specifiers, at + 1).value_or(at);
            name = word;
            arguments = slice(specifiers, at + 2, end);
            at = end;
        }
    }
    return named_type(name, arguments);
}

Type TypeScope::named_type(const std::string& name, Tokens template_arguments) const {
    if (const auto declared = types_.find(name); declared != types_.end()) {
        return declared->second;
    }
    if (std::ranges::find(enclosing_records_, name) != enclosing_records_.end()) {
        return {.name = name};
    }
    if (const auto found = outline_->definitions.find(name);
        found != outline_->definitions.end() && !name.empty()) {
        return instantiate(found->second.template_parameters, template_arguments)
            .defined_type(found->second.tokens);
    }
    if (const auto alias = outline_->aliases.find(name); alias != outline_->aliases.end()) {
        Type type = outermost().type_of(alias->second);
        type.name = type.name.empty() ? name : type.name;
        return type;
    }
    if (name == "half" || name == "bfloat16") {
        return number_type(name == "half" ? ElementType::float16 : ElementType::bfloat16);
    }
    for (const int lanes : {16, 8, 4, 3, 2, 1}) {
        const std::string suffix = std::to_string(lanes);
        const std::string stem = name.substr(0, name.size() - suffix.size());
        if (name.ends_with(suffix) &&
            is_one_of(stem,
                      "char uchar short ushort int uint long ulong longlong ulonglong half "
                      "bfloat16 float double")) {
            return vector_type(name, outermost().specified_type(tokenize(stem)), lanes,
                               outline_->language);
        }
    }
    return {.name = name};
}

Type TypeScope::defined_type(Tokens definition) const {
    const std::size_t open = find_outside_brackets(definition, "{");
    const Tokens head = slice(definition, 0, open);
    const Tokens bases = slice(head, find_outside_brackets(head, ":") + 1);
    const std::string name = tag_of(head);
    if (contains(head, "enum")) {
        return bases.empty() ? number_type(ElementType::int32) : specified_type(bases);
    }
    if (contains(head, "union") || contains(definition, "virtual")) {
        return {.name = name};
    }
    TypeScope inside = *this;
    inside.enclosing_records_.push_back(name);
    std::vector<Member> members;
    for (const Tokens base : split_list(bases)) {
        const Type type = inside.specified_type(base);
        if (type.kind != Type::Kind::record || !type.members.empty()) {
            members.push_back({"", type});
        }
    }
    for (const Tokens statement :
         member_statements(slice(definition, open + 1, closing(definition, open)))) {
        const std::vector<Declaration> aliases = read_aliases(statement);
        for (const Declaration& alias : aliases) {
            inside.declare_type(alias.name, inside.type_of(alias));
        }
        for (const Declaration& member :
             aliases.empty() ? read_declarations(statement) : std::vector<Declaration>()) {
            if (member.has("static") && !member.has("{")) {
                inside.declare_constant(member.name,
                                        inside.evaluate(member.initializer).value_or(Constant()));
            } else if (member.name.empty() && (member.has("enum") || !tag_of(statement).empty())) {
                inside.declare_type(tag_of(statement), inside.type_of(member));
            } else {
                members.push_back(
                    {member.name, member.is_bit_field ? Type() : inside.type_of(member)});
            }
        }
    }
    const std::size_t bracket = find_outside_brackets(head, "(");
    const auto alignment = evaluate(slice(head, bracket, closing(head, bracket) + 1));
    return record_type(name, std::move(members),
                       std::clamp<std::int64_t>(alignment.value_or(Constant()).whole(), 1, 4096));
}

std::optional<Constant> TypeScope::constant(const std::string& name) const {
    const Nesting nesting(*depth_);
    if (const auto declared = constants_.find(name); declared != constants_.end()) {
        return declared->second;
    }
    if (nesting.too_deep()) {
        return std::nullopt;
    }
    if (const auto found = outline_->enumerators.find(name); found != outline_->enumerators.end()) {
        return outermost().evaluate(found->second);
    }
    const auto found = outline_->variables.find(name);
    return found == outline_->variables.end() ? std::nullopt
                                              : outermost().evaluate(found->second.initializer);
}

std::optional<Constant> TypeScope::evaluate(Tokens expression, const ConstantLookup& lookup) const {
    std::vector<Token> tokens;
    for (std::size_t at = 0; at < expression.size(); ++at) {
        tokens.push_back(expression[at]);
        const std::size_t end = tokens.back().text == "sizeof" ? closing(expression, at + 1) : at;
        if (const auto type = spelt_type(slice(expression, at + 2, end))) {
            tokens.back() = {Token::Kind::number, std::to_string(type->bytes)};
            at = end;
        }
    }
    return evaluate_constant(
        tokens, [&](const std::string& name) { return lookup ? lookup(name) : constant(name); });
}

TypeScope TypeScope::instantiate(const std::vector<Declaration>& parameters,
                                 Tokens arguments) const {
    TypeScope inside = outermost();
    const std::vector<Tokens> given = split_list(arguments);
    for (std::size_t at = 0; at < parameters.size(); ++at) {
        const TypeScope& written_in = at < given.size() ? *this : inside;
        const Tokens argument = at < given.size() ? given[at] : parameters[at].initializer;
        if (auto value = written_in.evaluate(argument)) {
            inside.declare_constant(parameters[at].name, std::move(*value));
        } else if (auto type = written_in.spelt_type(argument)) {
            inside.declare_type(parameters[at].name, std::move(*type));
        }
    }
    return inside;
}

TypeScope TypeScope::outermost() const {
    TypeScope scope(*outline_);
    scope.depth_ = depth_;
    scope.enclosing_records_ = enclosing_records_;
    return scope;
}

}  // namespace warpfit::draft
