#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace warpfit {

/// write_file() for bytes that come in parts. The file is replaced at commit(), and not without it.
/// Every member throws Failure.
class FileWriter {
public:
    explicit FileWriter(std::filesystem::path path, unsigned mode = 0666);
    FileWriter(const FileWriter&) = delete;
    ~FileWriter();

    /// Unbuffered.
    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::string draft_;  ///< Empty once committed, or if `path_` is written in place.
    Descriptor file_;
};

}  // namespace warpfit
