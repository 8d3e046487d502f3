#include "capture/captured_launch.hpp"

#include <sstream>

#include "base/files.hpp"

namespace warpfit {

CapturedLaunch read_captured_launch(const std::filesystem::path& records) {
    const auto file = [&](const std::string& name) {
        return read_file(records / name, 2 * max_capture_bytes);
    };
    CapturedLaunch captured;
    Launch& launch = captured.launch;
    std::istringstream words(file("manifest"));
    for (std::string kind, word; words >> kind;) {
        if (kind == "kernel") {
            words >> captured.symbol;
        } else if (kind == "launch") {
            words >> launch.grid.x >> launch.grid.y >> launch.grid.z >> launch.block.x >>
                launch.block.y >> launch.block.z >> launch.shared_bytes >> launch.cluster.x >>
                launch.cluster.y >> launch.cluster.z >> launch.cooperative;
        } else if (words >> word; kind == "parameter") {
            captured.parameters.push_back(file("parameter-" + word));
        } else if (std::string symbol; kind == "variable" && words >> symbol) {
            const std::string name = "variable-" + word;
            const bool changed = std::filesystem::exists(records / ("changed-" + name));
            captured.variables[symbol] = {file(name), file(changed ? "changed-" + name : name)};
        } else {
            captured.allocations[std::stoull(word)] = {file("before-" + word),
                                                       file("after-" + word)};
        }
    }
    return captured;
}

}  // namespace warpfit
