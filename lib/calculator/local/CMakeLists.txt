warpfit_module(calculator_local USES calculator compile spec worker)
target_compile_definitions(warpfit_calculator_local
                           PRIVATE WARPFIT_CUDA_PROGRAM_DIR="${CUDAToolkit_BIN_DIR}")
