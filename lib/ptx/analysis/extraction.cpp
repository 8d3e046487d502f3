#include "ptx/analysis/extraction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ptx/analysis/call_variables.hpp"
#include "ptx/analysis/instructions.hpp"
#include "ptx/analysis/local_names.hpp"

namespace warpfit::ptx {
namespace {

/// Copying a name or a statement takes as long as this many steps of an analysis.
constexpr std::size_t steps_to_copy = 4;
constexpr std::size_t deepest_call = 64;
constexpr std::size_t most_statements = 250'000;
/// These keep each step of an analysis short. PTX's largest known instruction is far within them.
constexpr std::size_t most_parts_of_instruction = 128;
constexpr std::size_t longest_variable_name = 4096;

std::size_t count_parts(const std::vector<Operand>& operands) {
    std::size_t parts = operands.size();
    for (const Operand& operand : operands) {
        parts += count_parts(operand.items);
    }
    return parts;
}

[[noreturn]] void refuse_unknown(std::string_view what, const Instruction& instruction) {
    throw Refusal(fmt::format("the analysis does not know {} ({})", what, located(instruction)));
}

std::size_t length_of(const Variable& variable) {
    std::size_t length = variable.name.size() + variable.initializer.size();
    for (const std::string& dimension : variable.dimensions) {
        length += 8 + dimension.size();
    }
    return length;
}

class Extractor {
public:
    Extractor(const ModuleIndex& index, Effort& effort) : index_(index), effort_(effort) {}

    Program extract(const Function& kernel) {
        for (const Directive* directive : index_.header) {
            program_.header.push_back(copy(*directive));
        }
        check_header();
        check_module_name(kernel.name);
        program_.kernel = {
            .linkage = "visible", .is_kernel = true, .name = kernel.name, .is_defined = true};
        Frame frame = frame_for(kernel);
        for (const Variable& parameter : kernel.parameters) {
            program_.kernel.parameters.push_back(declare(parameter, frame.names));
        }
        for (const Directive& directive : kernel.directives) {
            program_.kernel.directives.push_back(copy(directive));
        }
        copy_body(kernel, frame);
        add(Instruction{.opcode = "ret"});
        lower_call_variables(program_);
        return std::move(program_);
    }

private:
    /// One copy of a function's body.
    struct Frame {
        LocalNames names;
        std::string end;  ///< The label that `ret` goes to; empty in the kernel.
    };

    Frame frame_for(const Function& function) {
        effort_.spend((1 + function.body.size()) * steps_to_copy);
        return {LocalNames(function, program_), function.is_kernel ? "" : program_.new_name()};
    }

    void add(Statement statement) {
        const auto* instruction = std::get_if<Instruction>(&statement);
        if (instruction && instruction->modifiers.size() + count_parts(instruction->operands) >
                               most_parts_of_instruction) {
            refuse_unknown("so long an instruction", *instruction);
        }
        if (program_.kernel.body.size() == most_statements) {
            throw Refusal(
                fmt::format("with its callees it has more than {} statements", most_statements));
        }
        program_.kernel.body.push_back(std::move(statement));
    }

    void spend_on_text(std::size_t characters) { effort_.spend(steps_to_copy + characters / 16); }

    void check_header() const {
        bool has_wide_addresses = false;
        for (const Directive& directive : program_.header) {
            has_wide_addresses |= directive.name == "address_size" && directive.text == "64";
            if (directive.name == "target" && directive.text.find("debug") != std::string::npos) {
                throw Refusal("it was compiled for debugging; build it without -G");
            }
            if (directive.name == "version" &&
                parse_integer(directive.text.substr(0, directive.text.find('.'))) < 6) {
                throw Refusal("its PTX is older than version 6.0 (CUDA 9)");
            }
        }
        if (!has_wide_addresses) {
            throw Refusal("its addresses do not have 64 bits");
        }
    }

    /// The module's names are kept, so they must differ from the ones that are made here.
    static void check_module_name(const std::string& name) {
        if (name.starts_with("$wf") || name.starts_with("%")) {
            throw Refusal(fmt::format("the name {:.80} is reserved", name));
        }
    }

