"""Components and helpers for several tests."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Optional

import scenedb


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
