#include "calculator_local/local_answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "calculator_local/driver.hpp"
#include "calculator_local/kernel_file.hpp"

namespace warpfit::calculator {
namespace {

constexpr std::size_t max_rebuilds = 8;

Target usual_target(Backend language) {
    const auto device = first_gpu(language);
    return device ? model_target(*device)
                  : Target{&parse_architecture(language == Backend::hip ? "gfx90a" : "sm_90")};
}

/// The scenario with fewer registers, if that is among the entry's advice.
const Scenario* with_fewer_registers(const Entry& entry) {
    if (!entry.advice) {
        return nullptr;
    }
    const auto advice = std::ranges::find(*entry.advice, "resources", &Advice::kind);
    const bool found = advice != entry.advice->end() &&
                       (advice->changed->kernel.registers < entry.scenario.kernel.registers ||
                        advice->changed->kernel.agprs < entry.scenario.kernel.agprs);
    return found ? &*advice->changed : nullptr;
}

void compile_advice(KernelFile& file, Answer& answer) {
    std::map<std::tuple<std::size_t, std::int64_t, int>, std::vector<CompiledKernel>> rebuilt;
    for (Entry& entry : answer.entries) {
        const Scenario* advised = with_fewer_registers(entry);
        if (advised == nullptr || !file.was_built(entry.kernel)) {
            continue;
        }
        const LaunchBounds bounds = launch_bounds_for(*advised);
        const std::tuple key(entry.kernel.image, bounds.threads, bounds.residents);
        if (!rebuilt.contains(key) && rebuilt.size() == max_rebuilds) {
            continue;
        }
        const auto [place, is_new] = rebuilt.try_emplace(key);
        auto& kernels = place->second;
        try {
            if (is_new) {
                kernels = file.bounded(entry.kernel, bounds);
            }
        } catch (const InputError& error) {
            answer.warnings.push_back(fmt::format("with __launch_bounds__({}, {}), {}",
                                                  bounds.threads, bounds.residents, error.what()));
        }
        const auto built = std::ranges::find(kernels, entry.kernel.symbol, &CompiledKernel::symbol);
        if (built != kernels.end()) {
            Scenario outcome = entry.scenario;
            outcome.kernel = built->resources;
            entry.compiled = {outcome.kernel, outcome.occupancy()};
        }
    }
}

Answer answer_for_file(Question question, const LocalInputs& inputs, const std::string& path,
                       const std::optional<DeviceInfo>& device) {
    if (const auto language = language_of(path); language && question.targets.empty()) {
        question.targets = {usual_target(*language)};
    }
    KernelFile file(path, inputs.source, question.targets);
    if (const auto reason = why_no_kernels(file.binary()); reason && inputs.files.size() > 1) {
        return {.warnings = {path + ": " + *reason}};
    }
    Answer found;
    try {
        found = partial_answer(question, file.binary());
        compile_advice(file, found);
    } catch (const InputError& error) {
        throw InputError(path + ": " + error.what());
    }
    found.compilers = file.compilers();
    if (device) {
        ask_driver(*device, &file, found);
    }
    return found;
}

}  // namespace

Answer local_answer(Question question, const LocalInputs& inputs) {
    std::optional<DeviceInfo> device;
    if (inputs.device) {
        device = find_gpu(*inputs.device);
        question.targets.push_back(model_target(*device));
    }
    if (inputs.files.empty()) {
        Answer found = answer(question, {});
        if (device) {
            ask_driver(*device, nullptr, found);
        }
        return found;
    }
    std::vector<Answer> parts;
    parts.reserve(inputs.files.size());
    for (const std::string& path : inputs.files) {
        parts.push_back(answer_for_file(question, inputs, path, device));
    }
    try {
        return whole_answer(question, std::move(parts));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", fmt::join(inputs.files, ", "), error.what()));
    }
}

}  // namespace warpfit::calculator
