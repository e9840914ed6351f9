"""The mask presets, and the segmenter's response to a box tracker's estimates."""

import pickle

import cv2
import numpy as np
import pytest
from mask_samples import FRAME_SIZE, compute_overlap, render_frame

import sabof_vot
from sabof_vot.core.frame import Frame
from sabof_vot.core.geometry import Box
from sabof_vot.core.mask import validate_mask
from sabof_vot.core.tracker import Estimate
from sabof_vot.segmentation.classifier import PixelClassifier
from sabof_vot.segmentation.segmenter import Segmenter, SegmenterConfig

FRAMES = [render_frame(index)[0] for index in range(12)]
MASKS = [validate_mask(render_frame(index)[1], FRAME_SIZE) for index in range(12)]
EMPTY_FRAME = render_frame(0, object_count=0)[0]


def create_segmenter():
    return Segmenter(
        SegmenterConfig(), Frame(FRAMES[0]), MASKS[0], np.random.default_rng(0), is_object_mask=True
    )


def create_estimate(box, *, absent=False):
    return Estimate(box, float(not absent), lost=absent, absent=absent)


@pytest.mark.parametrize("name", ["fusion-mask", "sabof-mask", "aif-mask"])
def test_preset_follows_the_first_mask_and_keeps_the_boxes_of_its_tracker(name):
    tracker, box_tracker = sabof_vot.create(name), sabof_vot.create(name.removesuffix("-mask"))
    for item in (tracker, box_tracker):
        item.init(FRAMES[0], mask=MASKS[0].to_array())
    estimates = [tracker.update(frame) for frame in FRAMES[1:]]
    assert tracker.initial_estimate.mask == MASKS[0]
    assert compute_overlap(estimates[-1].mask.to_array(), MASKS[-1].to_array()) > 0.85
    assert [item.box for item in estimates] == [box_tracker.update(frame).box for frame in FRAMES[1:]]


@pytest.mark.parametrize(
    "region", [{"box": MASKS[0].box}, {"polygon": [(20, 40), (61, 40), (61, 81), (20, 81)]}]
)
def test_box_or_quadrilateral_is_segmented(region):
    tracker = sabof_vot.create("fusion-mask")
    tracker.init(FRAMES[0], **region)
    assert compute_overlap(tracker.initial_estimate.mask.to_array(), MASKS[0].to_array()) > 0.8


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("rows", "columns"), [(np.s_[60:61], np.s_[40:41]), (np.s_[:1], np.s_[:1]), (np.s_[:], np.s_[:])]
)
def test_one_pixel_and_full_frame_masks_are_preserved_in_a_static_video(rows, columns):
    image, pixels = EMPTY_FRAME.copy(), np.zeros(FRAME_SIZE[::-1], bool)
    pixels[rows, columns] = True
    image[rows, columns] ^= 128
    tracker = sabof_vot.create("fusion-mask")
    tracker.init(image, mask=pixels)
    estimates = [tracker.update(image) for _ in range(4)]
    assert compute_overlap(estimates[-1].mask.to_array(), pixels) > 0.95


def test_absent_object_has_an_empty_mask_updates_no_model_and_is_recovered_from_the_box():
    segmenter = create_segmenter()
    models = pickle.dumps((segmenter._appearance, segmenter._box_prior))
    for _ in range(4):
        estimate = segmenter.update(Frame(EMPTY_FRAME), create_estimate(MASKS[0].box, absent=True))
        assert estimate.absent
        assert not estimate.mask.to_array().any()
    assert pickle.dumps((segmenter._appearance, segmenter._box_prior)) == models
    image, labels = render_frame(40)
    estimate = segmenter.update(Frame(image), create_estimate(validate_mask(labels, FRAME_SIZE).box))
    assert compute_overlap(estimate.mask.to_array(), labels > 0) > 0.8


@pytest.mark.parametrize("absent", [False, True])
def test_mask_stays_on_the_object_when_the_box_tracker_fails(absent):
    segmenter = create_segmenter()
    for frame in FRAMES[1:]:
        estimate = segmenter.update(Frame(frame), create_estimate(Box(110, 70, 41, 41), absent=absent))
    assert not estimate.absent
    assert compute_overlap(estimate.mask.to_array(), MASKS[-1].to_array()) > 0.85


@pytest.mark.parametrize(("max_growth", "is_bounded"), [(3, True), (1000, False)])
def test_mask_above_max_growth_is_reinitialized_from_the_box(max_growth, is_bounded):
    class LeakingClassifier(PixelClassifier):
        def classify_pixels(self, model_name, cues, observation):
            return 20 * cv2.dilate(cues["previous"], np.ones((15, 15)))

    config, rng = SegmenterConfig(max_growth=max_growth, max_disagreement=1000), np.random.default_rng(0)
    segmenter = Segmenter(
        config, Frame(FRAMES[0]), MASKS[0], rng, is_object_mask=True, classifier=LeakingClassifier()
    )
    masks = [segmenter.update(Frame(FRAMES[0]), create_estimate(MASKS[0].box)).mask for _ in range(8)]
    assert (max(mask.pixels.sum() for mask in masks) < 4 * MASKS[0].pixels.sum()) == is_bounded