    Directive copy(const Directive& directive) {
        spend_on_text(directive.text.size());
        return directive;
    }

    Variable declare(const Variable& variable, LocalNames& names) {
        spend_on_text(length_of(variable));
        return names.declare(variable);
    }

    /// All copies of a function share its shared and local variables, as all calls of it did.
    void declare_in_body(const Variable& variable, LocalNames& names) {
        if (const auto found = in_memory_.find(&variable); found != in_memory_.end()) {
            spend_on_text(variable.name.size());
            names.bind(variable.name, found->second);
        } else if (Variable renamed = declare(variable, names); renamed.space != "reg") {
            if (renamed.space != "param") {
                in_memory_[&variable] = renamed.name;
            }
            add(std::move(renamed));
        }
    }

    void copy_body(const Function& function, Frame& frame) {
        for (const Statement& statement : function.body) {
            copy(statement, frame);
        }
    }

    void copy(const Statement& statement, Frame& frame) {
        LocalNames& names = frame.names;
        if (const auto* instruction = std::get_if<Instruction>(&statement)) {
            copy(*instruction, frame);
        } else if (const auto* label = std::get_if<Label>(&statement)) {
            add(Label{new_label(label->name, names)});
        } else if (const auto* table = std::get_if<BranchTable>(&statement)) {
            BranchTable renamed{.name = new_label(table->name, names)};
            for (const std::string& target : table->targets) {
                renamed.targets.push_back(new_label(target, names));
            }
            add(std::move(renamed));
        } else if (const auto* variable = std::get_if<Variable>(&statement)) {
            declare_in_body(*variable, names);
        } else if (const auto* directive = std::get_if<Directive>(&statement)) {
            if (directive->name == "pragma") {
                add(copy(*directive));
            } else if (directive->name != "loc" && directive->name != "file" &&
                       directive->label.empty()) {
                throw Refusal(fmt::format("the analysis does not know .{:.80}", directive->name));
            }
        } else if (std::holds_alternative<OpenScope>(statement)) {
            names.open_scope();
        } else {
            names.close_scope();
        }
    }

    std::string new_label(const std::string& name, const LocalNames& names) {
        spend_on_text(name.size());
        if (auto renamed = names.label(name)) {
            return std::move(*renamed);
        }
        throw Refusal(fmt::format("it branches to {:.80}, which is no label", name));
    }

    void copy(const Instruction& original, Frame& frame) {
        spend_on_text(original.full_name().size());
        const Effect effect = effect_of(original);
        if (effect == Effect::unknown) {
            refuse_unknown("an instruction", original);
        }
        Instruction instruction = original;
        std::vector<Operand>& operands = instruction.operands;
        std::size_t target = operands.size();  // The operand that is no value.
        if (effect == Effect::branch) {
            target -= 1;
            operands[target] = {.text = new_label(operands[target].text, frame.names)};
        } else if (effect == Effect::call) {
            target = complete_call(instruction, frame.names);
        }
        for (std::size_t i = 0; i < operands.size(); ++i) {
            if (i != target) {
                rename(operands[i], frame.names, original);
            }
        }
        if (!instruction.guard.empty()) {
            Operand guard{.text = instruction.guard};
            rename(guard, frame.names, original);
            instruction.guard = guard.text;
        }
        if (effect == Effect::call) {
            copy_call(std::move(instruction));
        } else {
            add(normalised(std::move(instruction), effect, frame));
        }
    }

