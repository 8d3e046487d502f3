# A current hiprtc for the tests, beside Debian's 5.2.
name: warpfit-rocm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - hip-runtime-amd=6.3
