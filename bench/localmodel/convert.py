"""Write a Granite 4.0 model without Mamba layers from huggingface.co as a GGUF file for llama.cpp.

Usage: convert.py MODEL_OR_FOLDER OUTPUT.gguf
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

Tensor = NDArray[np.float32]


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """Read safetensors by hand, since numpy has no bfloat16."""
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                sys.exit(f"{name} is {entry['dtype']}; only bfloat16 weights are read")
            start, end = entry["data_offsets"]
            file.seek(8 + header_size + start)
            halves = np.frombuffer(file.read(end - start), dtype=np.uint16)
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(weights: Tensor, heads: int) -> Tensor:
    """llama.cpp rotates neighbouring dimensions, where transformers rotates halves."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, rows // heads // 2, columns).swapaxes(1, 2).reshape(rows, columns)


def llama_tensors(path: Path, config: dict[str, Any]) -> Iterator[tuple[str, Tensor]]:
    """Give the weights the names and layout of a Llama model."""
    for name, weights in tensors(path):
        if name.endswith("q_proj.weight"):
            yield name, interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            yield name, interleave(weights, config["num_key_value_heads"])
        elif "shared_mlp.input_linear" in name:
            for part, half in zip(("gate", "up"), np.split(weights, 2), strict=True):
                yield name.replace("shared_mlp.input_linear", f"mlp.{part}_proj"), half
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    vocabulary = gguf.BpeVocab(folder)
    tokenizer = read_json(folder / "tokenizer.json")
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = [text for text, _, _ in vocabulary.all_tokens()]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(tokens))]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def convert(folder: Path, output: Path) -> None:
    config = read_json(folder / "config.json")
    if set(config.get("layer_types", [])) != {"attention"}:
        sys.exit(f"{folder} is not a Granite 4.0 model made of attention layers only")
    writer = gguf.GGUFWriter(output, "granite")
    add_shape(writer, config)
    add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in llama_tensors(folder / "model.safetensors", config):
        target = names.get_name(name, try_suffixes=(".weight",))
        if target is None:
            sys.exit(f"llama.cpp has no place for the tensor {name}")
        writer.add_tensor(target, weights if weights.ndim == 1 else weights.astype(np.float16))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    if not folder.is_dir():
        folder = Path(snapshot_download(sys.argv[1], allow_patterns=["*.json", "*.jinja", "*.txt", "*.safetensors"]))
    convert(folder, Path(sys.argv[2]))


if __name__ == "__main__":
    main()
