"""Requires each line of python-names.txt of the package. With --print, lists its names instead."""

import dataclasses
import enum
import inspect
import sys
from pathlib import Path

import scenedb

PROTOCOLS = {"getitem", "setitem", "delitem", "contains", "iter", "next", "len", "bool", "bytes"}
PROTOCOLS |= {"enter", "exit", "await", "aiter", "anext", "call"}
# The classes that a program calls. The package makes the others' objects.
MADE = {"Changeset", "Chars", "Database", "Formerly", "Length", "PostTransform", "Transform"}


def parameters(name, function):
    """A line for each way to pass each parameter, so that one more optional parameter takes no line
    away. What a call must be given is a line too."""
    every = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    named = [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    yield f"{name}({', '.join(p.name for p in named if p.default is p.empty)})"
    for place, each in enumerate(every):
        if each not in named:
            yield f"{name} takes {'*' if each.kind is each.VAR_POSITIONAL else '**'}"
        elif each.default is not each.empty:
            where = "" if each.kind is each.KEYWORD_ONLY else f" at {place}"
            yield f"{name} takes {each.name}{where}"


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("scenedb")


def members(name, kind, inherited):
    if name in MADE:
        yield from parameters(name, kind)
    bases = [base for base in kind.__mro__[1:] if base.__name__ in scenedb.__all__]
    if issubclass(kind, Exception):
        bases += [base for base in kind.__bases__ if not is_ours(base)]
    yield from (f"{name} is {base.__name__}" for base in bases)
    left_out = set() if inherited else {owner for base in bases for owner in base.__mro__}
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{each.name}" for each in kind)
        return
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{each.name}" for each in dataclasses.fields(kind))
    for owner in filter(is_ours, set(kind.__mro__) - left_out):
        for member in [*vars(owner), *vars(owner).get("__annotations__", ())]:
            if member.startswith("_") and member.strip("_") not in PROTOCOLS:
                continue
            value = getattr(kind, member, None)
            if inspect.isfunction(value) or inspect.ismethod(value):
                yield from parameters(f"{name}.{member}", value)
            else:
                yield f"{name}.{member}"


def names(inherited):
    for name in scenedb.__all__:
        value = getattr(scenedb, name)
        if inspect.isclass(value) and is_ours(value) and value.__name__ == name:
            yield name
            yield from members(name, value, inherited)
        elif inspect.isroutine(value) or (inspect.isclass(value) and is_ours(value)):
            yield from parameters(name, value)
        else:
            yield name


if sys.argv[1:] == ["--print"]:
    print(*sorted(set(names(inherited=False))), sep="\n")
else:
    frozen = Path(__file__).with_name("python-names.txt").read_text().splitlines()
    lost = sorted(set(frozen) - set(names(inherited=True)))
    print(*(f"lost: {line}" for line in lost), f"{len(frozen)} lines, {len(lost)} lost", sep="\n")
    sys.exit(bool(lost) or not frozen)
