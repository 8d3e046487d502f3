#include "api/occupancy_request.hpp"

#include "api/upload.hpp"
#include "calculator/calculator_json.hpp"

namespace warpfit {
namespace {

constexpr std::uint64_t max_unpacked_bytes = std::uint64_t{2} << 30;

calculator::Answer answer_for_file(const calculator::Question& question, const Field& request) {
    const std::string origin = request.string_at("origin").value_or("file").substr(0, 1000);
    const Binary binary =
        read_binary(read_file_json(request.at("file")), origin, max_unpacked_bytes);
    try {
        return calculator::answer(question, binary);
    } catch (const InputError& error) {
        throw InputError(origin + ": " + error.what());
    }
}

}  // namespace

std::string answer_occupancy_request(const Field& request) {
    std::vector<std::string> known = calculator::question_fields();
    known.insert(known.end(), {"file", "origin", "limit"});
    request.allow_only(known);
    const bool has_file = request.find("file") != nullptr;
    const calculator::Question question = calculator::read_question(request, has_file);
    const std::int64_t limit = request.integer_at("limit", 1, 50'000).value_or(1000);
    const auto answer =
        has_file ? answer_for_file(question, request) : calculator::answer(question, {});
    return dump_json(calculator::answer_json(question, answer, limit)) + '\n';
}

}  // namespace warpfit
