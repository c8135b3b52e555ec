"""How the kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, register_jitable

from coursekit.validation import Floats

# Full fastmath would assume that no value is NaN; "contract" only fuses a multiply with an add.
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}

# numba's private options. They change only the speed, so a numba that lacks them does without.
PRIVATE_OPTIONS: dict[str, Any] = {}
with suppress(ImportError):
    from numba.core.options import DefaultOptions

    if hasattr(DefaultOptions, "_nrt") and hasattr(DefaultOptions, "forceinline"):
        PRIVATE_OPTIONS = {"_nrt": False, "forceinline": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the machine code on disk.

    numba notices edits to the kernel's own file only. After editing `edges.py`, delete the
    `__pycache__` folder here, since the other kernels embed its code.
    """
    try:
        return numba.njit(function, cache=True, **OPTIONS)
    except RuntimeError:  # neither this folder nor the user's cache folder can be written
        return numba.njit(function, **OPTIONS)


def inlined(function: Callable[..., Any]) -> Any:
    """Part of a kernel, compiled into it. It must allocate nothing: it goes without numba's
    reference counts, which would make the threads wait for one another at every edge."""
    return register_jitable(**PRIVATE_OPTIONS, **OPTIONS)(function)


@intrinsic
def vectorise(_typing: Any = None) -> Any:
    """The first line of an inlined function that loops over rows. It changes only the speed.

    It asks for the processor's widest vectors, which LLVM avoids by default. And it promises that
    an array which the function writes overlaps none of its other arguments, sparing a test per
    loop.
    """

    def annotate(context: Any, builder: Any, *_: Any) -> Any:
        # This reaches inside llvmlite, whose own `add` accepts only the attributes on its list.
        with suppress(AttributeError, TypeError, ValueError):
            for argument in builder.function.args:
                if isinstance(argument.type, ir.PointerType):
                    argument.add_attribute("noalias")
            set.add(builder.function.attributes, '"prefer-vector-width"="512"')
        return context.get_dummy_value()

    return numba.types.none(), annotate


@register_jitable
def aligned(size: int) -> Floats:
    """An empty array on a 64-byte boundary, so that no vector straddles two cache lines."""
    spare = np.empty(size + 7)
    start = -np.int64(spare.ctypes.data) // 8 % 8
    return spare[start : start + size]
