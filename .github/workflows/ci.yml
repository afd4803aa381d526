name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash # With pipefail, unlike the default.

jobs:
  check:
    # This runner comes with Chrome and conda; .ci/run installs the rest.
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      PBNB_BROWSER: google-chrome # The runner's Chromium has no usable sandbox.
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.26.x"
      - uses: actions/cache@v6
        with:
          path: ~/.cache/pbnb-ci
          key: tools-${{ runner.os }}-${{ hashFiles('.ci/run') }}
      - run: bash .ci/run

  macos:
    runs-on: macos-15 # arm64
    timeout-minutes: 60
    env:
      PBNB_BROWSER: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.26.x"
      - run: test "$(go env GOARCH)" = arm64
      - run: go test -timeout 40m ./...

  kernel:
    # GoNB and JupyterLab, installed as users install them.
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.26.x"
      - name: Install JupyterLab with pip, where there is no conda for pbnb to use
        if: runner.os == 'macOS'
        run: |
          . docker/versions.env
          python3 -m venv "$RUNNER_TEMP/jupyter"
          "$RUNNER_TEMP/jupyter/bin/pip" install "jupyterlab==$JUPYTERLAB"
          echo "$RUNNER_TEMP/jupyter/bin" >>"$GITHUB_PATH"
      - name: Start a paper, and let pbnb install the rest
        run: |
          go run ./cmd/pbnb init "$RUNNER_TEMP/paper"
          cd "$RUNNER_TEMP/paper"
          go tool pbnb rerun --tools "$RUNNER_TEMP/tools" --update
          go tool pbnb rerun --tools "$RUNNER_TEMP/tools"
          sed -i.bak 's/-0.75 /-0.7 /' analysis.ipynb
          if go tool pbnb rerun --tools "$RUNNER_TEMP/tools" | tee changed.log; then
            echo "A changed payoff passed the rerun."
            exit 1
          fi
          grep '^changed results/earnings.tex' changed.log
      - name: Run the tutorials on the kernel
        run: |
          . docker/versions.env
          go install "$GONB"
          go install "$GOIMPORTS"
          PATH=$PATH:$(go env GOPATH)/bin:$RUNNER_TEMP/tools/jupyterlab@v$JUPYTERLAB/bin
          # With -update, a missing program fails the test where it would be skipped.
          go test ./notebooks -run TestKernel -update -timeout 40m

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.26.x"
      - run: docker build --file binder/Dockerfile --tag pbnb .
      - run: docker/check.sh --docker pbnb
      - name: Build and check the image of a paper that pins this commit
        # Go can fetch a commit only from the module's own address.
        if: github.event_name == 'push' && github.repository == 'pbnb/pbnb'
        run: |
          go run "github.com/pbnb/pbnb/cmd/pbnb@$GITHUB_SHA" init "$RUNNER_TEMP/paper"
          docker build --file "$RUNNER_TEMP/paper/binder/Dockerfile" --tag paper "$RUNNER_TEMP/paper"
          docker/check.sh --docker paper
