"""All that an index holds at one moment, read from its folder and written back."""

from dataclasses import dataclass, replace
from pathlib import Path

from letdgl.storage.files import compact_json, digest
from letdgl.tables.corrections import CorrectionRow
from letdgl_faq import encoding
from letdgl_faq.encoding import EncodedTexts, TextEncoder
from letdgl_faq.scoring.message_graph import MessageGraph
from letdgl_faq.scoring.search_index import SearchIndex
from letdgl_faq.scoring.similarity import EVERYDAY_TEXTS
from letdgl_faq.store import folder as store
from letdgl_faq.store import migrations
from letdgl_faq.store.contents import Contents
from letdgl_faq.store.folder import INDEX_FORMAT, IndexManifest
from letdgl_faq.store.models import load_model


@dataclass(frozen=True)
class Snapshot:
    """After an edit, `encoded` may lack new texts and hold removed ones, until `fully_encoded` is called."""

    manifest: IndexManifest
    contents: Contents
    encoder: TextEncoder
    encoded: EncodedTexts
    graph: MessageGraph | None

    @property
    def read_by(self) -> str:
        """Names the model and the corrections, which are all that a text's encoding depends on."""
        return f"{self.manifest.model} {digest(compact_json([row[:3] for row in self.contents.corrections]))}"

    def fully_encoded(self) -> "Snapshot":
        texts = [*self.contents.texts(), *EVERYDAY_TEXTS]
        return replace(self, encoded=self.encoder.encode(texts, self.encoded))

    def search_index(self) -> SearchIndex:
        return SearchIndex(self.contents, self.encoder, self.fully_encoded().encoded, self.graph)

    def with_contents(self, contents: Contents) -> "Snapshot":
        """Keeps the encodings of all texts that a change of the corrections leaves as they were."""
        if [row[:3] for row in contents.corrections] == [row[:3] for row in self.contents.corrections]:
            return replace(self, contents=contents)
        encoder = TextEncoder(self.encoder.model, contents.corrections)
        return replace(self, contents=contents, encoder=encoder, encoded=encoder.reusable(self.encoded))

    def with_corrections(self, rows: tuple[CorrectionRow, ...]) -> "Snapshot":
        return self.with_contents(replace(self.contents, corrections=rows))

    def staged(self, stage: Path) -> "Snapshot":
        """Writes the entries and their encodings into `stage`. Call `fully_encoded` first."""
        parts = {
            "format_version": INDEX_FORMAT.version,
            "entries": store.write_contents(stage, self.contents),
            "texts": [store.write_part(stage, "texts", encoding.serialise(self.encoded))],
        }
        return replace(self, manifest=self.manifest.model_copy(update=parts))


def read_snapshot(
    folder: Path, device: str = "auto", precision: str = "auto", earlier: Snapshot | None = None
) -> Snapshot:
    """Reads an index. The model and the graph are taken from an `earlier` snapshot if they are unchanged."""

    def opened() -> Snapshot:
        manifest = migrations.read_manifest(folder)
        if earlier and earlier.manifest.model == manifest.model:
            model = earlier.encoder.model
        else:
            model = load_model(folder / manifest.model, device, precision)
        if manifest.format_version == 1:
            rows = migrations.corrections_of_format_1(folder, manifest)
            encoder = TextEncoder(model, rows)
            contents, encoded = migrations.contents_of_format_1(folder, manifest, encoder)
            return Snapshot(manifest, contents, encoder, encoded, None)
        contents = store.read_contents(folder, manifest.entries)
        encoder = TextEncoder(model, contents.corrections)
        encoded = {}
        for name in manifest.texts:
            encoded |= encoding.parse(store.read_part(folder, name))[0]
        if earlier and earlier.manifest.graph == manifest.graph:
            graph = earlier.graph
        else:
            graph = MessageGraph.parse(store.read_part(folder, manifest.graph)) if manifest.graph else None
        return Snapshot(manifest, contents, encoder, encoded, graph)

    return store.read_consistently(folder, opened)
