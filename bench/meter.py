"""Counts what torch does, on any device: operations, and the peak of live tensor memory."""

import weakref
from collections import Counter
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


class Meter(TorchDispatchMode):
    """Sees the tensors made inside it. Scratch space within one fused kernel is not seen."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.launches: Counter[str] = Counter()  # operations that write memory, by name
        self.live = self.peak = self.largest = 0  # in bytes
        self._known: weakref.WeakSet[torch.UntypedStorage] = weakref.WeakSet()

    def _freed(self, size: int) -> None:
        self.live -= size

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        inputs, outputs = (
            [x.untyped_storage() for x in tree_leaves(tree) if isinstance(x, torch.Tensor)]
            for tree in ((args, kwargs), result)
        )
        fresh = [s for s in outputs if not any(s is given for given in inputs)]
        name = func.__name__.split(".")[0]
        if fresh or name.endswith("_"):
            self.launches[name] += 1
        for storage in fresh:
            if storage not in self._known:
                self._known.add(storage)
                weakref.finalize(storage, self._freed, storage.nbytes())
                self.live += storage.nbytes()
                self.largest = max(self.largest, storage.nbytes())
        self.peak = max(self.peak, self.live)
        return result
