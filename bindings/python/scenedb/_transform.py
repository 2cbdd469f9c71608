"""The built-in components. Angles are radians, rotations x, y, z, w and matrices column-major."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from . import _native
from ._schema import f32, mat4, quat, vec3


def _vec3(v: tuple[float, ...]) -> vec3:
    return v[0], v[1], v[2]


def _transform(v: tuple[float, ...]) -> Transform:
    return Transform(_vec3(v), v[3], (v[4], v[5], v[6], v[7]))


def axis_angle(axis: Iterable[float], angle: float) -> quat:
    """The rotation about an axis. A quarter turn about +Z takes +X to +Y."""
    x, y, z, w = _native.quat_from_axis_angle(tuple(axis), (angle,))
    return x, y, z, w


@dataclasses.dataclass(frozen=True)
class Transform:
    """Scales, then rotates, then moves, relative to the parent. `a @ b` applies `b` first."""

    position: vec3 = (0.0, 0.0, 0.0)
    scale: f32 = 1.0
    rotation: quat = (0.0, 0.0, 0.0, 1.0)

    def _floats(self) -> tuple[float, ...]:
        return (*self.position, self.scale, *self.rotation)

    @staticmethod
    def from_matrix(matrix: Iterable[float], *, exact: bool = False) -> Transform:
        """Drops shear and non-uniform scale, or with `exact` raises InvalidError for them."""
        convert = _native.transform_from_matrix_exact if exact else _native.transform_from_matrix
        return _transform(convert(tuple(matrix)))

    def to_matrix(self) -> mat4:
        return _native.transform_to_matrix(self._floats())

    def inverse(self) -> Transform:
        return _transform(_native.transform_inverse(self._floats()))

    def translate(self, offset: Iterable[float]) -> Transform:
        """Moves along the parent's axes."""
        x, y, z = offset
        return Transform((x, y, z)) @ self

    def rotate(self, rotation: Iterable[float]) -> Transform:
        """Turns about the transform's own axes."""
        return _transform(_native.transform_rotate(self._floats(), tuple(rotation)))

    def point(self, point: Iterable[float]) -> vec3:
        """From the transform's space to its parent's."""
        return _vec3(_native.transform_point(self._floats(), tuple(point)))

    def direction(self, direction: Iterable[float]) -> vec3:
        """Like `point`, but only rotates."""
        return _vec3(_native.transform_direction(self._floats(), tuple(direction)))

    @property
    def right(self) -> vec3:
        return self.direction((1, 0, 0))

    @property
    def up(self) -> vec3:
        return self.direction((0, 1, 0))

    @property
    def forward(self) -> vec3:
        return self.direction((0, 0, 1))

    def __matmul__(self, child: Transform) -> Transform:
        return _transform(_native.transform_transform(self._floats(), child._floats()))


_IDENTITY = Transform().to_matrix()


@dataclasses.dataclass(frozen=True)
class PostTransform:
    """Applied before the Transform. It carries non-uniform or mirrored scale, and shear."""

    matrix: mat4 = _IDENTITY
