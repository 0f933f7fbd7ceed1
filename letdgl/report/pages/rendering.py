"""Filling the templates, with every value escaped."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from letdgl.report.layout import drawing as lattice_drawing
from letdgl.report.layout.lattice import piece_label
from letdgl.report.summaries import wording
from letdgl.report.summaries.safe_text import clip, visible
from letdgl.storage.files import write_text

if TYPE_CHECKING:
    from jinja2 import Environment

_TEMPLATES = Path(__file__).with_name("templates")


def write_rendered(path: Path, template: str | Path, **values: Any) -> None:
    """Fills one of our templates, given by its name, or an application's own, given by its path."""
    pages = _environment()
    is_ours = isinstance(template, str)
    found = (
        pages.get_template(str(template)) if is_ours else pages.from_string(Path(template).read_text("utf-8"))
    )
    write_text(path, found.render(values))


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_showable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(clip=clip, piece_label=piece_label)
    # The pages' content security policy lets this one script run, and no other.
    script = environment.get_template("page.js").render()
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(wording=wording, drawing=lattice_drawing, script_hash=script_hash)
    return environment


def _showable(value: object) -> object:
    """Escaping leaves control characters alone. What a macro returns has been through here already."""
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return value if hasattr(value, "__html__") else visible(str(value))
