#include <fmt/format.h>

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "binary/binary.hpp"
#include "binary/line_pairs.hpp"
#include "binary/log_line.hpp"
#include "binary/logged_function.hpp"

namespace warpfit {
namespace binary {
namespace {

constexpr std::string_view unnamed = "kernel";
constexpr const char* mixed_lines =
    "the lines of parallel compilations are mixed here, so it is given the largest figures that "
    "may be its own; build with `make -O`, or read the program itself";

class LogReader {
public:
    void read(const LogLine& line) {
        using Kind = LogLine::Kind;
        switch (line.kind) {
            case Kind::other:
                return;
            case Kind::separate_compilation:
                separate_ = true;
                return;
            case Kind::warning:
                unclaimed_warnings_[line.symbol].push_back(line.text);
                return;
            case Kind::entry:
                announce(line);
                break;
            case Kind::properties:
                describe(line);
                break;
            case Kind::frame:
                add_frame(line.figures);
                break;
            case Kind::usage:
                add_usage(line.figures);
                break;
            case Kind::compile_time:
                separate_ = separate_ || (previous_ == Kind::frame && device_function_);
                break;
            case Kind::linked_properties:
                links_.name(add(line, CompiledKernel::Origin::nvlink_log, true));
                break;
            case Kind::linked_usage:
                if (!links_.waits()) {
                    links_.name(add({.symbol = unnamed}, CompiledKernel::Origin::nvlink_log, true));
                }
                links_.give(line.figures);
                break;
            case Kind::module:
                break;
        }
        previous_ = line.kind;
    }

    Binary finish() {
        take_figures();
        const bool callees_spill = account_for_device_functions();
        separate_ = apply_nvlinks_figures(functions_) || separate_;
        for (LoggedFunction& function : functions_) {
            if (function.is_kernel) {
                add_kernel(std::move(function), callees_spill);
            }
        }
        for (const auto& [symbol, warnings] : unclaimed_warnings_) {
            warnings_.insert(warnings.begin(), warnings.end());
        }
        found_.warnings.assign(warnings_.begin(), warnings_.end());
        return std::move(found_);
    }

private:
    std::size_t add(const LogLine& line, CompiledKernel::Origin origin, bool is_kernel) {
        LoggedFunction& function = functions_.emplace_back();
        function.kernel.symbol = line.symbol;
        function.kernel.target = line.target;
        function.kernel.origin = origin;
        function.is_kernel = is_kernel;
        if (!line.target.empty()) {
            targets_.insert(line.target);
        }
        // A run's warnings come before its report.
        if (is_kernel) {
            function.kernel.warnings = std::exchange(unclaimed_warnings_[line.symbol], {});
        }
        return functions_.size() - 1;
    }

    void announce(const LogLine& line) {
        const std::size_t index = add(line, CompiledKernel::Origin::ptxas_log, true);
        std::vector<std::size_t>& namesakes = undescribed_[line.symbol];
        if (!namesakes.empty()) {
            functions_[index].twin = namesakes.back();
        }
        namesakes.push_back(index);
        usages_.name(index);
        announced_ = line.symbol;
    }

    void describe(const LogLine& line) {
        if (std::vector<std::size_t>& namesakes = undescribed_[line.symbol]; !namesakes.empty()) {
            frames_.name(namesakes.back());
            namesakes.pop_back();
            device_function_.reset();
            return;
        }
        // In a whole program, a device function is listed after a kernel that calls it.
        separate_ = separate_ || previous_ == LogLine::Kind::module;
        device_function_ = add(line, CompiledKernel::Origin::ptxas_log, false);
        functions_.back().follows = kernel_with_stack_;
        frames_.name(*device_function_);
    }

    void add_frame(const KernelResources& figures) {
        if (!frames_.waits()) {  // The line with the function's name was cut off or filtered out.
            describe({.symbol = undescribed_[announced_].empty() ? unnamed : announced_});
        }
        if (const std::size_t index = frames_.give(figures);
            functions_[index].is_kernel && figures.local_bytes > 0) {
            kernel_with_stack_ = index;
        }
    }

    void add_usage(const KernelResources& figures) {
        if (!usages_.waits()) {
            // The log starts after this kernel's first line.
            const std::size_t index =
                device_function_
                    ? *device_function_
                    : add({.symbol = unnamed}, CompiledKernel::Origin::ptxas_log, true);
            functions_[index].is_kernel = true;
            usages_.name(index);
        }
        usages_.give(figures);
        device_function_.reset();
    }

