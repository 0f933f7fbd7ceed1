"""Finding a run: a folder here, or ORG/NAME on Hugging Face's hub."""

import json
import logging
import os
import re
from pathlib import Path

from letdgl.errors import LetdglError, cause_of
from letdgl.storage.hub import cached_revisions, download_revision, gated, listing, server_name

log = logging.getLogger(__name__)
HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/[A-Za-z0-9][\w.-]*", re.ASCII)
_INDEXES = ("run.json", "export.json")
# Neither a checkpoint, which is a pickle, nor any code is ever fetched.
_PART = re.compile(r"model\.safetensors|encoder\.json|recipe/\w+\.json(\.gz)?|[\w.]+\.(onnx|npy)")


def run_folder(run: str | os.PathLike[str]) -> Path:
    """A name whose first part is a folder here, as in runs/let, is a path, and is never sent to the hub."""
    path = Path(run).expanduser()
    if path.exists():
        return path
    if not HUB_NAME.fullmatch(path.as_posix()) or path.parent.exists():
        raise LetdglError(f"There is no run at {path}.")
    return _from_the_hub(path.as_posix())


def _from_the_hub(name: str) -> Path:
    from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError

    try:
        revision, listed = listing(name)
        indexes = [file for file in _INDEXES if file in listed]
        if not indexes:
            raise LetdglError(
                f"{name} on the hub is no letdgl run. If it is an encoder, give it to --encoder."
            )
        return download_revision(name, revision, [*filter(_PART.fullmatch, listed), indexes[0]])
    except LetdglError:
        raise
    except GatedRepoError as error:
        raise gated(name) from error
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise LetdglError(
            f"There is no run at {name}, neither here nor on the hub. For a private one, run `hf auth login`."
        ) from error
    except Exception as error:  # the hub, the network and the disk each raise their own
        if not (earlier := next(filter(_is_whole, cached_revisions(name)), None)):
            raise LetdglError(
                f"There is no run at {name}, and {server_name()} cannot be asked for it ({cause_of(error)}). "
                "Set HF_ENDPOINT to a mirror that you can reach, or give a folder."
            ) from error
        log.warning(
            "Cannot update %s from the hub (%s), so the copy from before is used.", name, cause_of(error)
        )
        return earlier


def _is_whole(folder: Path) -> bool:
    """Another program may have fetched only some files of a commit."""
    run, export = (folder / name for name in _INDEXES)
    if export.is_file():
        parts = list(json.loads(export.read_bytes()).get("checksums", ()))
    else:
        parts = [run.name, "model.safetensors", "encoder.json"]
    parts += ["recipe/recipe.json", "recipe/tokenizer.json.gz", "recipe/lexicon.json.gz"]
    return all((folder / part).is_file() for part in parts)
