"""An embedded scene database: entities, components and tags in one file, with transactions.

with scenedb.open("level.scndb", create=True) as db:
    with db.write() as txn:
        txn.create("Goblin", tags=["enemy"])
    for row in db.execute("find #enemy"):
        print(row.id, row.locator)
"""

try:
    import scenedb._native as _native
except ImportError as _cause:
    raise ImportError(
        f"scenedb's extension does not load: {_cause}. On Debian or Ubuntu, its libraries are in "
        "the packages liblmdb0 libsqlite3-0 libyajl2 libyaml-0-2 libzstd1 libsodium23."
    ) from _cause

from ._arrays import Column
from ._batch import Batch, BatchResult, Placeholder, Ticket
from ._changeset import Changeset, Conflict
from ._connection import Transaction
from ._database import Database, Peek, create, create_in_memory, open, open_from, peek
from ._entity import Components, Entity, Fields, Referrer, Tags
from ._errors import (
    AmbiguousError,
    BadInputError,
    BusyError,
    CancelledError,
    ConflictError,
    CycleError,
    DamagedError,
    DiskFullError,
    Error,
    ExistsError,
    FileFullError,
    FileMovedError,
    InputOutputError,
    InvalidError,
    KeyNeededError,
    LimitError,
    MisuseError,
    NewerFormatError,
    NoFileError,
    NoMemoryError,
    NotADatabaseError,
    NotFoundError,
    NotSealedError,
    OrphansChildError,
    OutOfRangeError,
    QuerySyntaxError,
    QueueFullError,
    ReadOnlyError,
    SceneWarning,
    SplitsGroupError,
    UnsupportedError,
    WaitTimeoutError,
    WrongKeyError,
    WrongTypeError,
)
from ._files import Difference, ImportReport, Loss, SalvageReport
from ._follow import LiveQuery, LiveUpdate, Subscription
from ._history import HistoryEntry, HistoryInfo, HistoryRow
from ._log import Change, Commit
from ._rows import Result, Row
from ._runtime import HookCall, Runtime
from ._scene import Metadata, Scene, Stats
from ._schema import (
    Chars,
    Formerly,
    Length,
    UnknownMember,
    component,
    enumeration,
    f32,
    f64,
    i8,
    i16,
    i32,
    i64,
    mat4,
    quat,
    u8,
    u16,
    u32,
    u64,
    vec2,
    vec3,
    vec4,
)
from ._stored import FieldInfo
from ._transform import PostTransform, Transform, axis_angle
from ._undo import UndoStack, UndoStep
from ._values import Forest

__version__ = _native.version()
SCENE = Forest.SCENE
SHELF = Forest.SHELF

__all__ = [
    "SCENE",
    "SHELF",
    "AmbiguousError",
    "BadInputError",
    "Batch",
    "BatchResult",
    "BusyError",
    "CancelledError",
    "Change",
    "Changeset",
    "Chars",
    "Column",
    "Commit",
    "Components",
    "Conflict",
    "ConflictError",
    "CycleError",
    "DamagedError",
    "Database",
    "Difference",
    "DiskFullError",
    "Entity",
    "Error",
    "ExistsError",
    "FieldInfo",
    "Fields",
    "FileFullError",
    "FileMovedError",
    "Forest",
    "Formerly",
    "HistoryEntry",
    "HistoryInfo",
    "HistoryRow",
    "HookCall",
    "ImportReport",
    "InputOutputError",
    "InvalidError",
    "KeyNeededError",
    "Length",
    "LimitError",
    "LiveQuery",
    "LiveUpdate",
    "Loss",
    "Metadata",
    "MisuseError",
    "NewerFormatError",
    "NoFileError",
    "NoMemoryError",
    "NotADatabaseError",
    "NotFoundError",
    "NotSealedError",
    "OrphansChildError",
    "OutOfRangeError",
    "Peek",
    "Placeholder",
    "PostTransform",
    "QuerySyntaxError",
    "QueueFullError",
    "ReadOnlyError",
    "Referrer",
    "Result",
    "Row",
    "Runtime",
    "SalvageReport",
    "Scene",
    "SceneWarning",
    "SplitsGroupError",
    "Stats",
    "Subscription",
    "Tags",
    "Ticket",
    "Transaction",
    "Transform",
    "UndoStack",
    "UndoStep",
    "UnknownMember",
    "UnsupportedError",
    "WaitTimeoutError",
    "WrongKeyError",
    "WrongTypeError",
    "axis_angle",
    "component",
    "create",
    "create_in_memory",
    "enumeration",
    "f32",
    "f64",
    "i8",
    "i16",
    "i32",
    "i64",
    "mat4",
    "open",
    "open_from",
    "peek",
    "quat",
    "u8",
    "u16",
    "u32",
    "u64",
    "vec2",
    "vec3",
    "vec4",
]

# Tracebacks then show the public names.
for _error in (Error, *Error.__subclasses__(), SceneWarning):
    _error.__module__ = __name__
