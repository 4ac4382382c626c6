# The twins that ship with the book. The manual's "Era twins" page explains each field.
version: 1
base: chair-1930
windows: [1770-1839, 1840-1879, 1884-1896, 1901-1913, 1918-1930]
replicates: 3
held_out: 16
passages: 36
passage_words: 60
balanced: true
collection_twins: 3
lora: {tokens: 1_589_248, block: 128, batch: 16, learning_rate: 0.004, rank: 4, candidates: 2048, muon: true, head: true}
dose_tokens: 64_000
dose_repeats: 2
