# From-scratch replicates on the laptop design's groups of authors, at a size for two cores.
version: 1
windows: [1884-1896, 1901-1913, 1918-1930]
replicates: 3
held_out: 9
passages: 108
passage_words: 80
scratch: {replicates: 3, tokens: 679_936, passes: 2, block: 256, batch: 4, vocabulary: 4096, layers: 4, width: 128}
doses: [0.003, 0.012, 0.048]
dose_tokens: 679_936
dose_repeats: 8
