"""Tiny generated videos with exact masks."""

import cv2
import numpy as np
import skimage.data
from PIL import Image

from sabof_vot.clips.label_images import write_label_image

FRAME_SIZE = (160, 120)
_BACKGROUND = cv2.resize(skimage.data.rocket(), FRAME_SIZE, interpolation=cv2.INTER_AREA)
_TEXTURE = skimage.data.gravel()[: FRAME_SIZE[1], : FRAME_SIZE[0], None] / 400 + 0.45
_COLORS = ((250, 120, 30), (90, 240, 90))
_CROSS = np.array([(0, -20), (6, -6), (20, 0), (6, 6), (0, 20), (-6, 6), (-20, 0), (-6, -6)])


def render_frame(index, object_count=1):
    """Return the RGB image and the labels. Two crosses approach each other, and meet in frame 12."""
    image, labels = _BACKGROUND.copy(), np.zeros(FRAME_SIZE[::-1], np.uint8)
    for label, x in zip(range(1, object_count + 1), (40 + 2 * index, 120 - 2 * index), strict=False):
        cv2.fillPoly(labels, [_CROSS + np.array([x, 56 + 4 * label])], label)
        image[labels == label] = (np.roll(_TEXTURE, x, axis=1) * _COLORS[label - 1]).clip(0, 255)[
            labels == label
        ]
    return image, labels


def write_davis(root, object_counts, length=5, year="2017"):
    """Write a video for each name in `object_counts`, list all in val.txt, and return `root`."""
    for name, object_count in object_counts.items():
        frame_directory, mask_directory = root / "JPEGImages/480p" / name, root / "Annotations/480p" / name
        frame_directory.mkdir(parents=True)
        mask_directory.mkdir(parents=True)
        for index in range(length):
            image, labels = render_frame(index, object_count)
            Image.fromarray(image).save(frame_directory / f"{index:05}.jpg", quality=95)
            write_label_image(mask_directory / f"{index:05}.png", labels)
    (root / "ImageSets" / year).mkdir(parents=True)
    (root / "ImageSets" / year / "val.txt").write_text("".join(f"{name}\n" for name in object_counts))
    return root


def compute_overlap(pixels, other_pixels):
    return (pixels & other_pixels).sum() / (pixels | other_pixels).sum()
