"""Generated clips with exact ground truth: a face that moves over a photo of a table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from sabof_vot.core.geometry import CENTER, SIZE, WIDTH, Array, FrameSize, Pose, X, pose_to_box
from sabof_vot.core.image_ops import RgbImage
from sabof_vot.demo.clip_writer import Layout, write_clip
from sabof_vot.demo.rendering import FrameRenderer, Sprite

PERIOD_FRAMES = 120  # of all motion and lighting, so that speeds do not depend on a clip's length
_DISAPPEARANCE_FRAMES = 10  # the duration of the transition to full occlusion or out of view


@dataclass(frozen=True)
class Scene:
    """The parameters of a clip. Frames are rendered on demand, so memory does not grow with `length`.

    Attributes:
        length: The number of frames.
        frame_size: Width and height in pixels.
        target_size: Width and height in pixels, in the first frame.
        speed_px: The maximum speed in pixels per frame. The frame size may limit it further.
        zoom: The peak scale of the target, relative to the first frame.
        rotation_degrees: The peak in-plane rotation.
        dimming: The peak fraction by which the brightness falls.
        occluder: Whether a vertical bar passes in front of the target.
        distractor: Whether a distractor, the target's mirror image, passes behind the target.
        absence: How the target disappears, if it does. It reappears at another position.
        absent_frames: The frames without the target. The target reappears only if `length` exceeds them.
        seed: The seed of the sensor noise.
    """

    length: int = 60
    frame_size: FrameSize = (320, 240)
    target_size: tuple[float, float] = (48, 56)
    speed_px: float = 3.0
    zoom: float = 1.0
    rotation_degrees: float = 0.0
    dimming: float = 0.0
    occluder: bool = False
    distractor: bool = False
    absence: Literal["hidden", "out-of-view"] | None = None
    absent_frames: range = range(30, 80)
    seed: int = 0

    @cached_property
    def boxes(self) -> Array:
        """The ground truth, of shape (length, 4): x, y, w, h with origin 0, or NaN for an absent target."""
        return np.array(
            [
                [math.nan] * 4 if self._is_absent(index) else pose_to_box(self._compute_target_pose(index))
                for index in range(self.length)
            ]
        )

    def frames(self) -> Iterator[RgbImage]:
        """Yield every frame in order."""
        return map(self.frame, range(self.length))

    def frame(self, index: int) -> RgbImage:
        """Return frame `index` as an RGB uint8 array of shape (H, W, 3)."""
        brightness = 1 - self.dimming * _compute_raised_cosine(index)
        return self._renderer.render_frame(index, self._generate_layers(index), brightness)

    def write(self, directory: Path, layout: Layout = "vot") -> Path:
        """Write JPEG frames and the ground truth to `directory` in `layout`, and return `directory`.

        `layout` is "vot", "otb" or "got10k". Existing files of the same names are overwritten.
        """
        write_clip(directory, self.frames(), self.boxes, self.frame_size, layout)
        return directory

    @cached_property
    def _renderer(self) -> FrameRenderer:
        return FrameRenderer(self.frame_size, self.seed)

    def _is_absent(self, index: int) -> bool:
        return self.absence is not None and index in self.absent_frames

    def _generate_layers(self, index: int) -> Iterator[tuple[Sprite, Pose]]:
        if self.distractor:
            yield Sprite.DISTRACTOR, self._compute_crossing_pose(index, vertical_offset=0.6)
        if not self._is_absent(index):
            yield Sprite.TARGET, self._compute_target_pose(index)
        if self.occluder:
            pose = self._compute_crossing_pose(index, vertical_offset=0.0)
            pose[SIZE] *= (0.45, 2.0)
            yield Sprite.OCCLUDER, pose
        if self.absence == "hidden" and index >= self.absent_frames.start - _DISAPPEARANCE_FRAMES:
            # The occluder moves over the target's last position, and stays there.
            pose = self._compute_target_pose(self.absent_frames.start - 1)
            pose[SIZE] *= 1.5
            pose[X] -= pose[WIDTH] * max(self.absent_frames.start - index, 0) / _DISAPPEARANCE_FRAMES
            yield Sprite.OCCLUDER, pose

    def _compute_target_pose(self, index: int) -> Pose:
        frame_size, size = np.array(self.frame_size), np.array(self.target_size)
        amplitude = np.maximum(frame_size - size * max(self.zoom, 1), 0) * 0.4
        center = frame_size / 2
        if self.absence:  # upper left before the absence, lower right after it
            center += amplitude * (0.8 if index >= self.absent_frames.start else -0.8)
            amplitude *= 0.2
        phase = 2 * math.pi * index / PERIOD_FRAMES
        max_amplitude = np.array([0.8, 0.3]) * self.speed_px * PERIOD_FRAMES / (2 * math.pi)
        center += np.minimum(amplitude, max_amplitude) * (math.sin(phase), math.sin(2 * phase))
        size = size * self.zoom ** _compute_raised_cosine(index)
        frames_until_absence = self.absent_frames.start - index
        if self.absence == "out-of-view" and 0 < frames_until_absence < _DISAPPEARANCE_FRAMES:
            center[0] -= (center[0] + size[0] / 2) * (1 - frames_until_absence / _DISAPPEARANCE_FRAMES)
        angle = math.radians(self.rotation_degrees) * _compute_raised_cosine(index)
        return np.array([*center, *size, angle, 0.0])

    def _compute_crossing_pose(self, index: int, vertical_offset: float) -> Pose:
        """Return the pose of an object that passes the target mid-clip, `vertical_offset` heights below."""
        pose = self._compute_target_pose(self.length // 2)
        pose[CENTER] += pose[SIZE] * ((self.length // 2 - index) / 12, vertical_offset)
        return pose


def _compute_raised_cosine(index: int) -> float:
    """Return a value that rises from 0 to 1 in half a period, and falls back to 0."""
    return math.sin(math.pi * index / PERIOD_FRAMES) ** 2


SCENES = {
    "motion": Scene(speed_px=6.0),
    "scale": Scene(zoom=1.6),
    "rotation": Scene(rotation_degrees=35.0),
    "lighting": Scene(dimming=0.65),
    "occlusion": Scene(occluder=True),
    "look-alike": Scene(distractor=True),  # the name of a clip in existing demo workspaces
}
