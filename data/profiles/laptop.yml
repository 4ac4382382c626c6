# Small models on two cores. The chairs and the twins have read no modern text.
version: 1
dtype: float32
demo: gpt2
models: [chair-1913, gpt2]
twins: [chair-1930, twin-1770-1839-a, twin-1918-1930-a]
ladder: [distilgpt2, gpt2, gpt2-medium]
base: gpt2
skyline: smollm2
layer: 0.65
training: {rank: 16, epochs: 3, batch: 20, learning_rate: 0.006, by_word: true, kl: 2}
planted_training: {rank: 16, epochs: 5, batch: 16, learning_rate: 0.001}
lens:
  layers: [0.1, 0.25, 0.45, 0.6, 0.8]
  max_tokens: 64
  tolerance: 0 # all 100 prompts
