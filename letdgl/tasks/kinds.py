"""The tasks by their names, as settings and stored files hold them."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from letdgl.tasks.classes import Classes
from letdgl.tasks.grades import Grades
from letdgl.tasks.match import Match

StoredTask = Annotated[
    Match | Classes | Grades,
    Field(discriminator="name"),
    BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value),
]
"""A config gives only the name. The training pairs then bring the classes or the scale."""
