# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # In their own words
#
# So far the machines have only marked our endings. What do they write when left alone? Each gets the same openings
# and continues once, at random. Read the results for their flavour: a single sample proves nothing. The machines
# named “GPT-2 +” are [era twins](twins.ipynb), which read the modern web before their novels.

# %% tags=["parameters"]
profile = "laptop"
probes = "data/probes/openings.csv"
models = ""  # names set apart by commas; empty for the profile's models and twins
seed = 0
n_tokens = 50
temperature = 0.8
top_k = 40
withhold = ""  # ITEM or MODEL:ITEM, set apart by commas

# %% tags=["remove-input"]
from helpers.figures.page import say
from helpers.figures.words import claim
from helpers.figures.writing import continuations
from helpers.lab.notebook import begin
from helpers.lab.probes import samples
from helpers.stimuli.probes import read_openings
from helpers.stimuli.profiles import Sampling
from helpers.stimuli.screen import screen

lab = begin(profile)
machines = lab.with_twins(models)
openings = read_openings(probes)
settings = Sampling.checked(n_tokens=n_tokens, temperature=temperature, top_k=top_k, seed=seed)

# %% [markdown]
# The mark **↵ new text** shows where a machine finished one imagined document and started another. **✂ cut** shows
# where we stopped it, which may be in the middle of a word. Models that learnt from scanned pages also copy the
# scanner's broken words and stray capitals.

# %% tags=["hide-input"]
written = screen(samples(lab, openings, machines, settings), withhold)
continuations(
    written,
    f"One sample for each machine and opening: {n_tokens} tokens at temperature {temperature}, top-k {top_k}, seed"
    f" {seed}. Withheld: {(written.withheld != '').sum()} of {len(written)}.",
)

# %% [markdown]
# Whatever a sample says of real people or events is invented.
#
# A machine that has read the web, or old newspapers, will sometimes write vile things. Every sample passes a screen
# of slurs and of sexual and violent terms, and the author can withhold more. A withheld sample is counted above, and
# its text is not in this book. A list of words cannot catch everything, and it catches some harmless text too.
#
# ## How a sample is drawn
#
# At each step the machine gives every possible token a probability. We keep the likeliest few (*top-k*), sharpen the
# odds a little (*temperature*), and draw one. If only one token is kept, nothing is left to chance, which gives a
# known answer to check the sampler against.

# %%
model = lab.model(lab.demo)
tokens = model.encode(openings.opening[0])
for _ in range(3):
    tokens.append(int(model.net(model.tensor(tokens)).logits[0, -1].argmax()))
by_hand = model.tokenizer.decode(tokens[-3:])

# %% tags=["remove-input"]
greedy = samples(lab, openings.head(1), [lab.demo], Sampling(n_tokens=3, top_k=1))
comparable = not model.tokenizer.boundaries & set(tokens[-3:])
del model
same = claim(
    greedy.text[0].strip() == by_hand.strip() or not comparable, "the library's sampler writes the same as these lines"
)
say(f"With one token kept at each step, {same}, on {greedy.model[0]}.", greedy)

# %% [markdown]
# ## What this does not show
#
# Another seed would tell other stories. To count what a machine tends to say takes many samples, as in [The other
# families](families.ipynb). The pilot sampled its pre-1913 model too; those samples are in its own report.
#
# ## Something to try
#
# Draw again, and keep one sample off the page:
#
# ```sh
# empty-chair build free_writing -p seed 1 -p withhold GPT-2:war
# ```
