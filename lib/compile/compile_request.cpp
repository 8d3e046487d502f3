#include "compile/compile_request.hpp"

#include <algorithm>
#include <set>

namespace warpfit {

CompileRequest compile_request(const Spec& spec, const Target& target, const Config& config) {
    const Source& source = spec.sources.at(target.backend);
    const Config defines = spec.rules.defines_of(config);
    const auto built = std::ranges::find(source.files, defines, &SourceFile::defines);
    if (source.prebuilt && built == source.files.end()) {
        return {.target = target, .defines = defines, .prebuilt = true};
    }
    CompileRequest request{.target = target,
                           .file = (source.prebuilt ? *built : source.files.front()).file,
                           .options = source.options,
                           .entry = spec.entry.empty() ? "" : spec.entry.at(target.backend),
                           .defines = defines,
                           .prebuilt = source.prebuilt,
                           .system_folders = source.system_folders};
    request.files.emplace(request.file, spec.files.files.at(request.file));
    for (std::size_t index = 1; !source.prebuilt && index < source.files.size(); ++index) {
        const std::string& file = request.linked_files.emplace_back(source.files[index].file);
        request.files.emplace(file, spec.files.files.at(file));
    }
    for (const std::string& header : source.headers) {
        request.files.emplace(header, spec.files.files.at(header));
    }
    for (const Argument& argument : spec.arguments) {
        if (is_variable(argument, target.backend)) {
            request.globals.push_back(argument.name);
        }
    }
    if (const Alternative* chosen = alternative_of(spec, config)) {
        request.device_launch = chosen->device_launch;
        std::set<std::string> entries;
        for (const auto& [name, alternative] : spec.alternatives) {
            for (const Step* step : alternative.all_steps()) {
                if (alternative.device_launch == chosen->device_launch) {
                    entries.insert(step->entry.at(target.backend));
                }
            }
        }
        request.entry = *entries.begin();
        request.more_entries.assign(entries.begin(), entries.end());
    }
    if (spec.max_registers) {
        request.max_registers = static_cast<int>(
            spec.max_registers->integer(spec.rules.bind(spec.sizes, config, typical_device)));
    }
    return request;
}

}  // namespace warpfit
