"""The slow, obvious ways of computing things, to test the library against."""

import pandas as pd
import torch


def logprob(model, opening, ending):
    """The ending's summed log-probability, from the model's own forward pass on that text alone."""
    given, tokens = len(model.encode(opening)), model.encode(f"{opening} {ending}")
    with torch.no_grad():
        logprobs = model.net(model.tensor(tokens)).logits[0].float().log_softmax(-1)
    return sum(float(logprobs[place - 1, tokens[place]]) for place in range(given, len(tokens)))


def jacobian(model, ids, layer):
    """The lens's estimator, one row and one whole backward pass at a time."""
    kept = {}

    def source(_block, _inputs, output):
        kept["source"] = output.detach().requires_grad_()
        return kept["source"]

    with (
        model.blocks[layer].register_forward_hook(source),
        model.blocks[-1].register_forward_hook(lambda _block, _inputs, output: kept.update(target=output)),
    ):
        model.net(model.tensor(ids), use_cache=False)
    targets = kept["target"][0, 16:-1].sum(0)
    rows = [torch.autograd.grad(target, kept["source"], retain_graph=True)[0][0, 16:-1].mean(0) for target in targets]
    return torch.stack(rows).cpu()


def one_probe(opening, ending):
    return pd.DataFrame({"item": ["it"], "opening": [opening], "kind": ["k"], "ending": [ending]})


def prose(seed, n_words=70):
    import random

    import tiny

    return " ".join(random.Random(seed).choices(tiny.TEXT.split(), k=n_words))


def stories(emotions=("calm", "sad", "wild"), topics=("farm", "sea", "town")):
    rows = [
        (emotion, topic, prose(f"{emotion}{topic}") + f" {emotion}" * 30) for emotion in emotions for topic in topics
    ]
    return pd.DataFrame(rows, columns=["emotion", "topic", "text"])
