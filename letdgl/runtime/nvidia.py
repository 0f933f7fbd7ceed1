"""Why torch cannot use an NVIDIA GPU that the machine has, and which build of it can."""

import os
import re
import shutil
import subprocess
import warnings

import torch

_LEAST_DRIVER = {12: 525, 13: 580}  # for each major version of CUDA
_OLDEST_FOR_CUDA_13, _NEWEST_FOR_CUDA_12_6 = 7.5, 9.0  # as compute capabilities
_OLDEST_FOR_CUDA_12_6 = 5.0
_EMBEDDED = {(5, 3), (6, 2), (7, 2), (8, 7), (10, 1)}
"""Jetson's compute capabilities, which share no compiled code with other cards."""
_SECONDS_TO_ANSWER = 10


def why_unused(device: int | None = None) -> str | None:
    """Gives None if torch can use the GPU, if there is none, or if the user has hidden it.

    `device` is the GPU's index, and by default the current one's.
    """
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    with warnings.catch_warnings(action="ignore"):  # torch's own advice does not say which build to take
        is_available = torch.cuda.is_available()
        if is_available and _has_code_for(*torch.cuda.get_device_capability(device)):
            return None
    if not is_available and not shutil.which("nvidia-smi"):
        return None
    name, _, version = _ask("name,driver_version").rpartition(", ")
    if is_available:
        capability = float("{}.{}".format(*torch.cuda.get_device_capability(device)))
        card = torch.cuda.get_device_name(device)
        return f"This torch has no code for the {card}. {_remedy(version, capability)}"
    if not name or not re.fullmatch(r"[\d.]+", version):
        return f"nvidia-smi reaches no GPU ({version or 'it gives no answer'}). Check NVIDIA's driver."
    stated = re.fullmatch(r"\d+\.\d+", _ask("compute_cap"))  # which old drivers cannot tell
    remedy = _remedy(version, float(stated[0]) if stated else _OLDEST_FOR_CUDA_13)
    if torch.version.cuda is None:
        return f"This torch is a build for the CPU, and cannot use the {name}. {remedy}"
    if _major(version) < (needed := _LEAST_DRIVER.get(_major(torch.version.cuda), 0)):
        return f"This torch needs NVIDIA's driver {needed} or later, and the {name} has {version}. {remedy}"
    return f"CUDA does not start on the {name}. Check CUDA_VISIBLE_DEVICES, and the rights to /dev/nvidia*."


def _has_code_for(major: int, minor: int) -> bool:
    """Compiled code serves later cards of its generation, and PTX serves all later ones."""
    listed = (re.match(r"(sm|compute)_(\d+)(\d)", each) for each in torch.cuda.get_arch_list())
    built = [(found[1] == "compute", int(found[2]), int(found[3])) for found in listed if found]

    def fits(is_ptx: bool, *code: int) -> bool:
        is_kin = code[0] == major and _EMBEDDED.isdisjoint([code, (major, minor)])
        return code == (major, minor) or (code < (major, minor) and (is_ptx or is_kin))

    return not built or any(fits(*each) for each in built)  # AMD's builds list none of these


def _remedy(driver: str, capability: float) -> str:
    if capability < _OLDEST_FOR_CUDA_12_6:
        return f"No build of this torch runs on a card of compute capability {capability}. Use --device cpu."
    if divmod(round(10 * capability), 10) in _EMBEDDED:
        return "Install the build of torch that NVIDIA makes for this board."
    is_new = _major(driver) >= _LEAST_DRIVER[13]
    takes_13 = capability > _NEWEST_FOR_CUDA_12_6 or (is_new and capability >= _OLDEST_FOR_CUDA_13)
    build, least = ("cu130", _LEAST_DRIVER[13]) if takes_13 else ("cu126", _LEAST_DRIVER[12])
    first = f"Update the driver to {least} or later, and run" if 0 < _major(driver) < least else "Run"
    wanted = f"torch=={torch.__version__.partition('+')[0]}+{build}"
    return f"{first} `pip install {wanted} --index-url https://download.pytorch.org/whl/{build}`."


def _ask(fields: str) -> str:
    """Gives nvidia-smi's line for the first GPU, or its complaint."""
    command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
    try:
        answer = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_SECONDS_TO_ANSWER
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return (answer.stdout or answer.stderr).strip().partition("\n")[0]


def _major(version: str) -> int:
    found = re.match(r"\d+", version)
    return int(found[0]) if found else 0
