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
/// `max_entries` are written, after the first `skipped`.
Json answer_json(const Question& question, const Answer& answer, std::size_t max_entries,
                 std::size_t skipped = 0);

/// The architectures, GPUs and input ranges, for a form to offer.
Json catalogue_json();

/// The architecture or GPU of this name, in any spelling that `arch` or `gpu` takes. Throws
/// InputError.
Target parse_target(std::string_view name);

/// Its usual `name`, its `arch`, and a GPU's `sm_count`.
Json target_json(const Target& target);

}  // namespace warpfit::calculator
