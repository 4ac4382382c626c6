"""Which of our shortcuts are known to be exact for a network. Any other reads one text at a time, by its own pass."""

from typing import Any

# A token sees others only through attention, by the mask and positions it is given.
PACKABLE = {"gpt2", "llama", "mistral", "qwen2", "qwen3", "gpt_neox", "nanochat", "talkie", "period_nanochat"}
# Neither padding nor the other rows of a batch reach a text.
BATCHABLE = PACKABLE | {
    *("gemma", "gemma2", "gemma3", "gemma3_text", "phi", "phi3", "olmo", "olmo2", "granite", "cohere", "smollm3"),
    *("opt", "gptj", "bloom", "mixtral", "qwen3_moe"),
}
# Adapters that act on each token alone.
TOKENWISE = ("LORA", "IA3", "LOHA", "LOKR", "LN_TUNING", "TRAINABLE_TOKENS")


def batches(net: Any) -> bool:
    """Whether texts can share a padded batch. Some rotary positions are scaled by the longest text in it."""
    own_code = type(net).__module__.startswith(("transformers.", "helpers."))
    kinds = [getattr(part, "rope_type", None) for part in net.modules()]
    scaled = any(name in str(kind) for kind in kinds if kind for name in ("dynamic", "longrope"))
    tokenwise = all(adapter.peft_type in TOKENWISE for adapter in getattr(net, "peft_config", {}).values())
    return net.config.model_type in BATCHABLE and own_code and tokenwise and not scaled


def packs(net: Any) -> bool:
    """Whether texts can share one sequence under a mask of ours, which would override a sliding window."""
    return net.config.model_type in PACKABLE and not getattr(net.config, "sliding_window", None) and batches(net)
