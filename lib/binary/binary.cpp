#include "binary/binary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <iterator>
#include <map>
#include <thread>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/containers.hpp"
#include "binary/readers.hpp"

namespace warpfit {
namespace {

using binary::Image;

template <class Item>
void append(std::vector<Item>& to, std::vector<Item> from) {
    std::ranges::move(from, std::back_inserter(to));
}

std::vector<CompiledKernel> read_device_elf(std::string_view bytes) {
    binary::ElfFile elf(bytes);
    switch (elf.header().e_machine) {
        case EM_CUDA:
            return binary::read_cubin(elf);
        case EM_AMDGPU:
            return binary::read_code_object(elf);
        default:
            throw InputError("its device code is neither NVIDIA's nor AMD's");
    }
}

Binary read_image(const Image& image, std::string& buffer) {
    const std::string_view bytes = binary::unpack(image, buffer);
    if (image.kind == Image::Kind::elf) {
        return {.kernels = read_device_elf(bytes)};
    }
    Binary found;
    if (image.kind == Image::Kind::bundle) {
        for (const Image& inner : binary::bundle_images(bytes)) {
            append(found.kernels, read_device_elf(inner.bytes));
        }
    } else if (bytes.find(".entry") != std::string_view::npos) {
        found.ptx.emplace_back(bytes.substr(0, bytes.find('\0')));
    }
    return found;
}

/// One thread for every few megabytes of work, but no more than can hold 256 MiB between them.
std::uint64_t threads_for(const std::vector<Image>& images, std::uint64_t max_unpacked_bytes) {
    std::uint64_t total = 0;
    std::uint64_t largest = 1;
    for (const Image& image : images) {
        if (image.unpacked_size > max_unpacked_bytes - total) {
            throw InputError(fmt::format("its device code unpacks to more than the limit of {} MiB",
                                         max_unpacked_bytes >> 20));
        }
        total += image.unpacked_size;
        largest = std::max(largest, image.unpacked_size);
    }
    return std::min<std::uint64_t>(
        {total >> 22, (256 << 20) / largest, std::thread::hardware_concurrency()});
}

std::vector<Binary> read_each(const std::vector<Image>& images, std::uint64_t max_unpacked_bytes) {
    std::vector<Binary> parts(images.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        std::string buffer;
        for (std::size_t index = next++; index < images.size(); index = next++) {
            parts[index] = read_image(images[index], buffer);
            for (CompiledKernel& kernel : parts[index].kernels) {
                kernel.image = index;
            }
        }
    };
    std::vector<std::future<void>> others;
    for (std::uint64_t threads = threads_for(images, max_unpacked_bytes); threads > 1; --threads) {
        others.push_back(std::async(std::launch::async, work));
    }
    work();
    for (auto& other : others) {
        other.get();
    }
    return parts;
}

Binary read_images(const std::vector<Image>& images, std::uint64_t max_unpacked_bytes) {
    Binary whole;
    for (Binary& part : read_each(images, max_unpacked_bytes)) {
        append(whole.kernels, std::move(part.kernels));
        append(whole.ptx, std::move(part.ptx));
    }
    return whole;
}

Binary read_text(std::string_view text) {
    if (text.empty()) {
        throw InputError("it is empty");
    }
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        throw InputError("it is UTF-16 text; save it as UTF-8");
    }
    // NVRTC's PTX and logs end in a null.
    text = without_bom(text.substr(0, text.find_last_not_of('\0') + 1));
    if (text.find('\0') == std::string_view::npos) {
        if (text.find(".version ") != std::string_view::npos &&
            text.find(".target sm_") != std::string_view::npos) {
            return {.ptx = {std::string(text)}};
        }
        Binary logged = read_log(text);
        if (!logged.kernels.empty()) {
            return logged;
        }
        if (!logged.cut_short.empty()) {
            throw InputError("the log is cut short before the registers of its first kernel");
        }
    }
    throw InputError(
        "not a cubin, fatbin, AMD code object, ELF program, library or archive, PTX, or log of "
        "`ptxas -v` with a line such as \"Used 32 registers\"");
}

std::vector<Image> images_without(std::string_view bytes, Image::Kind unwanted) {
    auto images = binary::find_images(bytes);
    std::erase_if(images, [&](const Image& image) { return image.kind == unwanted; });
    return images;
}

template <class Read>
auto with_origin(std::string_view origin, Read read) {
    try {
        return read();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", origin, error.what()));
    }
}

}  // namespace

Binary read_binary(std::string_view bytes, std::string_view origin,
                   std::uint64_t max_unpacked_bytes) {
    return with_origin(origin, [&] {
        return binary::is_binary(bytes)
                   ? read_images(images_without(bytes, Image::Kind::spare_ptx), max_unpacked_bytes)
                   : read_text(bytes);
    });
}

std::vector<std::string> read_ptx(std::string_view bytes, std::string_view origin,
                                  std::string_view architecture) {
    constexpr std::uint64_t max_unpacked_bytes = std::uint64_t{4} << 30;
    return with_origin(origin, [&] {
        if (!binary::is_binary(bytes)) {
            return read_text(bytes).ptx;
        }
        const std::vector<Image> images = images_without(bytes, Image::Kind::elf);
        std::vector<Binary> parts = read_each(images, max_unpacked_bytes);
        // The latest target has the longest number, or the last in order; `sm_90a` follows `sm_90`.
        std::map<std::size_t, std::tuple<std::size_t, std::string, std::string*>> latest;
        for (std::size_t index = 0; index < images.size(); ++index) {
            for (std::string& ptx : parts[index].ptx) {
                const std::string target = ptx_target(ptx);
                if (architecture.empty() || assembles_for(target, architecture)) {
                    auto& best = latest[images[index].module];
                    best = std::max(best, {target.find_last_of("0123456789"), target, &ptx});
                }
            }
        }
        std::vector<std::string> modules;
        modules.reserve(latest.size());
        for (const auto& [module, best] : latest) {
            modules.push_back(std::move(*std::get<std::string*>(best)));
        }
        return modules;
    });
}

std::vector<std::string> variables_of(std::string_view device_code) {
    binary::ElfFile elf(device_code);
    std::vector<std::string> names;
    for (const auto& [entry, name] : elf.symbols()) {
        // CUDA has a type of its own for some variables.
        if (const int type = ELF64_ST_TYPE(entry.st_info);
            type == STT_OBJECT || type == STT_LOPROC) {
            names.emplace_back(name);
        }
    }
    return names;
}

std::string device_code_of(std::string_view bytes, const CompiledKernel& kernel) {
    if (!binary::is_binary(bytes)) {
        return {};
    }
    const Image image = images_without(bytes, Image::Kind::spare_ptx).at(kernel.image);
    std::string buffer;
    const std::string_view code = binary::unpack(image, buffer);
    if (image.kind == Image::Kind::bundle) {
        for (const Image& inner : binary::bundle_images(code)) {
            const auto kernels = read_device_elf(inner.bytes);
            if (!kernels.empty() && kernels.front().target == kernel.target) {
                return std::string(inner.bytes);
            }
        }
    }
    return std::string(code);
}

}  // namespace warpfit
