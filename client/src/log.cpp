#include "log.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <tuple>

#include "base/text.hpp"

namespace warpfit::client {
namespace {

/// One write, so that the lines of threads and processes do not mix.
void write_line(int file, std::string_view sentence) {
    const std::string line = fmt::format("warpfit[{}]: {}\n", getpid(), printable(sentence));
    std::ignore = ::write(file, line.data(), line.size());
}

}  // namespace

Log::Log() {
    const std::string target = environment_variable("WARPFIT_LOG");
    const std::string word = lower_case(target);
    if (word == "1" || word == "on" || word == "true" || word == "stderr" || word == "debug") {
        file_ = Descriptor(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
    } else if (!word.empty() && word != "0" && word != "off" && word != "false") {
        file_ = Descriptor(open(target.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
        if (!file_) {
            warn(fmt::format("WARPFIT_LOG: cannot write {}: {}", target, std::strerror(errno)));
        }
    }
}

void Log::write(std::string_view sentence) const {
    if (file_) {
        write_line(file_.get(), sentence);
    }
}

void Log::warn(std::string_view sentence) const {
    write_line(file_ ? file_.get() : STDERR_FILENO, sentence);
}

}  // namespace warpfit::client
