# The emulator of scripts/test-aarch64.
name: warpfit-qemu
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qemu-execve-aarch64
