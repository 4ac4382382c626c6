"""Write tests/stats/lme4.csv: what R's lme4 and lmerTest make of the tests' designs. It needs Rscript and lmerTest."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from helpers.project import root
from helpers.stats.contrasts import against_rest

sys.path.insert(0, str(root() / "tests"))
from designs import DESIGNS, drawn

N_SEEDS = 7
# Each `group` is a kind, on one side of a baseline, in one window. `weight` is its place in the contrast.
FIT = """
suppressMessages(library(lmerTest))
all <- read.csv(commandArgs(TRUE)[1], colClasses = c(opening = "character"))
cat("design,seed,estimate,error,df\\n")
for (rows in split(all, list(all$seed, all$design))) {
  terms <- c("opening", "opening:kind", "ending")
  if (length(unique(rows$situation)) > 1) terms <- c(terms, "ending:situation")
  if (length(unique(rows$model)) > 1) terms <- c(terms, "model:kind", "window:ending")
  n <- sapply(strsplit(terms, ":"), function(names) nrow(unique(rows[names])))
  form <- paste("logprob_per_byte ~ 0 + group +", paste0("(1 |", terms[n < nrow(rows)], ")", collapse = "+"))
  fit <- suppressMessages(lmer(as.formula(form), rows))
  found <- contest1D(fit, as.vector(tapply(rows$weight, rows$group, mean)))
  cat(sprintf('"%s",%d,%.5f,%.5f,%.2f\\n', rows$design[1], rows$seed[1], found[[1]], found[[2]], found$df))
}
"""


def labelled(name: str, seed: int) -> pd.DataFrame:
    rows, options = drawn(name, seed), DESIGNS[name][1]
    window = rows.get("window", pd.Series("", rows.index))
    weight = rows.kind.map(against_rest("a", rows.kind)) * rows.situation.map(
        {"story": 1, "neutral": -1 if "baseline" in options else 0}
    )
    weight *= window.map(options.get("windows", {"": 1})).fillna(0)
    return rows.assign(design=name, seed=seed, group=rows.kind + rows.situation + window, weight=weight)


with tempfile.TemporaryDirectory() as scratch:
    table, script = Path(scratch, "scores.csv"), Path(scratch, "fit.R")
    pd.concat(labelled(name, seed) for name in DESIGNS for seed in range(N_SEEDS)).to_csv(table, index=False)
    script.write_text(FIT)
    answers = subprocess.run(["Rscript", script, table], check=True, stdout=subprocess.PIPE, text=True).stdout
(root() / "tests/stats/lme4.csv").write_text(answers)
