#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "driver/cuda/cupti.hpp"
#include "hooks/driver.hpp"

/// What the injected library needs of the program that it is in.
namespace warpfit::inject {

/// The program's own CUPTI if it has one, else the file that WARPFIT_CUPTI names.
const cuda::Cupti& cupti();

/// One of the variables that the warpfit program sets; empty if it is unset.
std::string setting(const char* name);

/// Writes a file of the folder WARPFIT_RECORDS in one step, for its owner alone.
void write_record(const std::string& name, std::string_view bytes);

/// Records why profiling or capturing failed, for the warpfit program to show.
void report_problem(const std::string& what) noexcept;

void start_profiling();
void start_capturing();
void start_watching();
void start_holding();

}  // namespace warpfit::inject
