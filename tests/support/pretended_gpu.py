"""A GPU that is only pretended: tensors stay on the CPU, and calls are held to a GPU's rules.

It cannot show a GPU's own arithmetic, memory or speed, nor NCCL.
"""

import contextlib
import socket
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CPU = torch.device("cpu")
# These take tensors of two devices.
_CROSSING = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "type_as", "view_as", "expand_as"}


def is_marked(tensor):
    with torch._C.DisableTorchFunction():
        return getattr(tensor.untyped_storage(), "is_on_gpu", False)


class PretendedGpu(TorchFunctionMode):
    """A tensor is on the GPU when its storage has a mark. `faults` lists what a GPU would refuse."""

    def __init__(self, kind):
        super().__init__()
        self.device, self.faults, self.n_calls = torch.device(kind, 0), [], 0

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        keywords = dict(keywords or {})
        name = function.__self__.__name__ if function.__name__ == "__get__" else function.__name__
        given = [each for each in tree_leaves((arguments, keywords)) if isinstance(each, torch.Tensor)]
        on_gpu = any(map(is_marked, given))
        if name in ("device", "is_cuda", "is_mps", "is_cpu") and on_gpu:
            return self.device if name == "device" else name == f"is_{self.device.type}"
        if name in ("to", "cpu", "cuda"):
            return self._moved(name, *arguments, **keywords)
        if on_gpu:
            self.n_calls += 1
            self._check(name, arguments, given)
        if keywords.get("device") is not None:
            on_gpu, keywords["device"] = self._is_gpu(keywords["device"]), self._real(keywords["device"])
        elif name in ("copy_", "__setitem__"):
            on_gpu = False
        result = function(*arguments, **keywords)
        for each in tree_leaves(result) if on_gpu else ():
            if isinstance(each, torch.Tensor):
                is_given = any(each is old for old in given) and not is_marked(each)
                if is_given and "device" in keywords:  # as_tensor gives back what it was given
                    return self._marked(each.clone())
                if not is_given:
                    self._marked(each)
        return result

    def _check(self, name, arguments, given):
        if name in ("numpy", "__array__"):
            self._refuse(f"{name} of a tensor on the GPU")
        if name in ("__getitem__", "__setitem__"):  # an index may lie on the CPU, but only for a GPU's tensor
            is_wrong = not is_marked(arguments[0]) and any(map(is_marked, tree_leaves_of(arguments[1])))
            values = tree_leaves_of(arguments[2:])
            is_wrong |= any(each.dim() and is_marked(each) != is_marked(arguments[0]) for each in values)
        else:
            is_wrong = name not in _CROSSING and any(each.dim() and not is_marked(each) for each in given)
        if is_wrong:
            self._refuse(f"{name} was given tensors on both the CPU and the GPU")
        if self.device.type == "mps" and any(each.dtype == torch.float64 for each in given):
            self._refuse(f"{name} was given float64, which Apple's GPU lacks")

    def _moved(self, name, tensor, *arguments, **keywords):
        copy = keywords.pop("copy", False)
        if name != "to":
            device, dtype = self.device if name == "cuda" else CPU, None
        elif arguments and isinstance(arguments[0], torch.Tensor):
            device, dtype = self.device if is_marked(arguments[0]) else CPU, arguments[0].dtype
        else:
            device, dtype, *_ = torch._C._nn._parse_to(*arguments, **keywords)
        on_gpu = is_marked(tensor) if device is None else self._is_gpu(device)
        layout = keywords.get("memory_format", torch.preserve_format)
        real = None if device is None else self._real(device)
        result = tensor.to(real, dtype, copy=copy or on_gpu != is_marked(tensor), memory_format=layout)
        return self._marked(result) if on_gpu else result

    def _marked(self, tensor):
        if self.device.type == "mps" and tensor.dtype == torch.float64:
            self._refuse("Apple's GPU lacks float64")
        tensor.untyped_storage().is_on_gpu = True
        return tensor

    def _is_gpu(self, device):
        return isinstance(device, int) or torch.device(device).type == self.device.type

    def _real(self, device):
        return CPU if self._is_gpu(device) else device

    def _refuse(self, fault):
        self.faults.append(fault)  # in case that the error is caught
        raise RuntimeError(fault)


def tree_leaves_of(value):
    return [each for each in tree_leaves(value) if isinstance(each, torch.Tensor)]


@contextlib.contextmanager
def pretended_gpu(kind="cuda"):
    """Fails if a tensor was on the wrong device, or if anything reached for the network."""
    gpu = PretendedGpu(kind)
    autocast, grouped = torch.autocast, torch._C._group_tensors_by_device_and_dtype

    class Autocast(autocast):
        def __init__(self, device_type, *arguments, **keywords):
            super().__init__("cpu", *arguments, **keywords)

    def by_device(lists, *more):
        device = gpu.device if is_marked(lists[0][0]) else CPU
        return {(device, dtype): group for (_, dtype), group in grouped(lists, *more).items()}

    def no_network(host, *_, **__):
        gpu.faults.append(f"a call to {host}")
        raise OSError("This test has no network.")

    answers = {"torch.backends.mps.is_available": True}
    if kind == "cuda":
        answers = {
            "torch.cuda.is_available": True,
            "torch.cuda.device_count": 1,
            "torch.cuda.current_device": 0,
            "torch.cuda.get_device_capability": (8, 0),
            "torch.cuda.get_device_properties": mock.Mock(major=8, minor=0),
            "torch.cuda.get_device_name": "pretended GPU",
            "torch.cuda.get_arch_list": ["sm_75", "sm_80"],
            "torch.cuda.is_bf16_supported": True,
            "torch.cuda.is_current_stream_capturing": False,
            "torch.cuda._lazy_init": None,
        }
    with contextlib.ExitStack() as stack:
        for name, answer in answers.items():
            stack.enter_context(mock.patch(name, lambda *_, answer=answer, **__: answer))
        stack.enter_context(mock.patch("torch.autocast", Autocast))
        stack.enter_context(mock.patch("torch._C._group_tensors_by_device_and_dtype", by_device))
        stack.enter_context(mock.patch.object(socket, "getaddrinfo", no_network))
        stack.enter_context(gpu)
        yield gpu
    assert not gpu.faults, gpu.faults
    assert gpu.n_calls, "Nothing ran on the GPU."
