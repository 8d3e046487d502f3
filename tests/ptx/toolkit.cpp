#include "toolkit.hpp"

#include <elf.h>

#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "ptx/parser.hpp"
#include "support/places.hpp"

namespace warpfit::ptx::testing {
namespace {

std::string product_of(std::vector<std::string> command, const std::vector<std::string>& options) {
    const warpfit::testing::ScratchFolder folder;
    const auto product = folder.path() / "product";
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), {"-o", product});
    const ProgramOutput result = output_of(command);
    if (result.status != 0) {
        throw Failure(command[0] + ": " + result.errors);
    }
    return read_file(product, 1 << 30);
}

template <class Value>
Value value_at(const std::string& bytes, std::size_t offset) {
    Value value;
    std::memcpy(&value, bytes.substr(offset, sizeof value).data(), sizeof value);
    return value;
}

}  // namespace

void WithToolkit::SetUp() {
    try {
        static const int status =
            output_of({"nvcc", "--version"}).status + output_of({"ptxas", "--version"}).status;
        ASSERT_EQ(status, 0);
    } catch (const NotFound&) {
        GTEST_SKIP() << "nvcc and ptxas are not on PATH";
    }
}

std::string ptx_of_file(const std::filesystem::path& source,
                        const std::vector<std::string>& options) {
    return product_of({"nvcc", "-ptx", "-std=c++17", "-arch=compute_75", source}, options);
}

std::string ptx_of_source(const std::string& source) {
    const warpfit::testing::ScratchFolder folder;
    return ptx_of_file(folder.write("kernels.cu", source));
}

std::string assemble(const std::string& ptx, const std::vector<std::string>& options,
                     const std::string& architecture) {
    const warpfit::testing::ScratchFolder folder;
    return product_of({"ptxas", "-arch=" + architecture, folder.write("module.ptx", ptx)}, options);
}

std::map<std::string, std::string> sections_of(const std::string& cubin) {
    const auto file = value_at<Elf64_Ehdr>(cubin, 0);
    const auto header = [&](std::size_t index) {
        return value_at<Elf64_Shdr>(cubin, file.e_shoff + index * file.e_shentsize);
    };
    std::map<std::string, std::string> sections;
    for (std::size_t i = 0; i < file.e_shnum; ++i) {
        const Elf64_Shdr section = header(i);
        const std::string name = &cubin.at(header(file.e_shstrndx).sh_offset + section.sh_name);
        const bool is_about_text = name.find("nv_debug") != std::string::npos ||
                                   name.ends_with("tab") || name.starts_with(".note");
        if (!is_about_text) {
            sections[name] = section.sh_type == SHT_NOBITS
                                 ? std::to_string(section.sh_size)
                                 : cubin.substr(section.sh_offset, section.sh_size);
        }
    }
    return sections;
}

std::string module_with(const std::string& body, const std::string& before,
                        const std::string& directives) {
    return ".version 8.0\n.target sm_90\n.address_size 64\n" + before +
           "\n.visible .entry k(.param .u64 out, .param .u64 in, .param .u32 n) " + directives +
           " {\n.reg .b64 %out, %in, %rd<10>; .reg .b32 %n, %t, %r<10>; .reg .pred %p<10>;\n"
           "ld.param.u64 %out, [out]; ld.param.u64 %in, [in]; ld.param.u32 %n, [n];"
           "mov.u32 %t, %tid.x;\n" +
           body + "\n}\n";
}

Kernel kernel_with(const std::string& body, const std::string& before,
                   const std::string& directives) {
    return analyse_kernel(parse_module(module_with(body, before, directives), "k.ptx"), "k");
}

}  // namespace warpfit::ptx::testing
