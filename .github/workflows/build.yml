name: Build, test and pack
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" && .ci/run
      - run: cpack
        working-directory: build
      - uses: actions/upload-artifact@v4
        with: { name: mote-linux, path: build/mote-*.tar.gz }

  vcpkg:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with: { repository: microsoft/vcpkg, path: build-vcpkg }
      - if: runner.os == 'Windows'
        uses: ilammy/msvc-dev-cmd@v1
      - if: runner.os == 'macOS'
        run: brew install ninja pkgconf
      - run: cmake --preset vcpkg
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure --no-tests=error
      - run: cpack
        working-directory: build
      - uses: actions/upload-artifact@v4
        with:
          name: mote-${{ runner.os }}
          path: |
            build/mote-*.tar.gz
            build/mote-*.zip
