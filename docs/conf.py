"""Sphinx's settings for the site that `make docs` builds."""

from importlib.metadata import version as installed_version

from letdgl.cli import make_app

app = make_app()  # typer writes the reference of the commands from this

project = "letdgl"
release = installed_version("letdgl")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_*"]
myst_heading_anchors = 3
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented_params"
smartquotes = False  # they would turn the dashes of a flag into one
html_theme = "furo"
html_show_copyright = False
