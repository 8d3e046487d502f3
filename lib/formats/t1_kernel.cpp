#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "formats/foreign_names.hpp"
#include "formats/t1.hpp"
#include "spec/sections.hpp"
#include "spec/space.hpp"

namespace warpfit::t1 {
namespace {

constexpr std::string_view dimensions[] = {"X", "Y", "Z"};

std::string formula_of(const Field& field, const Spec& space) {
    return rewrite(field, problem_size(space), space.rules.names());
}

std::string dimension_of(const Field& triple, std::size_t axis, const Spec& space) {
    triple.allow_only({"X", "Y", "Z"});
    const Field* formula = triple.find(dimensions[axis]);
    return formula != nullptr ? formula_of(*formula, space) : "1";
}

/// Kernel Tuner divides the problem size, and never reads GlobalSize. KTT reads only GlobalSize.
std::string grid_of(const Field& kernel, std::size_t axis, const std::string& block,
                    const Spec& space) {
    const std::vector<std::string>& axes = space.rules.formulas().axes;
    if (axes.empty()) {
        const Field* type = kernel.find("GlobalSizeType");
        const std::string global = dimension_of(kernel.at("GlobalSize"), axis, space);
        const bool in_threads =
            lower_case((type != nullptr ? *type : kernel.at("Language")).string()) == "opencl";
        return in_threads ? fmt::format("ceil_div({}, {})", global, block) : global;
    }
    std::vector<std::string> divisors;
    if (const Field* list = kernel.find(fmt::format("GridDiv{}", dimensions[axis]))) {
        for (const Field& divisor : list->items()) {
            divisors.push_back(fmt::format("({})", formula_of(divisor, space)));
        }
    }
    if (axis >= axes.size()) {
        return "1";
    }
    return fmt::format("ceil_div({}, {})", axes[axis],
                       divisors.empty() ? block : fmt::to_string(fmt::join(divisors, " * ")));
}

/// For the macros that Kernel Tuner defines unasked. A prebuilt kernel takes none.
void define_macro(const std::string& name, const std::string& value, Draft& draft) {
    const std::filesystem::path file = draft["sources"].front().get<std::string>();
    if (!spec_sections::is_prebuilt(lower_case(file.extension().string()))) {
        draft["options"].push_back(fmt::format("-D{}={}", name, value));
    }
}

void translate_launch(const Field& kernel, const Spec& space, Draft& draft) {
    draft["block"] = draft["grid"] = Draft::array();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string block = dimension_of(kernel.at("LocalSize"), axis, space);
        draft["block"].push_back(block);
        draft["grid"].push_back(grid_of(kernel, axis, block, space));
        const std::string macro = "block_size_" + lower_case(dimensions[axis]);
        if (!draft["defines"].contains(macro) &&
            block.find_first_not_of("0123456789") == std::string::npos) {
            define_macro(macro, block, draft);
        }
    }
    const Field* shared = kernel.find("SharedMemory");
    draft["shared_bytes"] = shared != nullptr ? formula_of(*shared, space) : "0";
}

void translate_source(const Field& kernel, const std::filesystem::path& folder, Draft& draft) {
    const Field& language = kernel.at("Language");
    const std::string backend = lower_case(language.string());
    if (backend != "cuda" && backend != "hip" && backend != "opencl") {
        language.refuse(
            fmt::format("warpfit lacks {:.40}; it runs CUDA, HIP and OpenCL", language.string()));
    }
    // Kernel Tuner also looks one folder up, which its benchmark hub relies on.
    const Field& file = kernel.at("KernelFile");
    std::error_code ignored;
    for (const std::string& name : {"../" + file.string(), file.string()}) {
        if (std::filesystem::is_regular_file(folder / name, ignored)) {
            draft["sources"][backend] = name;
        }
    }
    if (!draft.contains("sources")) {
        file.refuse(fmt::format("there is no file \"{}\" beside this spec or one folder up",
                                file.string()));
    }
    draft["entry"] = kernel.at("KernelName").string();
    draft["name"] = kernel_name_for(draft["entry"].get<std::string>());
    draft["options"] = Draft::array();
    if (const Field* options = kernel.find("CompilerOptions")) {
        for (const Field& option : options->items()) {
            // KTT joins the options with blanks, so a string may hold none or several.
            for (std::string_view rest = trim(option.string()); !rest.empty();) {
                const std::size_t end = std::min(rest.find(" -"), rest.size());
                draft["options"].push_back(rest.substr(0, end));
                rest = trim(rest.substr(end));
            }
        }
    }
    define_macro("kernel_tuner", "1", draft);
}

std::vector<Point> contenders(const Space& space) {
    if (auto all = space.list(250'000)) {
        return std::move(*all);
    }
    std::vector<Point> points;
    std::mt19937_64 random;
    while (points.size() < 2000) {
        auto point = space.sample(random);
        if (!point) {
            break;
        }
        points.push_back(std::move(*point));
    }
    return points;
}

/// The candidate that a parameter's `Default` names, if any.
std::optional<std::uint32_t> stated_default(const Field& parameter, const Tunable& tunable) {
    const Field* given = parameter.find("Default");
    if (given != nullptr && given->is(Field::Kind::list) && given->items().size() == 1) {
        given = given->items().data();
    }
    return given != nullptr ? find_candidate(tunable, given->scalar()) : std::nullopt;
}

/// The valid config that keeps most of the parameters' `Default`s. Among those, the one with a
/// moderate block and the first candidates, which tend to be the plainest code.
Point choose_default(const Field& parameters, const Spec& spec, const Space& space) {
    Point wished(spec.tunables.size());
    std::vector<double> weights(wished.size());
    for (std::size_t at = 0; at < wished.size(); ++at) {
        const auto index = stated_default(parameters.items()[at], spec.tunables[at]);
        wished[at] = index.value_or(0);
        weights[at] = index ? 1000 : 0;
    }
    if (std::ranges::count(weights, 0) == 0 && space.contains(wished)) {
        return wished;
    }
    const Config first = space.config(wished);
    std::vector<Value> values = spec.rules.bind(spec.sizes, first, typical_device);
    std::pair<double, Point> best = {HUGE_VAL, {}};
    for (const Point& point : contenders(space)) {
        double cost = 0;
        for (std::size_t at = 0; at < point.size(); ++at) {
            const std::vector<Scalar>& candidates = spec.tunables[at].values;
            values[spec.sizes.size() + at] = Value::of(candidates[point[at]]);
            const double distance = std::abs(double(point[at]) - wished[at]) / candidates.size();
            cost += distance > 0 ? weights[at] + distance : 0;
        }
        if (const auto launch =
                cost < best.first ? spec.rules.function().try_launch(values) : std::nullopt) {
            const auto threads = static_cast<double>(launch->block.volume());
            cost += threads < 1 || threads > 1024 ? 1e6 : std::abs(std::log2(threads / 128));
            best = std::min(best, {cost, point});
        }
    }
    if (best.first == HUGE_VAL) {
        parameters.refuse("the space is empty: no config meets the conditions and has a launch");
    }
    return best.second;
}

void translate_default(const Field& parameters, const Spec& spec, Translation& translation) {
    const Point point = choose_default(parameters, spec, Space(spec, spec.sizes, typical_device));
    Draft& chosen = translation.spec["default"] = Draft::object();
    for (std::size_t at = 0; at < point.size(); ++at) {
        const Field& parameter = parameters.items()[at];
        const Tunable& tunable = spec.tunables[at];
        const Scalar& value = tunable.values[point[at]];
        chosen[tunable.name] = draft_of(value);
        note_unused(parameter, {"Name", "Type", "Values", "Default"}, translation);
        const Field* given = parameter.find("Default");
        if (given != nullptr && stated_default(parameter, tunable) != point[at]) {
            translation.notes.push_back(
                fmt::format("{} gives no valid config; the default has {}={}", given->place(),
                            tunable.name, to_string(value)));
        }
    }
}

}  // namespace

void note_unused(const Field& object, const std::vector<std::string>& used,
                 Translation& translation) {
    static const std::map<std::string, std::string_view> advice = {
        {"Search", "; warpfit uses its own search"},
        {"Budget", "; use --budget or --time"},
        {"Device", "; use --device"},
        {"SimulationInput", "; use `warpfit simulate`"},
        {"OutputFile", "; use `warpfit export`"}};
    for (const Field& member : object.members()) {
        if (std::ranges::find(used, member.key()) == used.end() && !member.is(Field::Kind::null)) {
            const auto known = advice.find(member.key());
            translation.notes.push_back(
                fmt::format("{} is not used{}", member.place(),
                            known != advice.end() ? known->second : std::string_view()));
        }
    }
}

Translation translate(const Field& root, const std::filesystem::path& folder) {
    Translation translation{.spec = translate_space(root)};
    Draft& draft = translation.spec;
    const Field& kernel = root.at("KernelSpecification");
    note_unused(root, {"General", "ConfigurationSpace", "KernelSpecification"}, translation);
    if (const Field* general = root.find("General")) {
        note_unused(*general, {"FormatVersion", "BenchmarkName"}, translation);
    }
    std::vector<std::string> used = {"Language",      "KernelName",      "KernelFile",
                                     "BenchmarkName", "CompilerOptions", "LocalSize",
                                     "GlobalSize",    "GlobalSizeType",  "ProblemSize",
                                     "SharedMemory",  "Arguments",       "ReferenceArguments"};
    for (std::size_t axis = 0; axis < std::min<std::size_t>(draft["sizes"].size(), 3); ++axis) {
        used.push_back(fmt::format("GridDiv{}", dimensions[axis]));
    }
    note_unused(kernel, used, translation);
    translate_source(kernel, folder, draft);
    translate_launch(kernel, read_space(draft), draft);

    const Spec spec = read_space(draft);
    translate_arguments(kernel, spec, folder, translation);
    const Field& configurations = root.at("ConfigurationSpace");
    if (const Field* conditions = configurations.find("Conditions")) {
        for (const Field& condition : conditions->items()) {
            note_unused(condition, {"Expression", "Parameters"}, translation);
        }
    }
    translate_default(configurations.at("TuningParameters"), spec, translation);
    return translation;
}

void check_source(const Spec& spec) {
    const Source& source = spec.sources.begin()->second;
    const std::string& text = spec.files.files.at(source.files[0].file);
    for (const std::string macro : {"grid_size_x", "grid_size_y", "grid_size_z"}) {
        if (text.find(macro) != std::string::npos && !spec.default_config.contains(macro) &&
            text.find("define " + macro) == std::string::npos) {
            throw InputError(fmt::format(
                "{}: warpfit lacks Kernel Tuner's macro {}; use gridDim or get_num_groups()",
                source.files[0].file, macro));
        }
    }
    const bool may_have_variables =
        source.prebuilt || std::ranges::any_of(spec.files.files, [](const auto& file) {
            return file.second.find("constant") != std::string::npos ||
                   file.second.find("device") != std::string::npos ||
                   file.second.find("managed") != std::string::npos;
        });
    for (const Argument& argument : spec.arguments) {
        if (!may_have_variables && is_variable(argument, spec.sources.begin()->first)) {
            throw InputError(fmt::format(
                "KernelSpecification.Arguments: \"{}\" is in constant memory, but {} declares no "
                "__constant__ variable",
                argument.name, source.files[0].file));
        }
    }
}

}  // namespace warpfit::t1
