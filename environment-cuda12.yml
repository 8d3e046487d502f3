# The CUDA 12 toolkit, for drivers before 580 and GPUs before Turing, which CUDA 13 does not serve.
# scripts/build installs it beside environment.yml on a machine that has one of those.
name: warpfit-cuda12
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.9
  - cuda-cccl
  - cuda-cudart-dev
  - cuda-cupti
  - cuda-nvcc-impl
  - cuda-nvrtc
  - libnvjitlink=12.9
