"""Names to loaded models. Only this package knows an architecture or a tokenizer's habits."""

import logging

# PEFT imports bitsandbytes, which warns that it lacks a 4-bit kernel that we never use: see `keep_differentiable`.
logging.getLogger("bitsandbytes.backends.cpu.ops").addFilter(lambda note: "gemm_4bit_forward" not in note.getMessage())
