#pragma once

#include <string>
#include <vector>

#include "protocol/field.hpp"
#include "spec/file_tree.hpp"
#include "spec/spec.hpp"

/// The readers of a kernel.json's parts, in the order that they run. Each fills in its members of
/// the Spec, and throws InputError that names the field but not the file.
namespace warpfit::spec_sections {

/// Sizes, tunables and rules: all that a Space needs.
void read_space(const Field& root, Spec& spec);
/// The default config and `max_registers`.
void read_default(const Field& root, Spec& spec);
/// Sources with their headers and options, and the entry.
void read_sources(const Field& root, FileTree& tree, Spec& spec);
void read_arguments(const Field& root, FileTree& tree, Spec& spec);
void read_datasets(const Field& root, FileTree& tree, Spec& spec);

/// A pipeline's alternatives, if there are any.
void read_pipeline(const Field& root, Spec& spec);

/// For read_space(): adds the parameter that names an alternative, and gives `formulas` the launch
/// of each one's first step. Parameters that an alternative does not use keep their defaults in it.
void add_alternatives(const Field& root, Spec& spec, LaunchFormulas& formulas);

/// `block`, `grid` and the other fields of one launch.
void read_launch(const Field& owner, LaunchFormulas& formulas);
/// A name, or one for each back end of `spec` that has a source.
Entry read_entry(const Field& field, const Spec& spec);
/// The back end's member of a field that is an object, else the field itself; null if there is
/// none.
const Field* for_backend(const Field* field, Backend backend);

/// The compiler options of one back end, checked.
struct Options {
    std::vector<std::string> words;           ///< All but the include folders.
    std::vector<std::string> folders;         ///< The project's, as paths in the tree.
    std::vector<std::string> system_folders;  ///< Absolute.
    std::vector<std::string> hashed;          ///< All, as the spec's hash takes them.
};
Options read_options(const Field& root, Backend backend, FileTree& tree);

/// Whether a spec takes an option that names no macro or folder.
bool is_allowed_option(std::string_view option);
/// Whether a source with this extension, in lower case, is IR or machine code.
bool is_prebuilt(const std::string& extension);
/// Refuses text that would mean more than a macro's value, were it pasted into a source.
void check_macro_value(const Field& field, const std::string& text);
/// The extent of one axis of a size.
std::int64_t read_extent(const Field& field);
/// The candidate that a field names.
Scalar read_candidate(const Field& field, const Tunable& tunable);
/// The names' values for the default config at the spec's sizes, on a typical device.
std::vector<Value> default_values(const Spec& spec);

}  // namespace warpfit::spec_sections
