#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"

/// What the analyses know of PTX's instructions and special registers.
namespace warpfit::ptx {

enum class Effect {
    unknown,
    compute,  ///< Its results depend on its operands alone.
    load,
    store,
    atomic,
    texture_read,  ///< From a texture or a surface.
    surface_write,
    hint,  ///< It changes no value: a prefetch or a pause.
    branch,
    call,
    leave,  ///< `ret` or `exit`.
    trap,
    barrier,
    warp_wide,
    fence,
    asynchronous,  ///< `cp.async` and `mbarrier`, which work in shared memory.
};

/// `unknown` also where a modifier or the shape of the operands is not the expected one.
Effect effect_of(const Instruction& instruction);

enum class SpecialRegister {
    unknown,
    id,        ///< `%tid`, `%ntid`, `%ctaid` or `%nctaid`, with an axis.
    harmless,  ///< The same for every thread of any launch.
    in_block,  ///< Tells where in its warp or block a thread runs, or of the block's shared memory.
    in_device,  ///< Tells where or when a block runs.
};

SpecialRegister special_register(const Operand& name);

/// `global`, `shared`, `local`, `const` or `param`; empty for a generic address.
std::string_view space_of(const Instruction& instruction);
/// Whether an access can be to global memory, which other blocks see.
bool may_be_global(const Instruction& instruction);
/// Whether an access is volatile, or otherwise made to see or be seen by threads that are running.
bool is_strong(const Instruction& instruction);
/// Whether it is a fence, or an access that acquires or releases.
bool orders_memory(const Instruction& instruction);
/// Whether it stores through its address.
bool writes_memory(const Instruction& instruction);
/// The last type among its modifiers; empty if there is none.
std::string_view type_of(const Instruction& instruction);

/// The register, variable or number in the brackets of a load, store or atomic.
const Operand& address_of(const Instruction& instruction);

/// What a load assigns or a store writes: one operand, or the members of a vector.
std::span<const Operand> values_of(const Instruction& access);
/// The type of a `mov` that copies one of those. A register may have any type of its width, but a
/// literal is read as the access's type.
std::string move_type(const Instruction& access, const Operand& value);

/// Of a direct call that has its list of arguments.
const std::string& callee_of(const Instruction& call);

/// The names that an instruction assigns, and the names that it reads, its guard included.
std::vector<std::string_view> written_names(const Instruction& instruction);
std::vector<std::string_view> read_names(const Instruction& instruction);

/// `bar.sync, line 42`, for a message.
std::string located(const Instruction& instruction);

}  // namespace warpfit::ptx
