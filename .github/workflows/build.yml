# Untested: it passes actionlint, but has never run. Nor have the tests on macOS or Windows.
name: build
on: [push, pull_request]
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        include:
          # The binaries must run on Debian 12's C library.
          - os: ubuntu-latest
            container: rust:1.95-bookworm
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - run: git config --global core.autocrlf false # Fixtures are compared byte for byte.
      - if: matrix.container
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE" # Another user owns it.
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked
      - if: github.ref_type == 'tag' && runner.os == 'Linux'
        run: packaging/build packages
      - if: github.ref_type == 'tag' && runner.os != 'Linux'
        env:
          EXE: ${{ runner.os == 'Windows' && '.exe' || '' }}
        run: |
          cargo build --locked --profile dist --package sweepers-client --package sweepers-server
          mkdir packages
          tar -czf "packages/sweepers-${GITHUB_REF_NAME#v}-$RUNNER_OS-$RUNNER_ARCH.tar.gz" \
            README.md LICENSE-* -C target/dist "sweepers$EXE" "sweepers-server$EXE"
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: packages

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
