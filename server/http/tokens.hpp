#pragma once

#include <string>

namespace warpfit::http {

struct Tokens {
    std::string full;
    std::string read_only;
    std::string origin;  ///< The file or the variable that holds the full one.
};

/// WARPFIT_TOKEN and WARPFIT_READ_TOKEN, else the files `token` and `read-token` in the data
/// folder, which are made with mode 0600 if they are missing. Throws InputError for a weak token,
/// and for a file that other users can read.
Tokens load_tokens();

}  // namespace warpfit::http
