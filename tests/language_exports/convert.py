"""Usage: convert.py FOLDER [NAME...]. Exports language models, and saves what PyTorch computes.

Each model gets a folder of its name. All but SmolLM2 have two small layers of random weights.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from litert_torch.generative.export_hf.export import export

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "Tell me about the moon."
SMALL = {
    "vocab_size": 49152,  # They borrow SmolLM2's tokenizer.
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.2,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "pad_token_id": 2,
}
GEMMA3 = transformers.Gemma3TextConfig(
    **SMALL, head_dim=16, sliding_window=24, layer_types=["sliding_attention", "full_attention"]
)
QWEN3 = transformers.Qwen3Config(**SMALL, head_dim=16)
LFM2 = transformers.Lfm2Config(
    **SMALL, layer_types=["conv", "full_attention"], block_multiple_of=32
)
FAMILIES = {
    "gemma3": (GEMMA3, {}),
    "gemma3_ring": (GEMMA3, {"sliding_window_ring_buffer_size": 32, "apply_gpu_composites": True}),
    "lfm2": (LFM2, {}),
    "phi3": (transformers.Phi3Config(**SMALL), {}),
    "qwen3": (QWEN3, {}),
    "qwen3_composites": (QWEN3, {"apply_gpu_composites": True}),
    "qwen3_embedder": (QWEN3, {"externalize_embedder": True}),
}


def export_family(folder, configuration, options):
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(configuration).eval()
    model.save_pretrained(folder / "checkpoint")
    transformers.AutoTokenizer.from_pretrained(SMOLLM2).save_pretrained(folder / "checkpoint")
    tokens = torch.randint(3, SMALL["vocab_size"], (1, 100))
    with torch.no_grad():
        np.savez(folder / "torch.npz", tokens=tokens[0], logits=model(tokens).logits[0])
    sizes = {"prefill_lengths": [32], "cache_length": 128}
    source = str(folder / "checkpoint")
    export(
        source, str(folder), quantization_recipe="", keep_temporary_files=True, **sizes, **options
    )


def save_greedy_reply(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOLLM2)
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOLLM2, dtype=torch.float32)
    messages = [{"role": "user", "content": QUESTION}]
    prompt = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    tokens = model.generate(**prompt, do_sample=False, max_new_tokens=48)[0]
    length = prompt["input_ids"].shape[1]
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "torch.npz", question=QUESTION, prompt=tokens[:length], reply=tokens[length:])


if __name__ == "__main__":
    for name in sys.argv[2:] or [*FAMILIES, "smollm2_reply", "smollm2"]:
        folder = Path(sys.argv[1], name)
        if name == "smollm2":
            export(SMOLLM2, str(folder), cache_length=1024, keep_temporary_files=True)
        elif name == "smollm2_reply":
            save_greedy_reply(folder)
        else:
            export_family(folder, *FAMILIES[name])
