# Builds the distributions and tries each of them. It publishes nothing.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST_VERSION: "1.95"
  # The wheels use the stable ABI, so one serves every Python from 3.11 on.
  PYTHON_VERSION: "3.13"

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, python: x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, python: arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, python: x64 }
          - { runner: macos-15, target: aarch64-apple-darwin, python: arm64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, python: x64 }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc, python: arm64 }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
          architecture: ${{ matrix.python }}
      - name: Compare this processor's machine code with the tape
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal --no-self-update
          cargo "+$RUST_VERSION" test --locked -p kinetra-kernel --target-dir "$RUNNER_TEMP/kernel"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUST_VERSION }}
          manylinux: auto
          # `pyproject.toml` names the profile.
          args: --locked --out dist
      - name: Run the README's example
        run: |
          python -m pip install dist/*.whl pytest
          python -m pytest "python/tests/test_docs.py::test_examples[README.md]"
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  sdist:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          rust-toolchain: ${{ env.RUST_VERSION }}
          args: --out dist
      - name: Build from it and run the README's example
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal --no-self-update
          RUSTUP_TOOLCHAIN="$RUST_VERSION" python -m pip install dist/*.tar.gz pytest
          python -m pytest "python/tests/test_docs.py::test_examples[README.md]"
      - uses: actions/upload-artifact@v6
        with:
          name: sdist
          path: dist
          if-no-files-found: error