    Instruction normalised(Instruction instruction, Effect effect, const Frame& frame) const {
        const bool in_callee = !frame.end.empty();
        if (effect == Effect::leave) {
            const bool returns = in_callee && instruction.opcode == "ret";
            instruction.opcode = returns ? "bra" : "ret";
            instruction.modifiers.clear();
            instruction.operands.assign(returns ? 1 : 0, {.text = frame.end});
        } else if (instruction.opcode == "mov" && type_bits(type_of(instruction)) == 16 &&
                   special_register(instruction.operands[1]) == SpecialRegister::id) {
            // `mov` could not take 16 bits from the register that will replace the id.
            instruction.opcode = "cvt";
            instruction.modifiers = {"u16", "u32"};
        } else if (in_callee && (effect == Effect::load || effect == Effect::store) &&
                   space_of(instruction) == "param" && !is_call_variable(address_of(instruction))) {
            refuse_unknown("which parameter a function accesses", instruction);
        }
        return instruction;
    }

    /// Gives the call a list of arguments if it has none, and returns the position of the callee.
    static std::size_t complete_call(Instruction& call, LocalNames& names) {
        std::vector<Operand>& operands = call.operands;
        const std::size_t position = !operands.empty() && operands[0].kind == Operand::Kind::list;
        if (operands.size() == position + 1) {
            operands.push_back({.kind = Operand::Kind::list});
        }
        if (operands.size() != position + 2 || operands.back().kind != Operand::Kind::list ||
            names.variable(operands[position].text)) {
            throw Refusal(fmt::format("it makes an indirect call ({})", located(call)));
        }
        return position;
    }

    void copy_call(Instruction call) {
        const std::string& name = callee_of(call);
        spend_on_text(name.size());
        const auto found = index_.functions.find(name);
        const Function* callee = found == index_.functions.end() ? nullptr : found->second;
        if (callee && callee->is_defined && !callee->is_kernel) {
            inline_call(call, *callee);
        } else if (callee && !callee->is_defined && (name == "vprintf" || name == "__assertfail")) {
            if (std::ranges::count(program_.system_calls, name, &Function::name) == 0) {
                effort_.spend(callee->parameters.size() + callee->results.size());
                program_.system_calls.push_back(*callee);
            }
            add(std::move(call));
        } else {
            throw Refusal(fmt::format("it calls {:.200}, which its PTX does not define (line {})",
                                      name, call.line));
        }
    }

    void inline_call(const Instruction& call, const Function& callee) {
        if (std::ranges::count(callers_, &callee) != 0 || callers_.size() == deepest_call) {
            throw Refusal(
                fmt::format("it calls {:.200} recursively or more than {} calls deep (line {})",
                            callee.name, deepest_call, call.line));
        }
        const std::vector<Operand>& arguments = call.operands.back().items;
        const std::span results =
            call.operands.size() == 3 ? call.operands[0].items : std::span<const Operand>();
        if (arguments.size() != callee.parameters.size() ||
            results.size() != callee.results.size()) {
            refuse_unknown("a call that does not match its callee", call);
        }
        Frame frame = frame_for(callee);
        const std::string skipped = program_.new_name();
        if (!call.guard.empty()) {
            add(Instruction{
                call.guard, !call.guard_negated, "bra", {}, {{.text = skipped}}, call.line});
        }
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (auto move = pass(callee.parameters[i], arguments[i], true, frame.names, call)) {
                add(std::move(*move));
            }
        }
        std::vector<std::optional<Instruction>> moves_back(results.size());
        for (std::size_t i = 0; i < results.size(); ++i) {
            moves_back[i] = pass(callee.results[i], results[i], false, frame.names, call);
        }
        callers_.push_back(&callee);
        copy_body(callee, frame);
        callers_.pop_back();
        add(Label{frame.end});
        for (std::optional<Instruction>& move : moves_back) {
            if (move) {
                add(std::move(*move));
            }
        }
        add(Label{skipped});
    }

    bool is_call_variable(const Operand& operand) const {
        const Variable* variable = program_.declaration(operand.text);
        const auto& of_kernel = program_.kernel.parameters;
        effort_.spend(of_kernel.size() / 16);
        return variable && variable->space == "param" &&
               std::ranges::count(of_kernel, operand.text, &Variable::name) == 0;
    }

