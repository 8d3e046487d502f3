#include "run/substituter.hpp"

#include <cstdio>

#include "base/files.hpp"
#include "run/graphs.hpp"
#include "run/launch_calls.hpp"
#include "run/settings.hpp"

namespace warpfit::inject {
namespace {

/// A variant that went into a graph's node this way would be seen by the program, and could be
/// given other arguments. Loading one might also break the capture.
constexpr std::string_view capture_obstacle =
    "a graph was being captured, whose nodes count once it is instantiated";

/// These are the errors after which the stream goes on capturing, or never was.
bool ends_capture(int result) {
    return result != CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD &&
           result != CUDA_ERROR_STREAM_CAPTURE_UNMATCHED && result != CUDA_ERROR_ILLEGAL_STATE &&
           result != CUDA_ERROR_INVALID_VALUE && result != CUDA_ERROR_INVALID_HANDLE;
}

}  // namespace

Substituter::Substituter(std::vector<Substitute> substitutes, SharedState& shared)
    : process_{shared}, findings_folder_(environment_variable(findings_variable)) {
    for (Substitute& substitute : substitutes) {
        std::string symbol = substitute.symbol;
        process_.substitutes.emplace(std::move(symbol), std::move(substitute));
    }
    if (is_set(report_variable)) {
        tally_.emplace();
    }
    if (is_set(verify_variable)) {
        verifier_.emplace();
        process_.ignores_ranges = !findings_folder_.empty();
    }
}

/// Many programs set an attribute before every launch, and binding the variants anew takes long.
void Substituter::note_attribute(const KernelAttribute& attribute, int value,
                                 KnownKernels& kernels) {
    if (kernels.has_substitutes(attribute.handle) && attributes_.change(attribute, value)) {
        ++process_.shared.code_changes;
    }
}

void Substituter::note_other_code() {
    ++process_.shared.code_changes;
    process_.shared.bypass.clear();
    attributes_.clear();
}

void Substituter::dispatch(const LaunchCall& call, KnownKernels& kernels,
                           std::optional<int>& result) {
    const KernelLaunch& launch = call.launch;
    Choice choice = kernels.choose(
        launch, process_.shared.open_captures != 0 ? capture_obstacle : obstacle_of(launch));
    if (choice.variant != nullptr && verifier_) {
        result = verifier_->screen(call, choice);
        if (result) {
            save_findings();  // The program may end without running its exit handlers.
        }
    }
    if (choice.variant != nullptr) {
        result = call.make(choice.replacement);
        if (const int refusal = *result; refusal != CUDA_SUCCESS) {
            // A launch that fails has done nothing, and the program must get the original's error.
            if (result = call.forward(); result == CUDA_SUCCESS) {
                choice.variant->give_up("the driver refused the variant: " +
                                        cuda::explain(static_cast<CUresult>(refusal)));
            }
            choice = {choice.symbol, nullptr, "the driver refused the variant's launch"};
        }
    }
    if (tally_) {
        tally_->add(choice, Tally::Counted::launch);
        if (kernels.recent().has_missed_switch()) {
            tally_->note_missed_switch();
        }
    }
    if (!is_watching() && choice.lacks_substitutes) {
        process_.shared.bypass.add(launch.handle);
    }
    if (!result) {
        result = call.forward();
    }
}

/// Another thread may be given the same handle or address as soon as the call has released it.
void Substituter::before(const DriverCall& call) {
    if (call.kind == CallKind::unload) {
        process_.code.remove(call.argument<void*>(0));
        note_other_code();
    } else if (call.kind == CallKind::end_context) {
        note_other_code();
    } else if (call.kind == CallKind::release) {
        process_.allocations.remove(call.argument<std::uint64_t>(0));
    } else if (call.kind == CallKind::begin_capture) {
        ++process_.shared.open_captures;
    }
}

void Substituter::after_success(const DriverCall& call, KnownKernels& kernels) {
    const auto made = [&] { return *call.argument<void**>(0); };
    const auto allocated = [&](std::uint64_t bytes) {
        process_.allocations.add({reinterpret_cast<std::uintptr_t>(made()), bytes});
    };
    switch (call.kind) {
        case CallKind::load_module:
        case CallKind::load_library:
            process_.code.add(made(), CodeImage::in_memory(call.argument<const void*>(1)),
                              call.kind == CallKind::load_library);
            note_other_code();
            break;
        case CallKind::load_module_file:
        case CallKind::load_library_file:
            process_.code.add(made(), CodeImage::in_file(call.argument<const char*>(1)),
                              call.kind == CallKind::load_library_file);
            note_other_code();
            break;
        case CallKind::set_function_attribute:
            note_attribute({call.argument<CUfunction>(0), call.argument<int>(1)},
                           call.argument<int>(2), kernels);
            break;
        case CallKind::set_kernel_attribute:
            note_attribute(
                {call.argument<CUfunction>(2), call.argument<int>(0), call.argument<int>(3)},
                call.argument<int>(1), kernels);
            break;
        case CallKind::allocate:
            allocated(call.argument<std::size_t>(1));
            break;
        case CallKind::allocate_pitched:
            allocated(*call.argument<std::size_t*>(1) * call.argument<std::size_t>(3));
            break;
        case CallKind::instantiate_graph:
            substitute_nodes(static_cast<CUgraphExec>(made()), call.argument<CUgraph>(1), kernels,
                             verifier_ ? "a graph's nodes cannot be verified"
                             : process_.shared.open_captures != 0
                                 ? "another graph was being captured"
                                 : "",
                             [&](const Choice& choice) {
                                 if (tally_) {
                                     tally_->add(choice, Tally::Counted::graph_node);
                                 }
                             });
            break;
        default:
            break;
    }
}

void Substituter::dispatch(const DriverCall& call, KnownKernels& kernels,
                           std::optional<int>& result) {
    before(call);
    result = call.forward();
    if ((call.kind == CallKind::begin_capture && *result != CUDA_SUCCESS) ||
        (call.kind == CallKind::end_capture && ends_capture(*result))) {
        // A count below zero would hide the next capture.
        for (int open = process_.shared.open_captures;
             open > 0 && !process_.shared.open_captures.compare_exchange_weak(open, open - 1);) {
        }
    } else if (call.kind == CallKind::end_context) {
        note_other_code();  // Other threads may have looked their kernels up again meanwhile.
    } else if (*result == CUDA_SUCCESS) {
        after_success(call, kernels);
    }
}

void Substituter::save_findings() {
    if (verifier_ && !findings_folder_.empty()) {
        verifier_->save(findings_folder_);
    }
}

void Substituter::finish() {
    if (tally_) {
        std::fputs(tally_->text().c_str(), stderr);
    }
    save_findings();
}

}  // namespace warpfit::inject
