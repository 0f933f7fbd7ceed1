"""The part of letdgl's dependencies that an export needs. Their bounds are those of the installed letdgl."""

from importlib.metadata import requires, version

from packaging.requirements import Requirement

from letdgl.graph.recipe import Recipe

REQUIREMENTS = "requirements.txt"
_FOR_SCORING = (
    *("charset-normalizer", "cn2an", "filelock", "huggingface-hub", "jieba", "jinja2", "marisa-trie"),
    *("markdown-it-py", "numpy", "onnxruntime", "opencc", "openpyxl", "platformdirs", "pydantic", "pypinyin"),
    *("rich", "safetensors", "scipy", "threadpoolctl", "tokenizers", "typer", "usearch", "xlfmt", "xlrd"),
)
_FOR_SERVING = ("fastapi", "prometheus-client", "sqlalchemy", "uvicorn")
_FOR_A_SEGMENTER = {"pkuseg": ("spacy-pkuseg", "pip"), "thulac": ("thulac",)}
_INSTRUCTIONS = """\
# What this export needs for predict, rank, explain, duplicates and serve, which is neither torch nor DGL:
#
#     pip install -r requirements.txt
#     pip install --no-deps LETDGL
#
# LETDGL is a clone, a wheel or a git URL of letdgl {version} or later. For Parquet files, add pyarrow.
"""


def requirements(recipe: Recipe) -> str:
    """Gives a requirements file for pip."""
    own = (name for segmenter in recipe.segmenters for name in _FOR_A_SEGMENTER.get(segmenter, ()))
    needed = {*_FOR_SCORING, *_FOR_SERVING, *own}
    declared = map(Requirement, requires("letdgl") or ())
    lines = (f"{each}\n" for each in declared if each.name.lower() in needed and not each.marker)
    return _INSTRUCTIONS.format(version=version("letdgl")) + "".join(lines)
