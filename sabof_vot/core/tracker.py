"""The base class of all trackers, which validates input and converts poses to boxes."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from sabof_vot.core.config import Config
from sabof_vot.core.frame import Frame, get_image_size
from sabof_vot.core.geometry import (
    SIZE,
    Array,
    Box,
    FrameSize,
    Pose,
    box_to_pose,
    clamp_poses,
    clip_box,
    format_size,
    pose_to_box,
    validate_box,
)
from sabof_vot.core.intensity import IntensityRange
from sabof_vot.core.mask import Mask, rasterize_polygon, validate_mask
from sabof_vot.core.threads import single_blas_thread

ConfigType = TypeVar("ConfigType", bound=Config)


@dataclass(frozen=True)
class Estimate:
    """A tracker's output for one frame.

    Attributes:
        box: The most likely box, in pixels. It is finite and has a positive size even if `lost` is set.
        confidence: From 0 to 1.
        lost: Whether the tracker considers the target absent or not found.
        absent: Whether the loss is certain enough to report no region to a benchmark that scores absence.
        mask: None for a box tracker. It is empty while `absent` is set.
    """

    box: Box
    confidence: float
    lost: bool
    absent: bool = False
    mask: Mask | None = None


class Tracker(ABC, Generic[ConfigType]):
    """A single-object tracker. Subclasses implement `_initialize_models` and `_track`.

    Attributes:
        config: The frozen options.
        initial_estimate: After `init`, the given region as an `Estimate`.
    """

    initial_estimate: Estimate
    _rng: np.random.Generator
    _pose: Pose
    _intensity_range: IntensityRange | None
    _output_scale: Array  # width and height of the initial box, relative to the tracked pose

    def __init__(self, config: ConfigType) -> None:
        self.config = config
        self._frame_size: FrameSize | None = None

    def init(self, frame: Any, box: Any = None, *, mask: Any = None, polygon: Any = None) -> None:
        """Reset all state and start tracking the object that one of `box`, `mask` and `polygon` marks.

        Args:
            frame: A PIL image, or a gray, RGB or RGBA array of shape (H, W) or (H, W, C). Values that are
                not uint8 are mapped to 8 bits from the range that they use.
            box: x, y, w, h in pixels, origin 0.
            mask: A boolean array of shape (H, W), or a `Mask`. A box tracker uses its enclosing box.
            polygon: Three or more (x, y) vertices. A box tracker uses their enclosing box.

        Raises:
            ValueError: An argument is invalid. The tracker's state is unchanged.
        """
        initial_box, initial_mask = _validate_region(get_image_size(frame), box, mask, polygon)
        validated_frame, initial_pose = Frame(frame, initial_box), box_to_pose(initial_box)
        self._intensity_range = validated_frame.intensity_range
        self._rng = np.random.default_rng(self.config.seed)
        self._pose = initial_pose.copy()
        self._pose[SIZE] = clamp_poses(initial_pose, validated_frame.size)[SIZE]
        self._output_scale = initial_pose[SIZE] / self._pose[SIZE]
        self._clips_output = np.allclose(clip_box(initial_box, validated_frame.size), initial_box, atol=1)
        self.initial_estimate = Estimate(initial_box, confidence=1.0, lost=False)
        with single_blas_thread:
            self._initialize_from_region(validated_frame, initial_mask)
        self._frame_size = validated_frame.size

    def update(self, frame: Any) -> Estimate:
        """Locate the object in the next frame, and return its estimate.

        Args:
            frame: An image of the first frame's size, in any form that `init` accepts.

        Raises:
            ValueError: `frame` is invalid, or `init` was not called. The tracker's state is unchanged.
        """
        if self._frame_size is None:
            raise ValueError("call init before update")
        validated_frame = Frame(frame, pose_to_box(self._pose), self._intensity_range)
        if validated_frame.size != self._frame_size:
            old_size, new_size = format_size(self._frame_size), format_size(validated_frame.size)
            raise ValueError(f"frame size changed from {old_size} to {new_size}; call init to restart")
        self._intensity_range = validated_frame.intensity_range
        with single_blas_thread:
            return self._track(validated_frame)

    def get_diagnostics(self) -> dict[str, Any]:
        """Return copies of the internal maps and models after the latest frame, by name.

        Raises:
            ValueError: `init` was not called.
        """
        if self._frame_size is None:
            raise ValueError("call init before get_diagnostics")
        return copy.deepcopy(self._collect_diagnostics())

    def warm_up(self) -> None:
        """Run a second instance on synthetic frames, so that no later call waits for numba or an import."""
        tracker = type(self)(self.config)
        image = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8).repeat(6, 0).repeat(6, 1)
        tracker.init(image, (32, 32, 32, 32))
        for frame in [image] * self._count_warm_up_frames() + [np.zeros_like(image)] * 3 + [image]:
            tracker.update(frame)

    def _initialize_from_region(self, frame: Frame, mask: Mask | None) -> None:
        """Build all models. A tracker that uses the initial `mask` overrides this."""
        self._initialize_models(frame)

    def _collect_diagnostics(self) -> dict[str, Any]:
        return {}

    def _count_warm_up_frames(self) -> int:
        """Return the number of updates after which every stage of the tracker has run."""
        return 6

    def _compute_output_box(self, pose: Pose) -> Box:
        """Return the box of `pose`, without the padding that a box under `MIN_TRACKED_SIDE` was given."""
        output_pose = pose.copy()
        output_pose[SIZE] *= self._output_scale
        return pose_to_box(output_pose)

    def _limit_output_box(self, box: Box, frame_size: FrameSize) -> Box:
        """Return a refined `box` as it is reported.

        Most annotations end at the frame's border, so it does too, unless the first box crossed the border.
        """
        box = self._compute_output_box(clamp_poses(box_to_pose(box), frame_size))
        return clip_box(box, frame_size) if self._clips_output else box

    def _build_estimate(
        self, confidence: float, *, lost: bool, absent: bool | None = None, box: Box | None = None
    ) -> Estimate:
        """Return an `Estimate` with `confidence` clamped to [0, 1].

        `absent` defaults to `lost`, and `box` to the current pose's.
        """
        box = box or self._compute_output_box(self._pose)
        return Estimate(
            box, min(max(float(confidence), 0.0), 1.0), bool(lost), bool(lost if absent is None else absent)
        )

    @abstractmethod
    def _initialize_models(self, frame: Frame) -> None:
        """Build all models from the target at `self._pose`."""

    @abstractmethod
    def _track(self, frame: Frame) -> Estimate:
        """Move `self._pose` to the target in `frame`, and update the models."""


def _validate_region(frame_size: FrameSize, box: Any, mask: Any, polygon: Any) -> tuple[Box, Mask | None]:
    if sum(region is not None for region in (box, mask, polygon)) > 1:
        raise ValueError("pass only one of box, mask and polygon")
    if polygon is not None:
        mask = rasterize_polygon(polygon, frame_size)
        vertices = np.reshape(np.asarray(polygon, float), (-1, 2))
        box = (*vertices.min(axis=0), *np.ptp(vertices, axis=0))
    if mask is not None:
        mask = validate_mask(mask, frame_size)
    return validate_box(mask.box if box is None and mask is not None else box, frame_size), mask