    /// Declares a callee's parameter or result. If the caller gives a `.param` variable, the callee
    /// uses that one; otherwise this returns the instruction that copies the value in or out.
    std::optional<Instruction> pass(const Variable& formal, const Operand& actual, bool inwards,
                                    LocalNames& names, const Instruction& call) {
        if (formal.space == "param" && is_call_variable(actual)) {
            spend_on_text(formal.name.size());
            names.bind(formal.name, actual.text);
            return std::nullopt;
        }
        const Variable own = declare(formal, names);
        const bool is_register = own.space == "reg";
        const int bits = own.element_bits();
        const bool fits =
            actual.kind == Operand::Kind::number ? inwards : program_.register_bits(actual) == bits;
        if (!fits || bits < 16 || own.bytes() != bits / 8 || own.count ||
            (!is_register && own.space != "param")) {
            refuse_unknown("how an argument is passed", call);
        }
        Instruction move{.opcode = "mov", .modifiers = {own.qualifiers.back()}, .line = call.line};
        Operand place{.text = own.name};
        if (!is_register) {
            add(own);
            move.opcode = inwards ? "st" : "ld";
            move.modifiers.insert(move.modifiers.begin(), "param");
            place = {.kind = Operand::Kind::address, .items = {place}};
        }
        move.operands = {inwards ? place : actual, inwards ? actual : place};
        return move;
    }

    void rename(Operand& operand, LocalNames& names, const Instruction& instruction) {
        spend_on_text(operand.text.size());
        if (operand.kind == Operand::Kind::expression && !operand.items.empty()) {
            refuse_unknown(fmt::format("the operand {:.80}", operand.text), instruction);
        }
        for (Operand& item : operand.items) {
            rename(item, names, instruction);
        }
        if (operand.kind != Operand::Kind::name) {
            return;
        }
        if (auto local = names.variable(operand.text)) {
            operand.text = std::move(*local);
        } else if (const auto found = index_.variables.find(operand.text);
                   found != index_.variables.end()) {
            use(*found->second, instruction);
        } else if (index_.functions.contains(operand.text)) {
            throw Refusal(
                fmt::format("it takes the address of {:.200}, for an indirect call or a launch "
                            "from the device (line {})",
                            operand.text, instruction.line));
        } else if (special_register(operand) == SpecialRegister::unknown) {
            refuse_unknown(fmt::format("{:.80}", operand.full_name()), instruction);
        }
    }

    void use(const Variable& variable, const Instruction& instruction) {
        if (program_.declarations.contains(variable.name)) {
            return;
        }
        check_module_name(variable.name);
        if (variable.name.size() > longest_variable_name) {
            refuse_unknown("a variable with so long a name", instruction);
        }
        if (variable.space == "shared") {
            spend_on_text(length_of(variable));
            program_.shared.push_back(variable);
        } else if ((variable.space == "global" || variable.space == "const") &&
                   variable.element_bits() != 0) {
            program_.variables.push_back(variable.name);
        } else {
            refuse_unknown(fmt::format("the kind of variable that {:.80} is", variable.name),
                           instruction);
        }
        program_.declarations[variable.name] = {.space = variable.space, .name = variable.name};
    }

    const ModuleIndex& index_;
    Effort& effort_;
    Program program_;
    std::vector<const Function*> callers_;  ///< Those that are being inlined.
    std::unordered_map<const Variable*, std::string> in_memory_;
};

}  // namespace

ModuleIndex::ModuleIndex(const Module& module) {
    for (const auto& item : module.items) {
        if (const auto* function = std::get_if<Function>(&item)) {
            const Function*& entry = functions[function->name];
            entry = entry && entry->is_defined ? entry : function;
        } else if (const auto* variable = std::get_if<Variable>(&item)) {
            variables[variable->name] = variable;
        } else if (const auto& directive = std::get<Directive>(item);
                   directive.name == "version" || directive.name == "target" ||
                   directive.name == "address_size" || directive.name == "pragma") {
            header.push_back(&directive);
        }
    }
}

Program extract_program(const ModuleIndex& index, const Function& kernel, Effort& effort) {
    return Extractor(index, effort).extract(kernel);
}

}  // namespace warpfit::ptx
