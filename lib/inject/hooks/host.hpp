#pragma once

#include <cuda.h>
#include <cupti.h>

#include <stdexcept>
#include <string>
#include <string_view>

/// What the injected library needs of the program that it is in. Its errors are std::runtime_error,
/// which every callback catches: they end our work, and never the program's.
namespace warpfit::inject {

/// From the driver or CUPTI, by its prefix.
void* find_function(const char* name);
void check(CUresult result, const char* call);
void check(CUptiResult result, const char* call);

/// A function of the driver or CUPTI, at the version that our headers declare.
#define WARPFIT_FUNCTION(name) WARPFIT_EXPANDED_FUNCTION(name)
#define WARPFIT_EXPANDED_FUNCTION(name) \
    reinterpret_cast<decltype(&::name)>(::warpfit::inject::find_function(#name))
#define WARPFIT_CALL(name, ...) ::warpfit::inject::check(WARPFIT_FUNCTION(name)(__VA_ARGS__), #name)

/// One of the variables that the warpfit program sets; empty if it is unset.
std::string setting(const char* name);

/// Writes a file of the folder WARPFIT_RECORDS in one step, for its owner alone.
void write_record(const std::string& name, std::string_view bytes);

/// Leaves the reason why we gave up, for the warpfit program to show.
void report_problem(const std::string& what) noexcept;

void start_profiling();
void start_capturing();

}  // namespace warpfit::inject
