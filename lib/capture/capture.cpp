#include "capture/capture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "base/files.hpp"
#include "binary/binary.hpp"
#include "measure/checker.hpp"
#include "measure/npy.hpp"

namespace warpfit {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// Allocations so near to each other that their guard bands would overlap, as one array.
struct MemoryRun {
    std::uint64_t address = 0;
    std::string before;
    std::string after;
};

struct CapturedLaunch {
    std::string symbol;
    Launch launch;
    std::vector<std::string> parameters;
    std::vector<std::pair<std::string, std::string>> variables;
    std::vector<MemoryRun> memory;
};

void add_allocation(std::vector<MemoryRun>& runs, std::uint64_t address, const std::string& before,
                    const std::string& after) {
    if (runs.empty() ||
        address - runs.back().address >= runs.back().before.size() + 2 * guard_bytes + 16) {
        runs.push_back({address});
    }
    MemoryRun& run = runs.back();
    run.before.resize(address - run.address);
    run.after.resize(address - run.address);
    run.before += before;
    run.after += after;
}

CapturedLaunch read_manifest(const std::filesystem::path& records) {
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
        } else if (kind == "variable") {
            words >> captured.variables.emplace_back("", file("variable-" + word)).first;
        } else {
            add_allocation(captured.memory, std::stoull(word), file("before-" + word),
                           file("after-" + word));
        }
    }
    return captured;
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
        // It is often so much for each thread.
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

void add_arguments(OrderedJson& spec, SpecFiles& files, CapturedLaunch& captured,
                   const CaptureOptions& options) {
    OrderedJson& arguments = spec["arguments"] = OrderedJson::array();
    const auto npy = [&](const std::string& name, ElementType type, std::string_view bytes) {
        files.files[name] = npy_file(type, bytes);
        return OrderedJson{{"file", name}};
    };
    for (const std::string& bytes : captured.parameters) {
        arguments.push_back(
            {{"name", fmt::format("parameter{}", arguments.size())},
             {"bytes",
              fmt::format("{:02x}",
                          fmt::join(std::vector<unsigned char>(bytes.begin(), bytes.end()), ""))}});
    }
    for (const auto& [symbol, bytes] : captured.variables) {
        arguments.push_back({{"name", options.source ? demangle(symbol) : symbol},
                             {"type", "uint8"},
                             {"count", bytes.size()},
                             {"memory", "constant"},
                             {"fill", npy(fmt::format("variable{}.npy", arguments.size()),
                                          ElementType::uint8, bytes)}});
    }
    for (std::size_t index = 0; MemoryRun& run : captured.memory) {
        const std::string name = fmt::format("memory{}", index++);
        const bool changed = run.before != run.after;
        const ElementType type = changed ? options.type : ElementType::uint8;
        const std::size_t count = (run.before.size() + size_of(type) - 1) / size_of(type);
        run.before.resize(count * size_of(type));
        run.after.resize(run.before.size());
        arguments.push_back({{"name", name},
                             {"address", fmt::format("{:#x}", run.address)},
                             {"type", to_string(type)},
                             {"count", count},
                             {"access", changed ? "read_write" : "read"},
                             {"fill", npy(name + "-before.npy", type, run.before)}});
        if (changed) {
            arguments.back()["reference"] = npy(name + "-after.npy", type, run.after);
        }
    }
}

}  // namespace

SpecFiles capture_spec(const std::filesystem::path& records, const CaptureOptions& options) {
    CapturedLaunch captured = read_manifest(records);
    if (std::ranges::all_of(captured.memory,
                            [](const MemoryRun& run) { return run.before == run.after; })) {
        throw InputError(
            "this launch changed no memory, so no other could be checked against it; "
            "choose another with --skip");
    }
    SpecFiles files{.origin = "kernel.json"};
    OrderedJson spec = {{"capture", capture_format},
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
    add_arguments(spec, files, captured, options);
    files.text = spec.dump(2) + '\n';
    return files;
}

}  // namespace warpfit
