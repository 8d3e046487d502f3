# The emulator of scripts/test-aarch64. This build also emulates the programs that a test starts.
name: warpfit-qemu
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qemu-execve-aarch64
