#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/mapped_file.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// The elements of one of a spec's .npy files, wherever it lies. A linked file is mapped.
class DataFile {
public:
    /// `name` is as in SpecFiles. Throws InputError if it is missing, damaged or of another type.
    DataFile(const Spec& spec, const std::string& name, ElementType type);

    std::string_view elements() const { return elements_; }
    /// Calls `use` with each consecutive part of the elements and its offset, in little memory.
    void read_through(const std::function<void(std::size_t, std::string_view)>& use) const;

private:
    std::optional<MappedFile> mapped_;
    std::string_view elements_;
};

/// The name of the file that fills the array at this place among the arguments, if one does.
std::optional<std::string> fill_file(const Spec& spec, std::size_t index, const Size& size);
/// The same for the file that holds its expected output.
std::optional<std::string> reference_file(const Spec& spec, std::size_t index, const Size& size);

/// Checks that every array has its data at this size, in files of the right type and length.
/// Throws InputError.
void check_files(const Spec& spec, const Size& size);

/// Throws InputError if a linked file is no longer the one that the spec's hash covers.
void check_linked_files(const Spec& spec);

/// SeriesKey::data. It reads the files of the data set at this size. Throws InputError.
std::string dataset_hash(const Spec& spec, const Size& size);

}  // namespace warpfit
