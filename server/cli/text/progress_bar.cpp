#include "text/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

std::string heading(const SweepProgress& progress) {
    if (progress.phase == SweepPhase::waiting) {
        return "waiting for another sweep to leave the device";
    }
    return fmt::format("{} {}{}", to_string(progress.phase), to_string(progress.size),
                       progress.size_count > 1
                           ? fmt::format(" ({}/{})", progress.size_index + 1, progress.size_count)
                           : "");
}

std::string bar(const SweepProgress& progress) {
    constexpr int width = 16;
    const auto filled =
        static_cast<std::size_t>(width * std::min(1.0, static_cast<double>(progress.tried) /
                                                           static_cast<double>(progress.planned)));
    std::string line = fmt::format("[{:.<{}}] {}/{}", std::string(filled, '#'), width,
                                   progress.tried, progress.planned);
    if (progress.seconds_left) {
        const auto seconds =
            static_cast<std::int64_t>(std::ceil(std::min(*progress.seconds_left, 1e9)));
        line += fmt::format("  <{}:{:02} left", seconds / 60, seconds % 60);
    }
    if (progress.best) {
        line += "  best " + format_time(progress.best->timing.time_us);
    }
    return line;
}

std::size_t terminal_columns() {
    winsize window{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col
                                                                               : 100;
}

}  // namespace

ProgressBar::ProgressBar()
    : terminal_(isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb") {}

void ProgressBar::show(const SweepProgress& progress) {
    show_notes(progress.notes);
    std::string line = heading(progress);
    if (!terminal_) {
        if (std::exchange(last_heading_, line) != line) {
            fmt::print(stderr, "{}\n", printable(line));
        }
        return;
    }
    if (progress.planned > 0) {
        line = bar(progress) + "  " + line +
               (progress.best ? "  " + to_string(progress.best->config) : "");
    }
    fmt::print(stderr, "\r{}\033[K", printable(line).substr(0, terminal_columns() - 1));
    drawn_ = true;
}

void ProgressBar::show_notes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) {
        if (std::ranges::find(shown_notes_, note) == shown_notes_.end()) {
            clear();
            fmt::print(stderr, "note: {}\n", printable(note));
            shown_notes_.push_back(note);
        }
    }
}

void ProgressBar::clear() {
    if (std::exchange(drawn_, false)) {
        fmt::print(stderr, "\r\033[K");
    }
}

}  // namespace warpfit::cli
