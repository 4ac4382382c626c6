# The twins that ship with the book. The manual's "Era twins" page explains each field.
version: 1
base: gpt2
windows: [1884-1896, 1901-1913, 1918-1930]
replicates: 3
held_out: 9
passages: 108
passage_words: 80
lora: {tokens: 400_000, block: 128, batch: 8, learning_rate: 0.002, rank: 8, depth: 0.25, eight_bit: true, candidates: 2048}
scratch: {replicates: 1, tokens: 1_500_000, block: 256, batch: 4, learning_rate: 0.003, vocabulary: 4096, layers: 4, width: 128}
doses: [0.01, 0.04, 0.12, 0.24, 0.48, 0.96]
dose_tokens: 64_000
dose_repeats: 8
