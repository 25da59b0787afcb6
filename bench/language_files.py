"""Usage: language_files.py CHECKPOINT EXPORT FOLDER. Writes the files that language.py times.

CHECKPOINT is a Hugging Face model of the Llama family. EXPORT is the folder to which litert-torch
exported it, with --keep_temporary_files. This runs in the exporter's environment.
"""

import shutil
import sys
from pathlib import Path

import gguf
import torch
import transformers
from ai_edge_quantizer import quantizer, recipe
from litert_lm_builder import litertlm_builder


def write_int4(export: Path, folder: Path) -> None:
    graph = folder / "int4.tflite"
    int4 = quantizer.Quantizer(str(export / "model.tflite"), recipe.dynamic_wi4b32_afp32())
    graph.write_bytes(int4.quantize().quantized_model)
    builder = litertlm_builder.LitertLmFileBuilder()
    builder.add_llm_metadata(str(export / "llm_metadata.pb"))
    builder.add_executor_metadata(str(export / "executor_metadata.pb"))
    builder.add_hf_tokenizer(str(export / "tokenizer.json"))
    builder.add_tflite_model(str(graph), litertlm_builder.TfLiteModelType.PREFILL_DECODE)
    with (folder / "int4.litertlm").open("wb") as stream:
        builder.build(stream)


def write_gguf(checkpoint: str, path: Path) -> None:
    """In float16 and with no tokenizer. llama.cpp's own quantiser takes it from there."""
    model = transformers.AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)
    config = model.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        values = parameter.detach()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Hugging Face rotates the two halves of a head, and llama.cpp rotates neighbours.
            halves = values.reshape(-1, 2, config.head_dim // 2, config.hidden_size)
            values = halves.transpose(1, 2).reshape(values.shape)
        stored = values.half() if values.ndim > 1 else values
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    export, folder = map(Path, sys.argv[2:])
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(export / "model.litertlm", folder / "int8.litertlm")
    write_int4(export, folder)
    write_gguf(sys.argv[1], folder / "float16.gguf")
