#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <streambuf>
#include <string>
#include <string_view>

#include "base/process.hpp"

struct gzFile_s;

namespace warpfit {

/// The text of a file of results, a block at a time. It is unpacked if it is gzipped, and the words
/// `NaN` and `Infinity`, which Python writes and JSON lacks, read as `null`. Reading throws an
/// InputError that does not name the file.
class ResultsInput : public std::streambuf {
public:
    /// `max_bytes` limits the unpacked text.
    ResultsInput(const std::filesystem::path& path, std::uint64_t max_bytes);
    /// `text` must outlive this.
    explicit ResultsInput(std::string_view text);

    void rewind();
    /// Says that a row has ended. The text between two of these is limited, as a parser holds it.
    void end_row() { row_start_ = bytes_read_; }
    /// Whether a reader has asked for more than there is.
    bool exhausted() const { return exhausted_; }

protected:
    int_type underflow() override;

private:
    struct Close {
        void operator()(gzFile_s* file) const;
    };

    std::string next_block();
    void append_mended(char letter);
    void end_word();

    std::optional<TemporaryFolder> copy_of_pipe_;
    std::unique_ptr<gzFile_s, Close> file_;
    std::string_view text_;
    std::uint64_t max_bytes_ = UINT64_MAX;
    std::uint64_t bytes_read_ = 0;
    std::uint64_t row_start_ = 0;
    bool exhausted_ = false;

    std::string block_;
    std::string word_;  ///< Letters outside a string, held back until it is known what they spell.
    bool in_string_ = false;
    bool escaped_ = false;
};

}  // namespace warpfit
