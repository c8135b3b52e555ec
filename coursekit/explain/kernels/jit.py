"""How the kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, register_jitable

from coursekit.validation import Floats

LANES = 8  # floats in one vector, and in one line of the processor's cache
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

    numba notices edits to the kernel's own file only. After editing this file or `edges.py`,
    delete the `__pycache__` folders of `explain/`, since the other kernels embed their code.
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


@intrinsic
def add_vectors(_typing: Any, target: Any, line: Any, source: Any, lines: Any) -> Any:
    """`target[line] += source[lines].sum(axis=0)`, reading both arrays as lines of LANES floats.

    The compiler leaves so short a loop scalar, so it is written as operations on vectors. LLVM
    splits them to fit whatever the processor has. Nothing checks the bounds.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), LANES)
        to, of = (
            builder.bitcast(
                context.make_array(signature.args[k])(context, builder, arguments[k]).data,
                vector.as_pointer(),
            )
            for k in (0, 2)
        )
        place = builder.gep(to, [arguments[1]])
        total = builder.load(place, align=8)
        for k in range(len(lines)):
            other = builder.gep(of, [builder.extract_value(arguments[3], k)])
            total = builder.fadd(total, builder.load(other, align=8))
        builder.store(total, place, align=8)
        return context.get_dummy_value()

    is_contiguous = target.layout == source.layout == "C"
    return (numba.types.none(target, line, source, lines), generate) if is_contiguous else None


@register_jitable
def aligned(size: int) -> Floats:
    """An empty array on a 64-byte boundary, so that no vector straddles two cache lines."""
    spare = np.empty(size + 7)
    start = -np.int64(spare.ctypes.data) // 8 % 8
    return spare[start : start + size]
