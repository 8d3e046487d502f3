# rattler-build build --recipe conda --output-dir CHANNEL
#
# The package holds what scripts/install makes, which carries the libraries that it links. Its
# requirements are those that warpfit loads at run time.
package:
  name: warpfit
  version: 0.1.0

source:
  path: ..

build:
  script:
    content: scripts/install "$PREFIX"
    env:
      # The scripts keep their environment there, and ccache its objects.
      XDG_CACHE_HOME: ${{ env.get("XDG_CACHE_HOME", default=env.get("HOME") ~ "/.cache") }}
      WARPFIT_PRESET: ${{ env.get("WARPFIT_PRESET", default="release") }}
  dynamic_linking:
    binary_relocation: false

requirements:
  build:
    - micromamba
  run:
    - __glibc >=2.28
    - ocl-icd-system
    - pocl-cpu
    # PoCL links each kernel with the `ld` on PATH.
    - binutils
    # conda takes the newest release that this machine's driver can run.
    - cuda-version >=12.6,<14
    - cuda-cccl
    - cuda-cudart-dev
    - cuda-cupti
    - cuda-nvrtc
    - libnvjitlink

tests:
  - script:
      - warpfit tune "$PREFIX/share/doc/warpfit/kernels/stencil" --size nx=256,ny=256 --budget 2

about:
  summary: Occupancy calculator and launch-config autotuner for GPU kernels
  license: Apache-2.0
  license_file: LICENSE
