name: Build, test and pack
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: git config --global --add safe.directory "$PWD" && .ci/run
      - run: cpack
        working-directory: build
      - uses: actions/upload-artifact@v4
        with: { name: mote-linux, path: build/mote-*.tar.gz }

  # No runner has a GPU. The kernels are compiled for every card, and their PTX is run.
  linux-cuda:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: Jimver/cuda-toolkit@v0.2.36
        with: { cuda: 13.0.2, method: network, sub-packages: '["nvcc", "cudart-dev", "cccl"]' }
      - run: scripts/test.sh

  vcpkg:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Windows, os: windows-latest }
          - { name: Windows-CUDA, os: windows-2022, cuda: 13.2.0 }
          - { name: macOS, os: macos-latest }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with: { repository: microsoft/vcpkg, path: build-vcpkg, fetch-depth: 0 }  # the baseline is in its history
      - if: runner.os == 'Windows'
        uses: ilammy/msvc-dev-cmd@v1
      - if: runner.os == 'macOS'
        run: brew install ninja pkgconf
      - if: matrix.cuda
        uses: Jimver/cuda-toolkit@v0.2.36
        with:
          cuda: ${{ matrix.cuda }}
          method: network
          sub-packages: '["nvcc", "crt", "nvvm", "cudart", "thrust"]'
      - run: cmake --preset vcpkg
      # Without this, an nvcc that cannot be used would only leave CUDA out.
      - if: matrix.cuda
        run: cmake --build build --target mote_kernels
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure --no-tests=error
      - run: cpack
        working-directory: build
      - uses: actions/upload-artifact@v4
        with:
          name: mote-${{ matrix.name }}
          path: |
            build/mote-*.tar.gz
            build/mote-*.zip
