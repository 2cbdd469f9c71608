name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ./dev test

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: brew install cmocka libsodium libyaml lmdb ninja re2c utf8proc xxhash yajl zstd
      - run: python -m pip install pytest numpy
      - name: Build
        run: |
          cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$(brew --prefix)" \
            -DSCENEDB_EXPLORER=OFF -DSCENEDB_PYTHON=ON -DPython3_EXECUTABLE="$(command -v python)"
          cmake --build build
      - run: ctest --test-dir build -j 3 --output-on-failure --no-tests=error

  # The tests in C need POSIX's headers, so what MSVC builds is tested through Python and the shell.
  windows:
    runs-on: windows-2022
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install pytest numpy
      - name: Build
        run: |
          cmake -S . -B build --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake" \
            -DVCPKG_TARGET_TRIPLET=x64-windows-static-md -DVCPKG_HOST_TRIPLET=x64-windows-static-md \
            -DSCENEDB_TESTS=OFF -DSCENEDB_PYTHON=ON -DPython3_ROOT_DIR="$Python3_ROOT_DIR"
          cmake --build build --config Release --parallel
          cmake --install build --config Release --prefix build/installed
      - run: python -m pytest -q
        env:
          PYTHONPATH: build/python
      - name: The first release's save has the same contents
        run: |
          cp tests/frozen/v1.scndb build/v1.scndb
          build/scenedb.exe build/v1.scndb check "export build/v1.jsonl"
          cmp build/v1.jsonl tests/frozen/v1.jsonl
