# The model registry. The manual's "Models and profiles" page explains each field.
version: 1
models:
  gpt2:
    source: openai-community/gpt2
    revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e
    label: GPT-2
    period: web, to 2017
    cutoff: 2017
    parameters: 124_000_000
    licence: MIT
  distilgpt2:
    source: distilbert/distilgpt2
    revision: 2290a62682d06624634c1f46a6ad5be0f47f38aa
    label: DistilGPT-2
    period: web, to 2018
    cutoff: 2018
    parameters: 82_000_000
    licence: Apache-2.0
  gpt2-medium:
    source: openai-community/gpt2-medium
    revision: 6dcaa7a952f72f9298047fd5137cd6e4f05f41da
    label: GPT-2 medium
    period: web, to 2017
    cutoff: 2017
    parameters: 355_000_000
    licence: MIT
  smollm2:
    source: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    # Its tokenizer's own start token opens a chat turn; this one opens a document.
    start_token: <|endoftext|>
    label: SmolLM2
    period: web, to 2024
    cutoff: 2024
    parameters: 135_000_000
    licence: Apache-2.0
