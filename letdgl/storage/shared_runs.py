"""Finding a run: a folder here, or ORG/NAME on Hugging Face's hub."""

import logging
import os
import re
from pathlib import Path

from letdgl.errors import LetdglError, cause_of
from letdgl.storage.hub import listing, server_name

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
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        listed = listing(name)
        indexes = [file for file in _INDEXES if file in listed]
        if not indexes:
            raise LetdglError(
                f"{name} on the hub is no letdgl run. If it is an encoder, give it to --encoder."
            )
        # The index comes last, so that it vouches for the rest.
        files = [Path(hf_hub_download(name, file)) for file in (*filter(_PART.fullmatch, listed), indexes[0])]
    except LetdglError:
        raise
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise LetdglError(
            f"There is no run at {name}, neither here nor on the hub. For a private one, run `hf auth login`."
        ) from error
    except Exception as error:  # the hub, the network and the disk each raise their own
        cached = (try_to_load_from_cache(name, file) for file in _INDEXES)
        if not (files := [Path(each) for each in cached if isinstance(each, str)]):
            raise LetdglError(
                f"There is no run at {name}, and {server_name()} cannot be asked for it ({cause_of(error)}). "
                "Set HF_ENDPOINT to a mirror that you can reach, or give a folder."
            ) from error
        log.warning("Cannot ask the hub whether %s has changed, so the copy from before is used.", name)
    return files[-1].parent
