#include "profile/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"

namespace warpfit {
namespace {

void add_group(std::vector<LaunchGroup>& groups, const LaunchGroup& group) {
    const auto same = std::ranges::find_if(groups, [&](const LaunchGroup& other) {
        return other.launch == group.launch && other.resources == group.resources &&
               other.device == group.device;
    });
    if (same == groups.end()) {
        groups.push_back(group);
    } else {
        same->launches += group.launches;
        same->time_us += group.time_us;
    }
}

}  // namespace

void add_records(ProgramLaunches& launches, const std::string& text) {
    std::map<int, DeviceClass> devices;
    std::string symbol;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string kind;
        int ordinal = 0;
        words >> kind;
        if (kind == "device") {
            DeviceClass device;
            std::getline(words >> ordinal >> device.architecture >> device.sm_count >> std::ws,
                         device.model);
            devices[ordinal] = device;
        } else if (kind == "kernel") {
            std::getline(words >> std::ws, symbol);
        } else if (kind == "shape" && !symbol.empty()) {
            LaunchGroup group;
            Launch& launch = group.launch;
            words >> group.launches >> group.time_us >> ordinal >> launch.grid.x >> launch.grid.y >>
                launch.grid.z >> launch.block.x >> launch.block.y >> launch.block.z >>
                group.resources.registers >> group.resources.static_shared >> launch.shared_bytes;
            group.time_us /= 1000;
            group.device = devices[ordinal];
            if (group.launches < 1 || group.launches > std::int64_t{1} << 48 ||
                !(group.time_us >= 0)) {
                words.setstate(std::ios::failbit);
            } else {
                add_group(launches[symbol], group);
            }
        } else {
            words.setstate(std::ios::failbit);
        }
        if (!words) {
            throw InputError(fmt::format("a record of launches is damaged at \"{:.80}\"", line));
        }
    }
}

ProgramLaunches read_launches(const std::filesystem::path& folder) {
    ProgramLaunches launches;
    for (const std::string& text : files_ending_in(folder, ".launches")) {
        add_records(launches, text);
    }
    return launches;
}

std::vector<std::string> files_ending_in(const std::filesystem::path& folder,
                                         const std::string& extension) {
    std::vector<std::string> contents;
    for (const auto& entry : std::set(std::filesystem::directory_iterator(folder), {})) {
        if (entry.path().extension() == extension) {
            contents.push_back(read_file(entry.path(), std::uint64_t{256} << 20));
        }
    }
    return contents;
}

}  // namespace warpfit
