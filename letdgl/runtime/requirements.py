"""The part of letdgl's dependencies that an export needs. Their bounds are those of the installed letdgl."""

from collections.abc import Collection
from importlib.metadata import requires, version

from packaging.requirements import Requirement

from letdgl.graph.recipe import Recipe

REQUIREMENTS, MORE_REQUIREMENTS = "requirements.txt", "requirements-more.txt"
_FOR_SCORING = (
    *("charset-normalizer", "cn2an", "filelock", "huggingface-hub", "jieba", "jinja2", "marisa-trie"),
    *("markdown-it-py", "numpy", "onnxruntime", "opencc", "openpyxl", "platformdirs", "pydantic", "pypinyin"),
    *("rich", "safetensors", "threadpoolctl", "tokenizers", "typer", "xlfmt", "xlrd"),
)
_FOR_A_SEGMENTER = {"pkuseg": ("spacy-pkuseg", "pip"), "thulac": ("thulac",)}
_FOR_MORE = ("fastapi", "prometheus-client", "pyarrow", "scipy", "sqlalchemy", "usearch", "uvicorn")
_INSTRUCTIONS = f"""\
# This export scores and explains pairs with neither torch nor DGL:
#
#     pip install -r {REQUIREMENTS}
#     pip install --no-deps LETDGL
#     letdgl predict THIS_FOLDER pairs.tsv
#
# LETDGL is a clone, a wheel or a git URL of letdgl {{version}} or later.
# For rank, duplicates, serve and Parquet files, install {MORE_REQUIREMENTS} too.
"""


def requirement_files(recipe: Recipe) -> dict[str, str]:
    """Gives the content of each file for pip, by its name."""
    own = (name for segmenter in recipe.segmenters for name in _FOR_A_SEGMENTER.get(segmenter, ()))
    return {
        REQUIREMENTS: _INSTRUCTIONS.format(version=version("letdgl")) + _lines({*_FOR_SCORING, *own}),
        MORE_REQUIREMENTS: f"-r {REQUIREMENTS}\n{_lines(_FOR_MORE)}",
    }


def _lines(names: Collection[str]) -> str:
    declared = map(Requirement, requires("letdgl") or ())
    return "".join(f"{each}\n" for each in declared if each.name.lower() in names and not each.marker)
