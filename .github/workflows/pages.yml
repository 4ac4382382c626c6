name: Publish

# Started by hand, because it replaces the whole site, which may be a GPU build's. In the repository's settings, Pages
# must have the source "GitHub Actions".
on:
  workflow_dispatch:
    inputs:
      gpu-run:
        description: The id of a GPU build whose site to publish, in place of a laptop build
        required: false

permissions:
  contents: read

concurrency: pages

jobs:
  site:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions:
      contents: read
      actions: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: ${{ !inputs.gpu-run }}
        run: make book
      - if: ${{ inputs.gpu-run }}
        uses: actions/download-artifact@v4
        with:
          name: site
          path: _build/html
          run-id: ${{ inputs.gpu-run }}
          github-token: ${{ github.token }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  deploy:
    needs: site
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
