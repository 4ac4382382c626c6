# A base model that read nothing after 1899, and a corpus of some 500 million words a window.
version: 1
base: gpt1900
dtype: bfloat16
windows: [1884-1896, 1901-1913, 1918-1930]
replicates: 3
held_out: 30
passages: 32
passage_words: 200
lora: {tokens: 20_000_000, block: 512, batch: 32, learning_rate: 0.0002, rank: 64}
scratch: {replicates: 3, tokens: 150_000_000, block: 512, batch: 64, vocabulary: 16384, layers: 8, width: 512}
doses: [0.001, 0.004, 0.016]
dose_tokens: 2_000_000
