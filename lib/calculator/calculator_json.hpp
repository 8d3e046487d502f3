#pragma once

#include <string>
#include <vector>

#include "calculator/calculator.hpp"
#include "protocol/core_json.hpp"
#include "protocol/field.hpp"

namespace warpfit::calculator {

/// The members of a question. The command line's options are these, with `-` for `_`.
std::vector<std::string> question_fields();

/// `has_file` says that the kernels come from a file, which rules out giving their numbers.
/// Throws InputError.
Question read_question(const Field& fields, bool has_file);

/// Numbers on one target give that entry alone; all else gives `{"kernels": [...]}`, of which only
/// the first `max_entries` are written.
Json answer_json(const Question& question, const Answer& answer, std::size_t max_entries);

/// The architectures, GPUs and input ranges, for a form to offer.
Json catalogue_json();

}  // namespace warpfit::calculator
