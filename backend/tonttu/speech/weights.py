"""Turns OpenAI's own release of Whisper into the form that faster-whisper runs.

CTranslate2's converter does the same, but needs PyTorch, which is several times the size of the model.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from tonttu.speech.downloads import Downloads


def fetch_converted(model: str, downloads: Downloads, ready: Path) -> None:
    """`ready` appears whole or not at all."""
    for name in ("config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json"):
        downloads.fetch(model, name)
    release = downloads.fetch(model, "model.safetensors").parent
    downloads.progress(f"Converting the speech model {model}")
    converted = release / "int8"
    converted.mkdir(exist_ok=True)
    _spec(release).save(str(converted))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copy(release / name, converted)
    converted.rename(ready)
    shutil.rmtree(release)


def _spec(release: Path) -> Any:
    config, generation = (json.loads((release / f"{n}config.json").read_bytes()) for n in ("", "generation_"))
    sizes = [config[f"{half}_{n}"] for half in ("encoder", "decoder") for n in ("layers", "attention_heads")]
    spec = WhisperSpec(*sizes)
    _Weights(release / "model.safetensors").fill(spec)
    tokenizer = Tokenizer.from_file(str(release / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(number) for number in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    return spec


class _Weights:
    def __init__(self, file: Path) -> None:
        stored = load_file(file)
        self._of = {name.removeprefix("model."): stored[name].astype(np.float32) for name in stored}

    def fill(self, spec: Any) -> None:
        for half in ("encoder", "decoder"):
            part = getattr(spec, half)
            part.position_encodings.encodings = self._of[f"{half}.embed_positions.weight"]
            self._norm(part.layer_norm, f"{half}.layer_norm")
            for number, layer in enumerate(part.layer):
                at = f"{half}.layers.{number}"
                self._attention(layer.self_attention, f"{at}.self_attn", ["qkv"])
                if half == "decoder":
                    self._attention(layer.attention, f"{at}.encoder_attn", ["q", "kv"])
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
                self._linear(layer.ffn.linear_0, f"{at}.fc1")
                self._linear(layer.ffn.linear_1, f"{at}.fc2")
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = self._of["decoder.embed_tokens.weight"]
        spec.decoder.projection.weight = self._of["decoder.embed_tokens.weight"]

    def _attention(self, spec: Any, at: str, fused: list[str]) -> None:
        self._norm(spec.layer_norm, f"{at}_layer_norm")
        for linear, parts in zip(spec.linear, [*fused, ["out"]], strict=True):
            self._linear(linear, *(f"{at}.{part}_proj" for part in parts))

    def _linear(self, spec: Any, *parts: str) -> None:
        weights = {part: self._of[f"{part}.weight"] for part in parts}
        spec.weight = np.concatenate(list(weights.values()))
        no_bias = {f"{part}.bias": np.zeros(len(weight), np.float32) for part, weight in weights.items()}
        spec.bias = np.concatenate([self._of.get(name, zeros) for name, zeros in no_bias.items()])

    def _norm(self, spec: Any, at: str) -> None:
        spec.gamma, spec.beta = self._of[f"{at}.weight"], self._of[f"{at}.bias"]
