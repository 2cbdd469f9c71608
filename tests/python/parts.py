"""Components and helpers for several tests."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Optional

import pytest

import scenedb

# CMake says what the build leaves out. Without it, every part is expected.
needs_sql = pytest.mark.skipif(os.getenv("SCENEDB_HAS_SQL") == "0", reason="SCENEDB_SQL is off")
needs_formats = pytest.mark.skipif(
    os.getenv("SCENEDB_HAS_FORMATS") == "0", reason="SCENEDB_FORMATS is off"
)
needs_packed = pytest.mark.skipif(
    os.getenv("SCENEDB_HAS_PACKED") == "0", reason="SCENEDB_PACKED or SCENEDB_SEALED is off"
)


@dataclass
class Health:
    hp: scenedb.i32 = 100
    max: scenedb.i32 = 100


@dataclass
class Target:
    entity: Optional[scenedb.Entity] = None


def names(entities):
    return [entity.name for entity in entities]


def on_another_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()