    void take_figures() {
        const auto take = [&](const LinePairs& pairs, bool LoggedFunction::* has) {
            for (const auto& [index, figures] : pairs.resolve()) {
                LoggedFunction& function = functions_[index];
                take_larger(function.kernel.resources, figures.largest);
                function.*has = true;
                function.certain = function.certain && figures.certain;
            }
        };
        take(frames_, &LoggedFunction::has_frame);
        for (LoggedFunction& function : functions_) {
            function.own_frame = function.kernel.resources.local_bytes;
            LoggedFunction& twin = function.twin ? functions_[*function.twin] : function;
            if (twin.has_frame && twin.kernel.resources != function.kernel.resources) {
                take_larger(function.kernel.resources, twin.kernel.resources);
                twin.kernel.resources = function.kernel.resources;
                twin.certain = function.certain = false;
            }
        }
        take(usages_, &LoggedFunction::has_usage);
        take(links_, &LoggedFunction::has_usage);
    }

    /// Returns whether some of their spills could not be put down to a kernel.
    bool account_for_device_functions() {
        bool left_over = false;
        for (const LoggedFunction& function : functions_) {
            const std::int64_t spills = function.kernel.resources.spill_bytes;
            if (function.is_kernel || spills == 0) {
                continue;
            }
            // A function that spills and has no frame is built into the kernel before it.
            if (function.own_frame == 0 && function.follows) {
                functions_[*function.follows].kernel.resources.spill_bytes += spills;
                continue;
            }
            left_over = true;
            warnings_.insert(fmt::format(
                "the device function {} spills {} bytes, which are not counted for its callers",
                demangle(function.kernel.symbol), spills));
        }
        return left_over;
    }

    void add_kernel(LoggedFunction function, bool callees_spill) {
        CompiledKernel& kernel = function.kernel;
        if (!function.has_usage) {
            found_.cut_short.push_back(std::move(kernel));
            return;
        }
        const bool linked = kernel.origin == CompiledKernel::Origin::nvlink_log;
        const std::string target = std::exchange(kernel.target, {});
        assume_target(kernel, target.empty() && targets_.size() == 1 ? *targets_.begin()
                                                                     : std::string_view(target));
        kernel.unlinked = separate_ && !linked;
        const std::int64_t stack = kernel.resources.local_bytes;
        // Spills go to the stack, so a linked kernel that has none does not spill.
        kernel.spills_unknown =
            function.has_frame ? callees_spill && (kernel.unlinked || stack > function.own_frame)
                               : !linked || stack > 0;
        if (!function.certain) {
            kernel.warnings.emplace_back(mixed_lines);
        }
        found_.kernels.push_back(std::move(kernel));
    }

    std::vector<LoggedFunction> functions_;
    LinePairs frames_;
    LinePairs usages_;
    LinePairs links_;
    /// Kernels that ptxas has announced, and whose frame has yet to come.
    std::map<std::string_view, std::vector<std::size_t>> undescribed_;
    std::map<std::string_view, std::vector<std::string>> unclaimed_warnings_;  ///< By symbol.
    std::set<std::string_view> targets_;
    std::string_view announced_;  ///< The latest kernel's symbol.
    /// The function that was described last, if it was not announced as a kernel.
    std::optional<std::size_t> device_function_;
    std::optional<std::size_t> kernel_with_stack_;
    LogLine::Kind previous_ = LogLine::Kind::other;
    bool separate_ = false;  ///< Device code was compiled separately, to be linked later.
    std::set<std::string> warnings_;
    Binary found_;
};

/// A log that is copied from a web page may have no-break spaces.
std::string with_plain_spaces(std::string_view text) {
    constexpr std::string_view no_break = "\u00a0";
    std::string plain;
    for (std::size_t at = text.find(no_break); at != text.npos; at = text.find(no_break)) {
        plain.append(text.substr(0, at)).push_back(' ');
        text.remove_prefix(at + no_break.size());
    }
    return plain.append(text);
}

}  // namespace
}  // namespace binary

Binary read_log(std::string_view text) {
    const std::string plain = binary::with_plain_spaces(text);
    binary::LogReader reader;
    for (const std::string_view line : split(plain, '\n')) {
        reader.read(binary::read_log_line(line, line.end() == std::string_view(plain).end()));
    }
    return reader.finish();
}

void assume_target(CompiledKernel& kernel, std::string_view target) {
    if (!kernel.target.empty()) {
        return;
    }
    kernel.target = target;
    // For sm_90 alone, nvlink's figure includes the driver's reserve.
    constexpr std::int64_t reserve = 1024;
    if (kernel.origin == CompiledKernel::Origin::nvlink_log && target.starts_with("sm_90") &&
        kernel.resources.static_shared >= reserve) {
        kernel.resources.static_shared -= reserve;
    }
}

}  // namespace warpfit
