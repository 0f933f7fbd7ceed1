"""Small inputs that many tests share."""

import os
import string
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "letdgl" / "demo"
FAQ_DEMO = ROOT / "letdgl_faq" / "demo"
INPUTS = ROOT / "tests" / "fixtures" / "inputs"
LIBRARY_FAQ = INPUTS / "faq" / "a-row-each.tsv"
CLEAN = [
    ("苹果手机怎么截图", "iPhone如何截屏", 1),
    ("苹果怎么吃最有营养", "苹果怎么连蓝牙", 0),
    ("这份报告水分太大", "这份报告不太真实", 1),
    ("额度是1,000元吗", "额度为什么降了", 0),
]
"""The pairs of clean.tsv."""

TINY_CONFIG = """
[model]
width = 16
n_heads = 2
n_perspectives = 4
sememe_width = 8

[training]
epochs = 2
batch_size = 16
learning_rate = 3e-3
encoder_learning_rate = 1e-3
"""


def real_data(name):
    if "LETDGL_DATA" not in os.environ:
        pytest.skip("LETDGL_DATA is not set")
    return Path(os.environ["LETDGL_DATA"]) / name


def write_pairs(path, rows):
    Path(path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return Path(path)


def folder_content(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def write_encoder(folder, *, width=24, model_type="bert", source=DEMO / "train.tsv", layers=1):
    """A BERT-like model with random weights, whose vocabulary is the characters of `source`."""
    import torch
    from transformers import AutoConfig, AutoModel, BertTokenizer

    latin = string.ascii_lowercase + string.digits
    characters = set(source.read_text(encoding="utf-8").lower() + latin + string.punctuation) - set(" \t\n")
    tokens = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted(characters),
        *(f"##{c}" for c in latin),
        "4g",
    ]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {
        "hidden_size": width,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "intermediate_size": 32,
    }
    config = AutoConfig.for_model(model_type, vocab_size=len(tokens), max_position_embeddings=130, **shape)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def write_sentence_encoder(folder, *, mode="mean", prompt=None, include_prompt=True, dense=None):
    """As sentence-transformers saves one. `dense` is the width of a last layer."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    plain = write_encoder(folder.with_name(f"{folder.name}-plain"))
    modules = [Transformer(str(plain)), Pooling(24, mode, include_prompt)]
    if dense:
        modules.append(Dense(24, dense))
    prompts = {"prompts": {"query": prompt}, "default_prompt_name": "query"} if prompt else {}
    SentenceTransformer(modules=modules, **prompts).save(str(folder), create_model_card=False)
    return folder


def triples(pair_file):
    return [pair[:3] for pair in pair_file.pairs]


def workbook(path, **sheets):
    import openpyxl

    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
