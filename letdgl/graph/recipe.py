"""The recipe: all that turns a text into a graph, identified by content."""

import gzip
import json
import zlib
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from letdgl import plugins
from letdgl.config import SEGMENTERS, Config, RecipeConfig
from letdgl.errors import LetdglError
from letdgl.graph.annotations import Annotator
from letdgl.lexicon.corrections import Corrections
from letdgl.lexicon.lexicon import Lexicon
from letdgl.lexicon.sources import CLEANING, load_lexicon
from letdgl.storage.files import compact_json, digest, write_bytes
from letdgl.storage.folders import FolderFormat
from letdgl.tables.corrections import CorrectionRow
from letdgl.text.normalise import FIRST_NORMALISATION, NORMALISATION, NORMALISATIONS, Normalise
from letdgl.text.segmenters import CHARS, segmenter_version, source_bits
from letdgl.text.tokenizer import Tokenizer
from letdgl.text.user_terms import read_user_terms

_MAX_UNPACKED_BYTES = 2**28


@dataclass(frozen=True)
class Recipe:
    segmenters: dict[str, str]  # each segmenter's name, with the digest of its model or its version
    tokenizer: Tokenizer
    serialised_lexicon: bytes
    user_terms: tuple[str, ...]
    max_tokens: int
    normalisation: str = NORMALISATION
    annotators: dict[str, Annotator] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    """A digest for each plug-in. Earlier formats have none."""

    @classmethod
    def make(
        cls,
        config: RecipeConfig,
        *,
        encoder: str | None,
        sememe_vectors: str | None = None,
        base: "Recipe | None" = None,
    ) -> "Recipe":
        """Makes the recipe that `config` names. What is unset, and a None encoder, come from `base`."""
        given = config.model_fields_set
        segmenters, annotators = _plugged_parts(config, base)
        normalisation = base.normalisation if base else NORMALISATION
        normalise = NORMALISATIONS[normalisation]
        if base and "user_dict" not in given:
            user_terms = base.user_terms
        else:
            user_terms = (
                read_user_terms(Path(config.user_dict).expanduser(), normalise) if config.user_dict else ()
            )
        if base and "lexicon" not in given:
            lexicon = base.serialised_lexicon
        else:
            load = partial(load_lexicon, config.lexicon, sememe_vectors, normalise)
            lexicon = load().serialise()
            # A stored recipe may hold these files less cleaned, and naming them again must not change it.
            earlier = (load(cleaning=each).serialise() for each in range(CLEANING))
            if base and lexicon != base.serialised_lexicon and base.serialised_lexicon in earlier:
                lexicon = base.serialised_lexicon
        if base and encoder is None:
            tokenizer = base.tokenizer
        else:
            tokenizer = Tokenizer.of_encoder(str(encoder), as_first=normalisation == FIRST_NORMALISATION)
        return cls(
            segmenters=segmenters,
            tokenizer=tokenizer,
            serialised_lexicon=lexicon,
            user_terms=user_terms,
            max_tokens=base.max_tokens if base and "max_tokens" not in given else config.max_tokens,
            normalisation=normalisation,
            annotators=annotators,
            code=_code(segmenters, annotators, base),
        )

    @classmethod
    def of(cls, config: Config, base: "Recipe | None" = None, *, keeps_tokenizer: bool = False) -> "Recipe":
        """Makes the recipe of a whole config, with its encoder's tokenizer or else with that of `base`."""
        encoder = None if keeps_tokenizer else config.model.encoder
        return cls.make(config.recipe, encoder=encoder, sememe_vectors=config.sememe_vectors, base=base)

    @property
    def normalise(self) -> Normalise:
        return NORMALISATIONS[self.normalisation]

    def require_tokenizer_of(self, encoder: str) -> None:
        theirs = Tokenizer.of_encoder(encoder, as_first=self.normalisation == FIRST_NORMALISATION)
        if theirs.serialised != self.tokenizer.serialised:
            raise LetdglError(
                f"The graphs have other tokens than {encoder} reads. Build them with that encoder."
            )

    def bits_of(self, sources: Iterable[str]) -> int:
        return sum(map(source_bits(self.segmenters).__getitem__, sources))

    @property
    def rival_segmenters(self) -> list[str]:
        """Gives those that can disagree. `chars` only adds each token."""
        return [name for name in self.segmenters if name != CHARS]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.parse(self.serialised_lexicon)

    def corrections(self, rows: Sequence[CorrectionRow] = ()) -> Corrections:
        def strangeness(word: str) -> tuple[bool, bool, bool, int, int]:
            """Vocabularies list their commonest tokens first."""
            ids = [token.id for token in self.tokenizer.tokenize(word)]
            is_unreadable = not ids or self.tokenizer.lacks(word)
            return is_unreadable, word not in self.lexicon.words, word.isascii(), len(ids), sum(ids)

        return Corrections(rows, self.normalise, strangeness, self.user_terms)

    @cached_property
    def digest(self) -> str:
        return digest(compact_json(self._parts))

    @cached_property
    def _parts(self) -> dict[str, Any]:
        annotators = {name: each.model_dump() for name, each in self.annotators.items()}
        return {
            "normalisation": self.normalisation,
            "segmenters": self.segmenters,
            "tokenizer": digest(self.tokenizer.serialised),
            "lexicon": digest(self.serialised_lexicon),
            "user_terms": self.user_terms,
            "max_tokens": self.max_tokens,
        } | {name: part for name, part in (("annotators", annotators), ("code", self.code)) if part}

    def describe(self) -> dict[str, str]:
        """Gives each part in a few words."""
        words, sememes = len(self.lexicon.words), len(self.lexicon.sememes)
        annotators = ", ".join(f"{name} {each.version}" for name, each in self.annotators.items())
        code = ", ".join(f"{name} {each[:8]}" for name, each in self.code.items())
        terms = digest(compact_json(self.user_terms))[:8]
        return {
            "normalisation": self.normalisation,
            "segmenters": ", ".join(f"{name} {model[:8]}".strip() for name, model in self.segmenters.items()),
            "tokenizer": f"{self.tokenizer.vocabulary_size:,} tokens, {self._parts['tokenizer'][:8]}",
            "lexicon": f"{words:,} words, {sememes:,} sememes, {self._parts['lexicon'][:8]}",
            "user_terms": f"{len(self.user_terms):,} terms, {terms}" if self.user_terms else "none",
            "max_tokens": str(self.max_tokens),
        } | {name: part for name, part in (("annotators", annotators), ("code", code)) if part}

    def differences(self, other: "Recipe") -> str:
        ours, theirs = self.describe(), other.describe()
        differing = (part for part in ours | theirs if self._parts.get(part) != other._parts.get(part))
        return "; ".join(
            f"{part} ({ours.get(part, 'none')} against {theirs.get(part, 'none')})" for part in differing
        )

    def save(self, parent: Path) -> None:
        folder = parent / "recipe"
        write_bytes(folder / "recipe.json", compact_json(self._parts))
        for name, content in (("tokenizer", self.tokenizer.serialised), ("lexicon", self.serialised_lexicon)):
            write_bytes(folder / f"{name}.json.gz", gzip.compress(content, compresslevel=5, mtime=0))

    @classmethod
    def load(cls, parent: Path, expected_digest: str, owner: FolderFormat) -> "Recipe":
        """Gives the recipe saved in a cache or a run."""
        folder = parent / "recipe"
        try:
            parts = json.loads((folder / "recipe.json").read_bytes())
            recipe = cls(
                segmenters=dict(parts["segmenters"]),
                tokenizer=Tokenizer(_unpack(folder / "tokenizer.json.gz")),
                serialised_lexicon=_unpack(folder / "lexicon.json.gz"),
                user_terms=tuple(parts["user_terms"]),
                max_tokens=parts["max_tokens"],
                normalisation=parts["normalisation"],
                annotators={name: Annotator(**each) for name, each in parts.get("annotators", {}).items()},
                code=dict(parts.get("code", {})),
            )
        except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error) as error:
            raise owner.damaged(parent, "recipe/ cannot be read") from error
        if recipe.digest != expected_digest:
            raise owner.damaged(parent, "recipe/ does not match its checksum")
        if recipe.normalisation not in NORMALISATIONS:
            raise LetdglError(
                f"{parent} was made with the normalisation {recipe.normalisation!r}, which this letdgl "
                "does not have. Upgrade letdgl."
            )
        return recipe


