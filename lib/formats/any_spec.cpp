#include "formats/any_spec.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "formats/t1.hpp"
#include "spec/file_tree.hpp"

namespace warpfit {
namespace {

/// The file is read once, since it may be a pipe.
template <class ReadT1>
Spec load(const std::filesystem::path& path, ReadT1 read_t1) {
    const std::filesystem::path file = spec_file(path);
    const std::string text = normalised_text(read_file(file, max_spec_bytes));
    try {
        if (const Field root = Field::parse(text); root.find("ConfigurationSpace") != nullptr) {
            return read_t1(root, file);
        }
    } catch (const InputError& error) {
        throw InputError(file.string() + ": " + error.what());
    }
    return load_spec({file.string(), text}, file.parent_path());
}

}  // namespace

Spec load_any_spec(const std::filesystem::path& path, std::ostream& notes) {
    return load(path, [&](const Field& root, const std::filesystem::path& file) {
        t1::Translation translation = t1::translate(root, file.parent_path());
        for (const std::string& note : translation.notes) {
            notes << printable(file.string() + ": " + note) << '\n';
        }
        Spec spec =
            load_spec({"as a kernel.json", translation.spec.dump(2), std::move(translation.files)},
                      file.parent_path());
        t1::check_source(spec);
        spec.files.origin = file.string();
        return spec;
    });
}

Spec load_any_space(const std::filesystem::path& path) {
    return load(path, [](const Field& root, const std::filesystem::path&) {
        return t1::read_space(t1::translate_space(root));
    });
}

}  // namespace warpfit
