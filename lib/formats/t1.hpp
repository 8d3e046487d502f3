#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "protocol/field.hpp"
#include "spec/spec.hpp"

/// A T1 spec is translated to a kernel.json, which is what is checked, stored and uploaded. These
/// throw InputError that names the field but not the file.
namespace warpfit::t1 {

using Draft = nlohmann::ordered_json;

Draft draft_of(const Scalar& value);

struct Translation {
    Draft spec;
    /// The .npy files that stand for raw data and for references.
    std::map<std::string, std::string> files;
    /// What the T1 spec asks for and the kernel.json does not do.
    std::vector<std::string> notes;
};

/// Sizes, defines and constraints.
Draft translate_space(const Field& root);
/// A Spec of a draft's sizes, tunables and rules alone.
Spec read_space(const Draft& draft);

Translation translate(const Field& root, const std::filesystem::path& folder);
void translate_arguments(const Field& kernel, const Spec& space,
                         const std::filesystem::path& folder, Translation& translation);

/// Refuses a source that relies on macros of Kernel Tuner's that warpfit does not define, or that
/// cannot have the variables that the arguments set.
void check_source(const Spec& spec);

/// Notes each member of `object` that is not among those `used`.
void note_unused(const Field& object, const std::vector<std::string>& used,
                 Translation& translation);

/// A formula with each name among `replacements` replaced, checked against `names`.
std::string rewrite(const Field& formula, const std::map<std::string, std::string>& replacements,
                    const std::vector<std::string>& names);
/// What `ProblemSize` stands for in formulas.
std::map<std::string, std::string> problem_size(const Spec& space);

}  // namespace warpfit::t1
