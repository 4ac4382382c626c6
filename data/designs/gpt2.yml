# Twins on GPT-2, for a corpus that is too small to make a base of its own. `twins train` cuts this to fit a corpus.
version: 1
base: gpt2
windows: [1770-1839, 1840-1879, 1884-1896, 1901-1913, 1918-1930]
replicates: 3
held_out: 16
passages: 12
passage_words: 60
balanced: true
collection_twins: 3
lora: {tokens: 307_200, block: 64, batch: 16, learning_rate: 0.002, rank: 8, depth: 0.25, candidates: 2048}
dose_tokens: 64_000
dose_repeats: 2
