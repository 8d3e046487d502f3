#include "ptx/analysis/analysis.hpp"

#include "ptx/analysis/polling.hpp"

namespace warpfit::ptx {

Analysis analyse_program(Program program, Effort& effort) {
    Analysis analysis{.flow = control_flow(program.kernel, effort),
                      .parameter_loads = parameter_loads(program)};
    analysis.sharing = find_sharing(program, find_polling(program.kernel, analysis.flow, effort));
    analysis.origins = find_origins(program, analysis.parameter_loads, effort);
    analysis.program = std::move(program);
    return analysis;
}

}  // namespace warpfit::ptx
