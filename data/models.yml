# The model registry. The manual's "Models" page explains each field.
version: 1
models:
  # Our own period model. Its folder has its card.
  chair-1913:
    source: data/models/chair-1913
    period: novels, to 1913
    cutoff: 1913
    parameters: 15_000_000
    licence: MIT
  # The same, after reading equally from the five windows of the twins, whose base it is.
  chair-1930:
    source: data/models/chair-1913
    adapter: data/models/chair-1930
    dtype: float32
    period: novels, to 1930
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT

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

  # chair-1930 with a small adapter that has read novels of one window. Underneath, each has read all five.
  twin-1770-1839-a:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1770-1839-a
    dtype: float32
    label: twin 1770–1839 a
    period: novels, to 1930, then 1770–1839
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1770-1839-b:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1770-1839-b
    dtype: float32
    label: twin 1770–1839 b
    period: novels, to 1930, then 1770–1839
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1770-1839-c:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1770-1839-c
    dtype: float32
    label: twin 1770–1839 c
    period: novels, to 1930, then 1770–1839
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1840-1879-a:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1840-1879-a
    dtype: float32
    label: twin 1840–1879 a
    period: novels, to 1930, then 1840–1879
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1840-1879-b:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1840-1879-b
    dtype: float32
    label: twin 1840–1879 b
    period: novels, to 1930, then 1840–1879
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1840-1879-c:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1840-1879-c
    dtype: float32
    label: twin 1840–1879 c
    period: novels, to 1930, then 1840–1879
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1884-1896-a:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1884-1896-a
    dtype: float32
    label: twin 1884–1896 a
    period: novels, to 1930, then 1884–1896
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1884-1896-b:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1884-1896-b
    dtype: float32
    label: twin 1884–1896 b
    period: novels, to 1930, then 1884–1896
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1884-1896-c:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1884-1896-c
    dtype: float32
    label: twin 1884–1896 c
    period: novels, to 1930, then 1884–1896
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1901-1913-a:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1901-1913-a
    dtype: float32
    label: twin 1901–1913 a
    period: novels, to 1930, then 1901–1913
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1901-1913-b:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1901-1913-b
    dtype: float32
    label: twin 1901–1913 b
    period: novels, to 1930, then 1901–1913
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1901-1913-c:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1901-1913-c
    dtype: float32
    label: twin 1901–1913 c
    period: novels, to 1930, then 1901–1913
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1918-1930-a:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1918-1930-a
    dtype: float32
    label: twin 1918–1930 a
    period: novels, to 1930, then 1918–1930
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1918-1930-b:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1918-1930-b
    dtype: float32
    label: twin 1918–1930 b
    period: novels, to 1930, then 1918–1930
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT
  twin-1918-1930-c:
    source: data/models/chair-1913
    earlier_adapters: [data/models/chair-1930]
    adapter: data/twins/twin-1918-1930-c
    dtype: float32
    label: twin 1918–1930 c
    period: novels, to 1930, then 1918–1930
    cutoff: 1930
    parameters: 15_000_000
    licence: MIT

  # No network: only how often the twins' authors use each word.
  word-counts:
    source: data/twins/word_counts
    label: Word counts
    period: novels, 1770–1930
    cutoff: 1930
    licence: MIT

  # The commits of talkie and GPT-1900 are those that other projects pin. We have not checked them against the hub.
  # For a model with no `revision`, a first download fixes the commit on that machine, and results record it.
  talkie-1930:
    source: talkie-lm/talkie-1930-13b-base
    revision: b7c97680791f7fca4262c3c80b36ff7d666faab0
    dtype: bfloat16
    label: talkie 1930
    period: print, to 1930
    cutoff: 1930
    parameters: 13_280_000_000
    licence: Apache-2.0
  talkie-web:
    source: talkie-lm/talkie-web-13b-base
    revision: 1e5b771c9d38d44f54d35e722c5c0d73da418dd8
    dtype: bfloat16
    label: talkie web
    period: modern web
    parameters: 13_280_000_000
    licence: Apache-2.0
  talkie-1930-4bit:
    source: talkie-lm/talkie-1930-13b-base
    revision: b7c97680791f7fca4262c3c80b36ff7d666faab0
    dtype: bfloat16
    four_bit: true
    label: talkie 1930 (4-bit)
    period: print, to 1930
    cutoff: 1930
    parameters: 13_280_000_000
    licence: Apache-2.0
  talkie-web-4bit:
    source: talkie-lm/talkie-web-13b-base
    revision: 1e5b771c9d38d44f54d35e722c5c0d73da418dd8
    dtype: bfloat16
    four_bit: true
    label: talkie web (4-bit)
    period: modern web
    parameters: 13_280_000_000
    licence: Apache-2.0
  # The pilot's pairing: these weights ship with the wrong tokenizer. To run it, read both repositories' code, then
  # add `revision`, `tokenizer_revision` and `allow_remote_code: true`.
  talkie-1930-gptq:
    source: dtestnyrr/talkie-1930-13b-base-gptq-int4
    tokenizer: xlr8harder/talkie-1930-13b-base-tf
    dtype: bfloat16
    four_bit: true
    label: talkie 1930 (GPTQ)
    period: print, to 1930
    cutoff: 1930
    parameters: 13_280_000_000
    licence: unknown
  gpt1900:
    source: mhla/gpt1900-d34-22btok
    revision: d6330f9f0a17ce13da36fb951d7987bb03e6fbd0
    label: GPT-1900
    period: print, before 1900
    cutoff: 1899
    parameters: 3_300_000_000
    licence: MIT (code)
  gpt1905:
    source: mhla/gpt1905-d34
    label: GPT-1905
    period: print, before 1905
    cutoff: 1904
    parameters: 3_300_000_000
    licence: MIT (code)
  gpt1964:
    source: mhla/gpt1964-d34
    label: GPT-1964
    period: print, 1900 to 1964
    cutoff: 1964
    parameters: 3_300_000_000
    licence: MIT (code)
  mr-chatterbox:
    source: tventurella/Mr.Chatterbox-345M
    label: Mr. Chatterbox
    period: Victorian
    parameters: 345_000_000
    licence: CC-BY-NC-SA-4.0
  timecapsule:
    source: haykgrigorian/TimeCapsuleLLM-v2-llama-1.2B
    label: TimeCapsuleLLM v2
    period: London, 1800 to 1875
    cutoff: 1875
    parameters: 1_200_000_000
    licence: unknown
  typewriter-1913:
    source: typewriter-ai/typewriter-1913-7B-base-v2
    label: TypeWriter 1913
    period: to 1913
    cutoff: 1913
    parameters: 7_000_000_000
    licence: unknown
  # The Ranke models are gated.
  ranke-1913:
    source: uzh-echist-org/Ranke-4B-1913
    label: Ranke 1913
    period: to 1913
    cutoff: 1913
    parameters: 4_000_000_000
    licence: unknown
  ranke-1929:
    source: uzh-echist-org/Ranke-4B-1929
    label: Ranke 1929
    period: to 1929
    cutoff: 1929
    parameters: 4_000_000_000
    licence: unknown

  # The ids below are as reported. We have not checked them against the hub, or run them.
  # Fittschen et al. trained each of these five from nothing, on ten million words of one window.
  hplm-1750-1820:
    source: Hplm/student_model_1750_1820
    label: Hplm 1750–1820
    period: print, 1750 to 1820
    cutoff: 1820
    parameters: 345_000_000
    licence: unknown
  hplm-1820-1850:
    source: Hplm/student_model_1820_1850
    label: Hplm 1820–1850
    period: print, 1820 to 1850
    cutoff: 1850
    parameters: 345_000_000
    licence: unknown
  hplm-1850-1880:
    source: Hplm/student_model_1850_1880
    label: Hplm 1850–1880
    period: print, 1850 to 1880
    cutoff: 1880
    parameters: 345_000_000
    licence: unknown
  hplm-1880-1910:
    source: Hplm/student_model_1880_1910
    label: Hplm 1880–1910
    period: print, 1880 to 1910
    cutoff: 1910
    parameters: 345_000_000
    licence: unknown
  hplm-1910-1940:
    source: Hplm/student_model_1910_1940
    label: Hplm 1910–1940
    period: print, 1910 to 1940
    cutoff: 1940
    parameters: 345_000_000
    licence: unknown
  vintage-1900:
    source: croqaz/vintage-LLM-340m-v1-base
    label: Vintage LLM
    period: to 1900
    cutoff: 1900
    parameters: 340_000_000
    licence: unknown
  # The Violet models are tuned to chat.
  violet-160m:
    source: zakarth/violet-160m-chat
    label: Violet 160m
    period: 1800 to 1899
    cutoff: 1899
    parameters: 160_000_000
    licence: unknown
  violet-1b4:
    source: zakarth/violet-1b4-chat
    label: Violet 1b4
    period: 1800 to 1899
    cutoff: 1899
    parameters: 1_400_000_000
    licence: unknown
