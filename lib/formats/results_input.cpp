#include "formats/results_input.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "base/file_writer.hpp"

namespace warpfit {
namespace {

constexpr std::size_t block_bytes = 1 << 16;
constexpr std::uint64_t max_row_bytes = 32 << 20;
constexpr std::array<std::string_view, 3> non_finite_words = {"NaN", "Infinity", "-Infinity"};

gzFile open_unpacking(const std::filesystem::path& path) {
    gzFile file = gzopen(path.c_str(), "rbe");
    if (file == nullptr) {
        throw InputError(fmt::format("cannot read: {}", std::strerror(errno)));
    }
    return file;
}

}  // namespace

void ResultsInput::Close::operator()(gzFile_s* file) const { gzclose(file); }

ResultsInput::ResultsInput(const std::filesystem::path& path, std::uint64_t max_bytes)
    : file_(open_unpacking(path)), max_bytes_(max_bytes) {
    if (std::error_code ignored; std::filesystem::is_other(path, ignored)) {
        // Results are read twice, and a pipe can be read only once.
        const std::filesystem::path copy = copy_of_pipe_.emplace().path() / "results";
        FileWriter writer(copy);
        for (std::string block = next_block(); !block.empty(); block = next_block()) {
            writer.write(block);
        }
        writer.commit();
        file_.reset(open_unpacking(copy));
        rewind();
    }
}

ResultsInput::ResultsInput(std::string_view text) : text_(text) {}

void ResultsInput::rewind() {
    if (file_) {
        gzrewind(file_.get());
    }
    bytes_read_ = row_start_ = 0;
    exhausted_ = in_string_ = escaped_ = false;
    word_.clear();
    setg(nullptr, nullptr, nullptr);
}

std::string ResultsInput::next_block() {
    std::string block(file_ ? "" : text_.substr(bytes_read_, block_bytes));
    if (file_) {
        block.resize(block_bytes);
        block.resize(std::max(0, gzread(file_.get(), block.data(), block_bytes)));
        int code = Z_OK;
        const std::string_view message = gzerror(file_.get(), &code);  // It starts with the path.
        if (code != Z_OK) {
            throw InputError(fmt::format("{}{}", message.substr(message.rfind(": ") + 2),
                                         code == Z_ERRNO ? "" : " (damaged gzip data)"));
        }
    }
    bytes_read_ += block.size();
    if (bytes_read_ > max_bytes_) {
        throw InputError(
            fmt::format("unpacked, the file is larger than the limit of {} MiB", max_bytes_ >> 20));
    }
    return block;
}

void ResultsInput::end_word() {
    block_ += std::ranges::count(non_finite_words, word_) > 0 ? "null" : word_;
    word_.clear();
}

void ResultsInput::append_mended(char letter) {
    const bool alphabetic = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
    if (in_string_) {
        const bool closes = letter == '\n' || (letter == '"' && !escaped_);
        escaped_ = letter == '\\' && !escaped_;
        in_string_ = !closes;
    } else if (alphabetic || letter == '-') {
        word_ += letter;
        return;
    } else {
        if (!word_.empty()) {
            end_word();
        }
        in_string_ = letter == '"';
    }
    block_ += letter;
}

ResultsInput::int_type ResultsInput::underflow() {
    block_.clear();
    while (block_.empty()) {
        if (bytes_read_ - row_start_ > max_row_bytes) {
            throw InputError(fmt::format("a row or the header is larger than the limit of {} MiB",
                                         max_row_bytes >> 20));
        }
        const std::string raw = next_block();
        if (raw.empty() && word_.empty()) {
            exhausted_ = true;
            return traits_type::eof();
        }
        if (raw.empty()) {
            // An interrupted file may end within such a word.
            const auto is_cut = [&](std::string_view word) { return word.starts_with(word_); };
            word_ = std::ranges::any_of(non_finite_words, is_cut) ? "NaN" : word_;
            end_word();
        }
        for (const char letter : raw) {
            append_mended(letter);
        }
    }
    setg(block_.data(), block_.data(), block_.data() + block_.size());
    return traits_type::to_int_type(block_.front());
}

}  // namespace warpfit
