# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   models:
#   - models
#   - twins
#   - demo
# ---

# %% [markdown]
# # In their own words
#
# So far the machines have only marked endings written for them. What do they write when left alone?

# %% tags=["parameters", "show"]
probes = "data/probes/openings.csv"
models = ""  # names set apart by commas; empty for the profile's models and twins
seed = 0
n_tokens = 50
temperature = 0.8
top_k = 40
withhold = ""  # ITEM or MODEL:ITEM, set apart by commas
profile = "laptop"

# %% [markdown]
# Each machine gets the same openings and continues once, at random, from the same seed. All the samples here are from
# our own runs.

# %%
from sklearn.metrics import cohen_kappa_score

import helpers as ec
from helpers.figures import page, widgets, words
from helpers.results import published
from helpers.stimuli.credit import credit
from helpers.stimuli.screen import BOUNDARY

lab = ec.begin(profile)
machines, settings = (
    lab.with_twins(models),
    {"n_tokens": n_tokens, "temperature": temperature, "top_k": top_k},
)
written = ec.sample(
    probes, machines, seed=seed, withhold=withhold, lab=lab, **settings
)

# %% tags=["answer"]
starts = written.assign(
    start=written.text.str.strip(f"{BOUNDARY} \n")
    .str.split(BOUNDARY)
    .str[0]
    .str.split()
    .str[:14]
)
shown = starts[starts.start.str.len() > 0]
shown = shown[shown["item"].isin(shown["item"].head(1))]
sentences = [f"The opening is “{opening} …”." for opening in shown.opening.head(1)]
sentences += [
    f"{row.model} goes on: “{' '.join(row.start)} …”."
    for row in shown.head(2).itertuples()
]
page.say_each(
    [
        *sentences,
        "A sample is one draw at random, which gives a flavour and proves nothing.",
    ],
    written,
)

# %% [markdown]
# The mark **↵ new text** shows where a machine finished one imagined document and started another. **✂ cut** shows
# where we stopped it, which may be in the middle of a word. Models that learnt from scanned pages also copy the
# scanner's broken words and stray capitals.

# %% tags=["remove-input"]
caption = (
    f"One sample for each machine and opening, with seed {seed}. Withheld: {(written.withheld != '').sum()} of"
    f" {len(written)}. The openings: {credit(probes, written.opening)}"
)
page.machines(machines) + widgets.continuations(written, caption)

# %% [markdown]
# Whatever a sample says of real people or events is invented.
#
# A machine that has read the web, or old print, will sometimes write vile things. Every sample passes a screen of slurs
# and of some sexual and violent terms, and the author can withhold more. A withheld sample is counted above, and its
# text is not in this book. A list of words cannot catch everything, and it catches some harmless text too.
#
# ## How a sample is drawn
#
# At each step the machine gives every possible token a probability. We keep the likeliest few (*top-k*), sharpen the
# odds a little (*temperature*), and draw one. If only one token is kept, nothing is left to chance, which gives a
# known answer to check the sampler against.

# %%
model = lab.model(lab.demo)
opening = "The ferry did not come, and they thought it"
tokens = model.encode(opening)
for _ in range(3):
    tokens.append(int(model.net(model.tensor(tokens)).logits[0, -1].argmax()))
by_hand = model.tokenizer.decode(tokens[-3:])
greedy = ec.sample(opening, [lab.demo], n_tokens=3, top_k=1, lab=lab)

# %% tags=["remove-input"]
if not (model.tokenizer.boundaries & set(tokens[-3:]) or greedy.withheld[0]):
    same = words.claim(
        greedy.text[0].strip() == by_hand.strip(),
        "the library's sampler writes the same as these lines",
    )
    display(
        page.say(
            f"With one token kept at each step, {same}, on {greedy.model[0]}.",
            greedy,
        )
    )
del model

# %% [markdown]
# ## Can postures be counted?
#
# To count what a machine tends to say takes many samples, and a reader to name the posture of each. We tried a model
# that says whether one sentence implies another. Its control is a set of [passages from novels](twins.ipynb) whose
# postures are model-labelled. Cohen's κ measures agreement, from 0 for chance to 1.

# %%
read = published.outside("posture-reader")
kappa = cohen_kappa_score(read.posture, read.reading)
verdict = (
    "passes its control"
    if kappa >= 0.6
    else "fails its control, so we count nothing"
)
page.say(
    f"On {len(read)} passages, κ is {kappa:.2f}, and the plan asks for 0.6. This reader {verdict}.",
    read,
)

# %% [markdown]
# ## What this does not show
#
# Another seed would tell other stories. The pilot sampled its pre-1913 model too, and those samples are in its own
# report.
#
# ## Something to try
#
# In the first cell, raise the `temperature` to 1.2. Or draw again, and keep one sample off the page:
#
# ```sh
# empty-chair build free_writing -p seed 1 -p withhold GPT-2:war
# ```
