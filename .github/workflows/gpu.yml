name: GPU build

# Started only by someone with write access. No pull request, from a fork or otherwise, reaches the self-hosted runner.
on:
  workflow_dispatch:
    inputs:
      fresh:
        description: Measure again what is already stored
        type: boolean
        default: false

permissions:
  contents: read

concurrency: gpu

jobs:
  build:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 1440
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          clean: false # keeps .venv and .results, so that a stopped run resumes
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make setup
      - run: .venv/bin/empty-chair build --profile gpu ${{ inputs.fresh && '--fresh' || '' }}
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: _build/html
      # What was measured is kept even if a chapter fails. Only this screened copy leaves the runner.
      - id: pack
        if: ${{ always() }}
        run: .venv/bin/empty-chair pack --out "$RUNNER_TEMP/results"
      - if: ${{ always() && steps.pack.outcome == 'success' }}
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: ${{ runner.temp }}/results
