"""Between blocks of ids or structs and NumPy's arrays. NumPy is loaded only when it is of use."""

from __future__ import annotations

import functools
import importlib
import struct
import sys
from typing import Any, NamedTuple

from ._errors import InvalidError, OutOfRangeError, WrongTypeError
from ._layout import FLOATS, FieldType, Layout
from ._schema import Kind

_DTYPES = dict(zip(Kind, ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]))
_DTYPES[Kind.entity] = "i8"


class Column(NamedTuple):
    """Ids and their values: NumPy arrays where that is possible, else lists."""

    ids: Any
    values: Any


@functools.cache
def numpy() -> Any:
    """The module, or None."""
    try:
        return importlib.import_module("numpy")
    except ImportError:
        return None


def is_array(value: object) -> bool:
    module = sys.modules.get("numpy")
    return module is not None and isinstance(value, module.ndarray) and value.dtype != object


def allocate(size: int) -> tuple[Any, int]:
    block = numpy().empty(size, "u1")
    return block, block.__array_interface__["data"][0]


def shrink(block: Any, size: int) -> Any:
    """Gives back the end of an allocated block, which nothing else refers to."""
    if block is None:
        return bytearray()
    block.resize(size, refcheck=False)
    return block


def id_list(block: bytes | bytearray) -> list[int]:
    return memoryview(block).cast("q").tolist()


def id_array(block: bytearray) -> Any:
    return numpy().frombuffer(block, "i8") if numpy() else id_list(block)


def pack_integers(array: Any) -> bytes:
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise WrongTypeError(f"ids are a flat array of integers, not {array.dtype}{array.shape}")
    return bytes(array.astype("i8", copy=False).tobytes())


def _dtype(held: FieldType) -> Any:
    if held.fields:
        names = [field.name for field in held.fields]
        formats = [_dtype(field.type) for field in held.fields]
        size, _, offsets = held.placement
        parts = {"names": names, "formats": formats, "offsets": offsets, "itemsize": size}
        return numpy().dtype(parts)
    if held.element:
        element = _dtype(held.element)
        return numpy().dtype((element.base, (held.count, *element.shape)))
    if held.kind in FLOATS:
        return numpy().dtype(("f4", (FLOATS[held.kind],)))
    return numpy().dtype(_DTYPES[held.kind])


def unpack(layout: Layout, block: bytearray) -> Any:
    """A structured array for a component or a struct, else a plain one. It takes the block over."""
    return numpy().frombuffer(block, _dtype(layout.column))


def _fit(name: str, held: FieldType, values: Any, shape: tuple[int, ...]) -> Any:
    """The values in the field's type and shape. Refuses what NumPy would wrap or truncate."""
    np, dtype = numpy(), _dtype(held)
    what = f"{name} is {held.spell()}"
    if dtype.base.names:
        if sorted(values.dtype.names or ()) != sorted(dtype.base.names):
            raise WrongTypeError(f"{name} needs a structured array with {list(dtype.base.names)}")
        structs = np.zeros(shape, dtype)
        while held.element:
            held = held.element
        for field in held.fields:
            part = f"{name}.{field.name}"
            structs[field.name] = _fit(part, field.type, values[field.name], structs.shape)
        return structs
    if values.size and values.dtype.kind not in ("iuf" if dtype.base.kind == "f" else "biu"):
        raise WrongTypeError(f"{what}, which cannot hold {values.dtype}")
    with np.errstate(over="ignore"):
        fitted = values.astype(dtype.base, copy=False)
    if fitted is not values:
        if dtype.base.kind == "f":
            lost = np.isinf(fitted) & ~np.isinf(values)
        else:
            lost = (fitted != values) | ((fitted < 0) != (values < 0))
        if lost.any():
            raise OutOfRangeError(f"{what}, which cannot hold {values[lost].flat[0]}")
    wanted = (*shape, *dtype.shape)
    if fitted.shape not in (wanted, dtype.shape):
        raise InvalidError(f"{what}, so the shape is {wanted}, not {values.shape}")
    return np.broadcast_to(fitted, wanted)


def pack(layout: Layout, values: Any, count: int) -> bytes:
    name, held = layout.name, layout.type
    while held is not layout.column:
        name, held = f"{name}.{held.fields[0].name}", held.fields[0].type
    return bytes(_fit(name, held, values, (count,)).tobytes())


def matrices(block: bytearray) -> Any:
    if numpy():
        return numpy().frombuffer(block, "f4").reshape(-1, 16)
    return list(struct.iter_unpack("16f", block))
