"""The stages of `Let`, and the names that a replacement for one needs. docs/extending.md shows their use."""

from letdgl.graph.schema import (
    BACKWARD_WORD_TO_SENSE,
    FORWARD_WORD_TO_SENSE,
    MEMBER_IN_SET,
    MEMBER_PEERS,
    OTHER_TEXT,
    SAME_TEXT,
    SEMEME_IN_SENSE,
    SENSE_OF_WORD,
    TOKEN_IN_TEXT,
    TOKEN_IN_WORD,
    WORD_CONTAINS_TOKEN,
    WORD_PRECEDES_WORD,
    WORD_REACHES_WORD,
)
from letdgl.models.let.annotations import Annotations
from letdgl.models.let.classifier import Classifier
from letdgl.models.let.config import LetConfig
from letdgl.models.let.matching import Matching
from letdgl.models.let.sagt import Lattices, SaGT
from letdgl.models.let.senses import Senses

__all__ = [
    "BACKWARD_WORD_TO_SENSE",
    "FORWARD_WORD_TO_SENSE",
    "MEMBER_IN_SET",
    "MEMBER_PEERS",
    "OTHER_TEXT",
    "SAME_TEXT",
    "SEMEME_IN_SENSE",
    "SENSE_OF_WORD",
    "TOKEN_IN_TEXT",
    "TOKEN_IN_WORD",
    "WORD_CONTAINS_TOKEN",
    "WORD_PRECEDES_WORD",
    "WORD_REACHES_WORD",
    "Annotations",
    "Classifier",
    "Lattices",
    "LetConfig",
    "Matching",
    "SaGT",
    "Senses",
]
