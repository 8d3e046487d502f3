#include "capture/capture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "base/files.hpp"
#include "binary/binary.hpp"
#include "capture/output_types.hpp"
#include "measure/checker.hpp"
#include "measure/npy.hpp"
#include "spec/capture.hpp"

namespace warpfit {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// Past this many, outputs of reals are joined too, since a spec has at most 256 arguments.
constexpr std::size_t max_separate_outputs = 100;

/// One array of the spec: an allocation, or several neighbours with the gaps between them.
struct MemoryRun {
    std::uint64_t address = 0;
    ElementType type = ElementType::uint8;
    Images images;
};

bool is_real(ElementType type) { return !is_integer(type) && type != ElementType::boolean; }

/// A program may have thousands of small allocations, so neighbours that are compared byte for byte
/// become one array. An output of reals stays apart, since its tolerance follows its own magnitude.
/// Those outputs come first.
std::vector<MemoryRun> memory_runs(const CapturedLaunch& captured, ElementType type) {
    std::vector<ElementType> types;
    for (const auto& [address, images] : captured.allocations) {
        const bool typed = is_real(type) && holds_output_of(type, captured, address);
        types.push_back(typed ? type : ElementType::uint8);
    }
    const bool crowded =
        std::ranges::count_if(types, is_real) > std::ptrdiff_t{max_separate_outputs};
    std::vector<MemoryRun> runs;
    for (auto own_type = types.begin(); const auto& [address, images] : captured.allocations) {
        const bool joins =
            !runs.empty() && runs.back().type == *own_type && (crowded || !is_real(*own_type)) &&
            address - runs.back().address < runs.back().images.before.size() + 2 * guard_bytes;
        if (!joins) {
            runs.push_back({address, *own_type});
        }
        ++own_type;
        Images& joined = runs.back().images;
        joined.before.resize(address - runs.back().address);
        joined.after.resize(joined.before.size());
        joined.before += images.before;
        joined.after += images.after;
    }
    std::ranges::stable_partition(runs, is_real, &MemoryRun::type);
    return runs;
}

/// `img::blur<float>`, from the symbol of that function.
std::string entry_of(const std::string& symbol) {
    std::string name = demangle(symbol);
    name.erase(0, name.starts_with("void ") ? 5 : 0);
    for (int depth = 0; name.ends_with(')') || depth > 0; name.pop_back()) {
        depth += (name.back() == ')') - (name.back() == '(');
    }
    return name;
}

std::string name_of(const std::string& symbol) {
    std::string name = entry_of(symbol);
    name = name.substr(0, name.find('<'));
    name = name.substr(name.rfind(':') + 1, 100);
    std::erase_if(name,
                  [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
    return (name.empty() ? "kernel" : name) + "-capture";
}

/// Shapes that cover the same threads, and for a grid-stride kernel, grids of a few waves.
void add_launch_space(OrderedJson& spec, const Launch& launch) {
    const std::array grid = {launch.grid.x, launch.grid.y, launch.grid.z};
    const std::array block = {launch.block.x, launch.block.y, launch.block.z};
    const int rank = grid[2] * block[2] > 1 ? 3 : grid[1] * block[1] > 1 ? 2 : 1;
    std::vector<std::string> names;
    for (int axis = 0; axis < rank; ++axis) {
        const std::string name = fmt::format("b{}", "xyz"[axis]);
        const std::string extent = fmt::format("threads_{}", "xyz"[axis]);
        std::set candidates = {block[axis]};
        for (std::int64_t threads = rank == 1   ? 32
                                    : axis == 0 ? 8
                                                : 1;
             threads <= (axis == 2 ? 16 : 1024); threads *= 2) {
            candidates.insert(threads);
        }
        spec["sizes"][extent] = grid[axis] * block[axis];
        spec["parameters"][name] = candidates;
        spec["default"][name] = block[axis];
        spec["block"].push_back(name);
        spec["grid"].push_back(fmt::format("ceil_div({}, {})", extent, name));
        names.push_back(name);
    }
    const std::string threads = fmt::format("{}", fmt::join(names, " * "));
    spec["constraints"] = {
        fmt::format("32 <= {0} <= 1024 or {0} == {1}", threads, launch.block.volume())};
    spec["parameters"]["waves"] = rank == 1 ? std::vector{0, 1, 2, 4, 16} : std::vector{0, 1};
    spec["default"]["waves"] = 0;
    spec["grid"][0] = fmt::format("waves * sm_count * blocks_per_sm if waves else {}",
                                  spec["grid"][0].get<std::string>());
    if (launch.shared_bytes > 0) {
        // Dynamic shared memory usually grows with the block, so it is scaled with it.
        spec["shared_bytes"] = fmt::format("max({0}, ceil_div({0} * {1}, {2}))",
                                           launch.shared_bytes, threads, launch.block.volume());
    }
    if (launch.cluster != Dim3{}) {
        spec["cluster"] = {launch.cluster.x, launch.cluster.y, launch.cluster.z};
    }
    if (launch.cooperative) {
        spec["cooperative"] = true;
    }
}

/// An array's fields and files. One that is `written` is restored before each run and compared.
OrderedJson array_fields(CaptureSpec& made, const std::string& name, const std::string& file,
                         ElementType type, const Images& images, bool written) {
    const auto npy = [&](const char* suffix, const std::string& bytes) {
        made.files.files[file + suffix] = npy_file(type, bytes);
        return OrderedJson{{"file", file + suffix}};
    };
    OrderedJson fields = {{"name", name},
                          {"type", to_string(type)},
                          {"count", images.before.size() / size_of(type)},
                          {"access", written ? "read_write" : "read"},
                          {"fill", npy("-before.npy", images.before)}};
    if (images.changed()) {
        fields["reference"] = npy("-after.npy", images.after);
        (is_real(type) ? made.within_tolerance : made.exact).push_back(name);
    } else if (written) {
        fields["reference"] = OrderedJson(fields["fill"]);
    }
    return fields;
}

void add_arguments(OrderedJson& spec, CaptureSpec& made, const CapturedLaunch& captured,
                   const CaptureOptions& options) {
    OrderedJson& arguments = spec["arguments"] = OrderedJson::array();
    for (const std::string& bytes : captured.parameters) {
        arguments.push_back(
            {{"name", fmt::format("parameter{}", arguments.size())},
             {"bytes",
              fmt::format("{:02x}",
                          fmt::join(std::vector<unsigned char>(bytes.begin(), bytes.end()), ""))}});
    }
    // Even a variable that this launch left alone is compared, since another shape may change it.
    for (const auto& [symbol, images] : captured.variables) {
        const bool typed = is_real(options.type) && holds_output_of(options.type, images);
        arguments.push_back(array_fields(made, options.source ? demangle(symbol) : symbol,
                                         fmt::format("variable{}", arguments.size()),
                                         typed ? options.type : ElementType::uint8, images, true));
        arguments.back()["memory"] = "constant";
    }
    for (std::size_t index = 0; const MemoryRun& run : memory_runs(captured, options.type)) {
        const std::string name = fmt::format("memory{}", index++);
        arguments.push_back(
            array_fields(made, name, name, run.type, run.images, run.images.changed()));
        arguments.back()["address"] = fmt::format("{:#x}", run.address);
    }
}

}  // namespace

CaptureSpec capture_spec(const std::filesystem::path& records, const CaptureOptions& options) {
    const CapturedLaunch captured = read_captured_launch(records);
    CaptureSpec made{.files = {.origin = "kernel.json"}};
    SpecFiles& files = made.files;
    OrderedJson spec = {{"capture", newest_capture_format},
                        {"name", name_of(captured.symbol)},
                        {"description", "One launch of " + entry_of(captured.symbol)}};
    if (options.source) {
        // The spec names the source where it is, so that edits to it count.
        spec["sources"]["cuda"] = options.source->generic_string();
        spec["entry"] = entry_of(captured.symbol);
        spec["defines"] = OrderedJson::object();
    } else {
        files.files["kernel.cubin"] = read_file(records / "module", max_capture_bytes);
        spec["sources"]["cuda"] = "kernel.cubin";
        spec["entry"] = captured.symbol;
    }
    for (const char* key : {"sizes", "parameters", "constraints", "default", "block", "grid"}) {
        spec[key];  // In the order in which people write them.
    }
    add_launch_space(spec, captured.launch);
    add_arguments(spec, made, captured, options);
    if (made.within_tolerance.empty() && made.exact.empty()) {
        throw InputError(
            "this launch changed no memory, so no other could be checked against it; "
            "choose another with --skip");
    }
    files.text = spec.dump(2) + '\n';
    return made;
}

}  // namespace warpfit
