#include "api/occupancy_request.hpp"

#include "api/upload.hpp"
#include "calculator/calculator_json.hpp"

namespace warpfit {
namespace {

constexpr std::uint64_t max_unpacked_bytes = std::uint64_t{2} << 30;

calculator::Answer answer_for_file(const calculator::Question& question, const std::string& origin,
                                   const Binary& binary, const calculator::Demangler& name_of) {
    try {
        return calculator::answer(question, binary, name_of);
    } catch (const InputError& error) {
        throw InputError(origin + ": " + error.what());
    }
}

calculator::Answer answer_for(const calculator::Question& question, const Field& request,
                              const KeptFile* kept) {
    if (question.numbers) {
        return calculator::answer(question, {});
    }
    if (kept != nullptr) {
        return answer_for_file(question, kept->origin, kept->binary,
                               [&](const std::string& symbol) { return kept->names.at(symbol); });
    }
    const auto [origin, binary] = read_uploaded_binary(request);
    return answer_for_file(question, origin, binary, demangle);
}

}  // namespace

UploadedBinary read_uploaded_binary(const Field& request) {
    const std::string origin = request.string_at("origin").value_or("file").substr(0, 1000);
    return {origin, read_binary(read_file_json(request.at("file")), origin, max_unpacked_bytes)};
}

std::string answer_occupancy_request(const Field& request, const KeptFile* kept) {
    std::vector<std::string> known = calculator::question_fields();
    known.insert(known.end(), {"file", "file_id", "origin", "limit", "offset"});
    request.allow_only(known);
    if (kept == nullptr && request.find("file_id") != nullptr) {
        request.refuse("file_id", "goes without `file`, in a request of at most 64 KiB");
    }
    const bool has_file = kept != nullptr || request.find("file") != nullptr;
    const calculator::Question question = calculator::read_question(request, has_file);
    const std::int64_t limit = request.integer_at("limit", 1, 50'000).value_or(1000);
    const std::int64_t offset = request.integer_at("offset", 0).value_or(0);
    const calculator::Answer answer = answer_for(question, request, kept);
    return dump_json(calculator::answer_json(question, answer, limit, offset)) + '\n';
}

}  // namespace warpfit
