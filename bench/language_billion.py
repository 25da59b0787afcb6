"""Usage: language_billion.py FOLDER. Exports a model of 1.07 billion random weights to FOLDER.

It has the layers of Llama 3.2 1B, and SmolLM2's tokenizer. This runs in the exporter's environment.
"""

import sys
from pathlib import Path

import torch
import transformers
from litert_torch.generative.export_hf.export import export

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONFIGURATION = transformers.LlamaConfig(
    vocab_size=49152,
    hidden_size=2048,
    intermediate_size=8192,
    num_hidden_layers=16,
    num_attention_heads=32,
    num_key_value_heads=8,
    tie_word_embeddings=True,
)

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    checkpoint = folder / "checkpoint"
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(CONFIGURATION).save_pretrained(checkpoint)
    transformers.AutoTokenizer.from_pretrained(TOKENIZER).save_pretrained(checkpoint)
    # A lightweight conversion keeps fewer copies of the weights in memory.
    options = {"experimental_lightweight_conversion": True, "keep_temporary_files": True}
    export(str(checkpoint), str(folder), cache_length=1024, **options)
