#include "run/verifier.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"
#include "replay/replay.hpp"

namespace warpfit::inject {
namespace {

constexpr double seconds_for_a_kernel = 3;
/// A launch shorter than this is timed several times, since events are coarse.
constexpr double brief_us = 1000;
constexpr std::size_t runs_of_brief_launch = 5;

double time_of(Replay& replay, const KernelLaunch& launch) {
    const auto queue = [&] {
        const auto& [grid, block, shared_bytes] = shape_of(*launch.config);
        call(driver().cuLaunchKernel, launch.handle, grid[0], grid[1], grid[2], block[0], block[1],
             block[2], shared_bytes, nullptr, launch.parameters, launch.extra);
    };
    const double first_us = replay.run(queue, 1).front();
    return first_us < brief_us ? std::ranges::min(replay.run(queue, runs_of_brief_launch))
                               : first_us;
}

}  // namespace

LaunchClass& Verifier::count_launch(RunFindings& findings, const wire::Shape& shape) {
    const int magnitude = magnitude_of(shape.grid);
    auto found = std::ranges::find_if(findings.classes, [&](const LaunchClass& each) {
        return each.magnitude == magnitude && each.range.block == shape.block &&
               each.range.shared_bytes == shape.shared_bytes;
    });
    if (found == findings.classes.end()) {
        findings.classes.push_back(
            {{shape.block, shape.shared_bytes, shape.grid, shape.grid}, magnitude});
        found = findings.classes.end() - 1;
    }
    found->range.widen_to(shape.grid);
    ++found->launches;
    return *found;
}

Verifier::Outcome Verifier::check(const LaunchCall& call, const Choice& choice) {
    const KernelLaunch& launch = call.launch;
    const Substitute& substitute = choice.variant->substitute();
    Outcome outcome;
    try {
        if (!gate.close()) {
            throw std::runtime_error("another thread could not be held back");
        }
        // The host may be writing to its own memory, so that is never restored.
        Replay replay(parameters_of(launch.handle, launch.parameters),
                      variables_of(module_of(launch.handle), substitute.rule.variables),
                      HostMemory::refused);
        outcome.result = call.forward();
        cuda::check(static_cast<CUresult>(*outcome.result), "the original launch failed");
        replay.take_output();
        try {
            outcome.original_us = time_of(replay, launch);
            replay.written().tolerate_differences({substitute.tolerance, substitute.uses_doubles});
            outcome.variant_us = time_of(replay, choice.replacement);
            outcome.difference = replay.written().mismatch();
        } catch (const std::exception& error) {
            outcome.obstacle = error.what();
        }
        replay.written().redo();
    } catch (const std::exception& error) {
        outcome.obstacle = error.what();
    }
    gate.open();
    return outcome;
}

std::optional<int> Verifier::screen(const LaunchCall& call, Choice& choice) {
    const BoundVariant& variant = *choice.variant;
    const auto keep_original = [&](std::string_view reason) {
        choice = {choice.symbol, nullptr, reason};
    };
    std::unique_lock lock(mutex_);
    Checks& checks = checks_[&variant.substitute()];
    if (!checks.refusal.empty()) {
        keep_original(checks.refusal);
        return std::nullopt;
    }
    const wire::Shape shape = shape_of(*call.launch.config);
    const LaunchClass& counted = count_launch(checks.findings, shape);
    if (counted.launches < counted.next_checked || checks.seconds > seconds_for_a_kernel) {
        return std::nullopt;
    }
    const std::unique_lock turn(checking_, std::try_to_lock);
    if (!turn) {
        keep_original("another thread's launch was being verified");
        return std::nullopt;
    }
    const auto index = &counted - checks.findings.classes.data();
    lock.unlock();
    const Stopwatch clock;
    const Outcome outcome = check(call, choice);
    lock.lock();

    checks.seconds += clock.seconds();
    checks.findings.difference = outcome.difference;
    checks.findings.obstacle = outcome.obstacle;
    if (outcome.difference.empty() && outcome.obstacle.empty()) {
        LaunchClass& checked = checks.findings.classes[index];
        checked.next_checked = std::max(checked.launches + 1, checked.launches * checked.launches);
        checked.original_us += outcome.original_us;
        checked.variant_us += outcome.variant_us;
        keep_original("both forms ran, and gave the same output");
    } else {
        checks.refusal = outcome.difference.empty()
                             ? "the variant could not be verified: " + outcome.obstacle
                             : "the variant gave another output: " + outcome.difference;
        keep_original(checks.refusal);
        fmt::print(stderr, "warpfit: {:.200} keeps its original, since {}\n",
                   printable(demangle(variant.substitute().symbol)), checks.refusal);
    }
    return outcome.result;
}

void Verifier::save(const std::string& folder) {
    const std::scoped_lock lock(mutex_);
    for (int number = 0; auto& [substitute, checks] : checks_) {
        checks.findings.name = substitute->name;
        write_file(fmt::format("{}/{}-{}{}", folder, getpid(), ++number, findings_extension),
                   checks.findings.encode(), 0600);
    }
}

}  // namespace warpfit::inject
