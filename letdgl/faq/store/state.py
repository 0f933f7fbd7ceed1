"""An index in memory: reading it whole, and writing it back."""

from dataclasses import dataclass, replace
from pathlib import Path

from letdgl.faq import encoding
from letdgl.faq.encoding import EncodedTexts, TextEncoder
from letdgl.faq.scoring.message_graph import MessageGraph
from letdgl.faq.scoring.similarity import EVERYDAY_TEXTS
from letdgl.faq.store import folder as store
from letdgl.faq.store import migrations
from letdgl.faq.store.contents import Contents
from letdgl.faq.store.folder import INDEX_FORMAT, Manifest
from letdgl.faq.store.models import load_model
from letdgl.models.scorer import Scorer
from letdgl.storage.files import compact_json, digest


@dataclass(frozen=True)
class State:
    manifest: Manifest
    contents: Contents
    encoder: TextEncoder
    """It follows the contents' corrections."""
    encoded: EncodedTexts
    """It may lack new texts and hold removed ones, until it is made `whole`."""
    graph: MessageGraph | None

    @property
    def read_by(self) -> str:
        """Names its model and its corrections, on which a text's encoding depends."""
        return f"{self.manifest.model} {digest(compact_json([row[:3] for row in self.contents.corrections]))}"

    def whole(self) -> "State":
        texts = [*self.contents.texts(), *EVERYDAY_TEXTS]
        return replace(self, encoded=self.encoder.encode(texts, self.encoded))

    def with_contents(self, contents: Contents) -> "State":
        """Only the texts that other corrections touch are read again."""
        if [row[:3] for row in contents.corrections] == [row[:3] for row in self.contents.corrections]:
            return replace(self, contents=contents)
        encoder = TextEncoder.corrected(self.encoder.model, contents.corrections)
        return replace(self, contents=contents, encoder=encoder, encoded=encoder.still_read_so(self.encoded))

    def staged(self, stage: Path) -> "State":
        """Writes its entries and texts into `stage`. It must be whole."""
        parts = {
            "format_version": INDEX_FORMAT.version,
            "entries": store.write_contents(stage, self.contents),
            "texts": [store.write_part(stage, "texts", encoding.serialise(self.encoded))],
        }
        return replace(self, manifest=self.manifest.model_copy(update=parts))


def read_state(folder: Path, *, device: str, precision: str, earlier: State | None = None) -> State:
    """An `earlier` state of this index lends the parts that are still the same."""

    def opened() -> State:
        manifest = migrations.read_manifest(folder)
        if earlier and earlier.manifest.model == manifest.model:
            model: Scorer = earlier.encoder.model
        else:
            model = load_model(folder / manifest.model, device, precision)
        if manifest.format_version == 1:
            rows = migrations.corrections_of_format_1(folder, manifest)
            encoder = TextEncoder.corrected(model, rows)
            contents, encoded = migrations.contents_of_format_1(folder, manifest, encoder)
            return State(manifest, contents, encoder, encoded, None)
        contents = store.read_contents(folder, manifest.entries)
        encoder = TextEncoder.corrected(model, contents.corrections)
        encoded = {}
        for name in manifest.texts:
            encoded |= encoding.parse(store.read_part(folder, name))[0]
        if earlier and earlier.manifest.graph == manifest.graph:
            graph = earlier.graph
        else:
            graph = MessageGraph.parse(store.read_part(folder, manifest.graph)) if manifest.graph else None
        return State(manifest, contents, encoder, encoded, graph)

    return store.opened_whole(folder, opened)
