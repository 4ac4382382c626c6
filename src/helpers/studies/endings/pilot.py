"""The pilot study's published scores, and how ours stand beside them."""

import pandas as pd

from helpers.figures.page import Block, say, say_each
from helpers.figures.words import claim, listed
from helpers.lab.lab import Lab
from helpers.lab.recorded import outside
from helpers.project import locate
from helpers.stimuli.probes import ITEM, KEY
from helpers.studies.endings import closure

GPT2 = "GPT-2 (pilot)"


def scores(probes: pd.DataFrame | None = None) -> pd.DataFrame:
    """The pilot's scores for its own wording: all of them, or those for the items that `probes` also has."""
    wide = pd.read_csv(locate("data/published/pilot.csv"))
    if probes is not None:
        # Items count as the pilot's only if they bear its names and have exactly its kinds of ending.
        both = wide.merge(probes[KEY].drop_duplicates(), how="outer", indicator="side")
        shared = both[(both.side == "both").groupby([both[column] for column in ITEM]).transform("all")]
        wide = wide.merge(shared[ITEM].drop_duplicates())
    table = wide.melt(KEY, var_name="model", value_name="logprob_per_byte")
    return table.assign(model=table.model + " (pilot)", origin="published", precision=1e-4)


def beside(ours: pd.DataFrame) -> pd.DataFrame:
    """Scores, under the pilot's for the same items if it has any."""
    return pd.concat([scores(ours), ours], ignore_index=True)


def machines(lab: Lab, everyone: pd.DataFrame) -> Block:
    """What a reader needs to know of the machines in a table."""
    names, sentences = everyone.model.unique(), []
    if (everyone.origin == "published").any():
        sentences.append(
            "The machines marked “pilot” carry the pilot's published scores, for its own wording of each kind of"
            " ending. Two of them are period models: one read only print dated to 1913 or earlier, the other only print"
            " to 1930. The rest scored the wording shown here, so the two sets test the same idea in different words."
        )
    if twins := [spec.title for spec in map(lab.spec, lab.profile.twins) if spec.title in names]:
        sentences.append(
            f"Era twins ({listed(twins)}) are small models that we trained on the books of one span of years. They are"
            " not period models."
        )
    return say_each(sentences)


def rewording(table: pd.DataFrame, noun: str) -> list[str]:
    """What becomes of the signs in a table of contrasts when the same GPT-2 reads other words than the pilot's."""
    same = closure.agreement(table, "GPT-2", GPT2)
    if same.empty:
        return []
    kept = f"Given these words in place of the pilot's, GPT-2 keeps its sign on {same.sum()} of {len(same)} {noun}."
    changed = f"It changes sides on {listed(same.index[~same]).replace('_', ' ')}, which is the work of wording alone."
    return [kept] if same.all() else [kept, changed]


def reproduced() -> Block:
    """Our scorer against the pilot's, on the pilot's exact wording."""
    rerun, published = outside("pilot-rerun").query("control == 'story'"), scores()
    both = rerun.merge(published[published.model == GPT2], on=KEY)
    error = (both.logprob_per_byte_x - both.logprob_per_byte_y).abs().max()
    return say(
        f"On the pilot's exact wording, our GPT-2 scores for all {len(both)} endings differ from the published ones by"
        f" at most {error:.5f} per byte, {claim(error < 1e-4, 'which is less than their last printed digit')}.",
        rerun,
        published,
    )
