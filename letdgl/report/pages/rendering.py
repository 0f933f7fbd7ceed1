"""Filling the templates, with every value escaped."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from letdgl.report.layout import drawing as lattice_drawing
from letdgl.report.layout.lattice import TextLattice, piece_label
from letdgl.report.summaries import wording
from letdgl.report.summaries.safe_text import clip, visible
from letdgl.storage.files import write_text

if TYPE_CHECKING:
    from jinja2 import Environment

SHARED = Path(__file__).with_name("shared")
"""The scripts and styles that the service's page uses too."""
_TEMPLATES = Path(__file__).with_name("templates")
_MODULES = (
    *(SHARED / name for name in ("dom.js", "lattice.js", "attention.js")),
    *(_TEMPLATES / name for name in ("page.js", "store.js", "cards.js", "lists.js", "explorer.js")),
)


def write_rendered(path: Path, template: str | Path, **values: Any) -> None:
    write_text(path, rendered(template, **values))


def rendered(template: str | Path, **values: Any) -> str:
    """Fills one of our templates, given by its name, or an application's own, given by its path."""
    pages = _environment()
    is_ours = isinstance(template, str)
    found = (
        pages.get_template(str(template)) if is_ours else pages.from_string(Path(template).read_text("utf-8"))
    )
    return found.render(values)


def lattice_data(text: TextLattice) -> dict[str, Any]:
    """Gives a text as `lattice.js` draws it."""
    rest = text.text[max(word.end for word in text.words) :]
    unread = f"… {len(rest):,} more" if any(map(str.isprintable, rest.strip())) else None
    return {"text": text.text, "words": list(map(vars, text.words)), "edges": text.edges, "unread": unread}


@cache
def _environment() -> "Environment":
    import jinja2
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_TEMPLATES, SHARED]),
        autoescape=True,
        finalize=_showable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(clip=clip, piece_label=piece_label, lattice_data=lattice_data)
    # A file on the disk cannot import modules, so they are joined. The policy lets no other script run.
    modules = "".join(each.read_text("utf-8") for each in _MODULES)
    script = re.sub(r"^(import .*\n|export )", "", modules, flags=re.MULTILINE)
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(
        wording=wording, drawing=lattice_drawing, script=Markup(script), script_hash=script_hash
    )
    return environment


def _showable(value: object) -> object:
    """Escaping leaves control characters alone. What a macro returns has been through here already."""
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return value if hasattr(value, "__html__") else visible(str(value))
