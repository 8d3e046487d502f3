#include "ptx/analysis/parameters.hpp"

#include "ptx/analysis/instructions.hpp"

namespace warpfit::ptx {

std::vector<ParameterLoad> parameter_loads(const Program& program) {
    const Function& kernel = program.kernel;
    std::unordered_map<std::string_view, std::uint32_t> indices;
    for (std::uint32_t i = 0; i < kernel.parameters.size(); ++i) {
        indices[kernel.parameters[i].name] = i;
    }
    const Definitions definitions = sole_definitions(kernel);
    std::vector<ParameterLoad> loads;
    for (std::size_t position = 0; position < kernel.body.size(); ++position) {
        const auto* load = std::get_if<Instruction>(&kernel.body[position]);
        if (!load || load->opcode != "ld" || space_of(*load) != "param") {
            continue;
        }
        const auto index = indices.find(copied_operand(address_of(*load), definitions).text);
        const int bits = type_bits(type_of(*load));
        std::int64_t offset = address_of(*load).offset;
        if (index == indices.end() || bits > 64 || offset < 0 || offset > INT32_MAX) {
            continue;
        }
        const std::int64_t size = kernel.parameters[index->second].bytes().value_or(0);
        for (const Operand& result : values_of(*load)) {
            if (offset + bits / 8 <= size && program.register_bits(result) >= bits) {
                const Slot slot{index->second, static_cast<std::uint32_t>(offset),
                                static_cast<std::uint32_t>(bits / 8)};
                loads.push_back({position, slot, std::string(type_of(*load)), result.text});
            }
            offset += bits / 8;
        }
    }
    return loads;
}

}  // namespace warpfit::ptx
