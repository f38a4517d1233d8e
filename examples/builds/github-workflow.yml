# Copy to .github/workflows/. It expects a checkout of redzone at tools/redzone, as a submodule.
name: redzone
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/cache@v4
        with:
          path: ~/.cache/redzone
          key: redzone-${{ hashFiles('tools/redzone/src/**') }}
      - run: pipx install ./tools/redzone

      - name: Build
        run: |
          CC=redzone-cc CXX=redzone-c++ cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo
          cmake --build build --parallel

      - name: Test
        env:
          REDZONE_OPTIONS: log_path=${{ runner.temp }}/findings/log
        run: |
          mkdir -p "$RUNNER_TEMP/findings"
          ctest --test-dir build --output-on-failure

      - name: Merge the findings
        if: ${{ !cancelled() }}
        run: redzone report "$RUNNER_TEMP/findings" --format sarif -o redzone.sarif

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: redzone.sarif
          category: redzone