def _plugged_parts(config: RecipeConfig, base: Recipe | None) -> tuple[dict[str, str], dict[str, Annotator]]:
    """A plug-in that `base` was made with may be named without its code, so that its cache serves alone."""
    segmenters, annotators = (base.segmenters, base.annotators) if base else ({}, {})
    if not base or "segmenters" in config.model_fields_set:
        segmenters = {
            name: segmenters[name] if _is_absent("segmenter", name, segmenters) else segmenter_version(name)
            for name in config.segmenters
        }
    if "annotators" in config.model_fields_set:
        annotators = {
            name: annotators[name]
            if _is_absent("annotator", name, annotators)
            else Annotator.registered(name)
            for name in sorted(config.annotators)
        }
    return segmenters, annotators


def _code(
    segmenters: dict[str, str], annotators: dict[str, Annotator], base: Recipe | None
) -> dict[str, str]:
    """A plug-in that is not at hand keeps the digest of `base`. One for which that has none gets none."""
    code = plugins.code_digests(segmenter=segmenters, annotator=annotators)
    stored = _versions(base.segmenters, base.annotators) if base else set()
    for key, _ in stored & _versions(segmenters, annotators):
        if base and key in base.code:
            code.setdefault(key, base.code[key])
        else:
            code.pop(key, None)
    return dict(sorted(code.items()))


def _versions(segmenters: dict[str, str], annotators: dict[str, Annotator]) -> set[tuple[str, str]]:
    own = {(f"segmenter {name}", version) for name, version in segmenters.items()}
    return own | {(f"annotator {name}", each.version) for name, each in annotators.items()}


def _is_absent(kind: plugins.Kind, name: str, stored: Container[str]) -> bool:
    return name in stored and name not in SEGMENTERS and not plugins.find(kind, name)


def _unpack(path: Path) -> bytes:
    with gzip.open(path) as file:
        return file.read(_MAX_UNPACKED_BYTES)
