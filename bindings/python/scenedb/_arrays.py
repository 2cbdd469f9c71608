"""Between blocks of ids or structs and NumPy's arrays. NumPy is loaded only when it is of use."""

from __future__ import annotations

import functools
import importlib
import struct
import sys
from typing import Any, NamedTuple

from ._errors import InvalidError, OutOfRangeError, WrongTypeError
from ._schema import FLOATS, Field, Kind, Layout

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


def _field_dtype(field: Field) -> Any:
    shape = (field.length,) if field.length else ()
    if field.kind in FLOATS:
        return numpy().dtype(("f4", (*shape, FLOATS[field.kind])))
    return numpy().dtype((_DTYPES[field.kind], shape))


def _struct_dtype(layout: Layout) -> Any:
    formats = [_field_dtype(field) for field in layout.fields]
    return numpy().dtype(
        {
            "names": layout.names,
            "formats": formats,
            "offsets": layout.offsets,
            "itemsize": layout.size,
        }
    )


def unpack(layout: Layout, whole: bool, block: bytearray) -> Any:
    """A structured array for a whole component, else a plain one. It takes the block over."""
    dtype = _struct_dtype(layout) if whole else _field_dtype(layout.fields[0])
    return numpy().frombuffer(block, dtype)


def _fit(layout: Layout, field: Field, values: Any, count: int) -> Any:
    """The values in the field's type and shape. Refuses what NumPy would wrap or truncate."""
    np, dtype = numpy(), _field_dtype(field)
    what = f"{layout.name}.{field.name} is {field.spelling}"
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
    if fitted.shape not in ((count, *dtype.shape), dtype.shape):
        raise InvalidError(f"{what}, so the shape is {(count, *dtype.shape)}, not {values.shape}")
    return np.broadcast_to(fitted, (count, *dtype.shape))


def pack(layout: Layout, whole: bool, values: Any, count: int) -> bytes:
    if not whole:
        return bytes(_fit(layout, layout.fields[0], values, count).tobytes())
    if sorted(values.dtype.names or ()) != sorted(layout.names):
        raise WrongTypeError(f"{layout.name} needs a structured array with {layout.names}")
    structs = numpy().zeros(count, _struct_dtype(layout))
    for field in layout.fields:
        structs[field.name] = _fit(layout, field, values[field.name], count)
    return bytes(structs.tobytes())


def matrices(block: bytearray) -> Any:
    if numpy():
        return numpy().frombuffer(block, "f4").reshape(-1, 16)
    return list(struct.iter_unpack("16f", block))
