"""The import of other toolkits' result files, and their scores under each benchmark's rules."""

import numpy as np
import pytest
from comparison_helpers import (
    PERFECT_AUC,
    create_boxes,
    format_rows,
    run_comparison,
    write_clip,
    write_dataset,
    write_lines,
)
from got10k.experiments import ExperimentGOT10k
from got10k.trackers import IdentityTracker
from vot.region import Mask, Polygon, Rectangle, Special
from vot.region.io import write_trajectory

ROWS = format_rows(create_boxes(8))
WRONG_ROWS = format_rows(create_boxes(8) + 20)

pytestmark = pytest.mark.usefixtures("skip_plots")


@pytest.fixture
def score_results(tmp_path):
    """Return a function that scores `tmp_path/results` on `tmp_path/data`."""

    def score(results="results", dataset=tmp_path / "data", **options):
        comparison = run_comparison([tmp_path / results], dataset, tmp_path / "cache", **options)
        [result] = comparison.standings.values()
        return result

    return score


@pytest.fixture
def results(tmp_path):
    """The result directory for a dataset with the clip `walk`, whose ground truth is `ROWS`."""
    write_clip(tmp_path / "data/walk")
    return tmp_path / "results"


def write_vot_result(path, regions):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_trajectory(str(path), regions)


def convert_to_mask(x, y, w, h):
    return Mask(np.pad(np.ones((int(h), int(w)), np.uint8), 2), (int(x) - 2, int(y) - 2))


def convert_to_polygon(x, y, w, h):
    return Polygon([(x, y), (x + w, y), (x + w, y + h), (x, y + h)])


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("walk.txt", format_rows(create_boxes(8), "\t")),
        ("WALK.TXT", ["\ufeff" + ROWS[0], *ROWS[1:], ""]),
        ("walk.csv", ["x,y,w,h", *ROWS]),
        ("walk/walk_001.txt", ["x,y,w,h", "1", *ROWS[1:]]),
        ("dimp50/walk.txt", ROWS),
    ],
)
def test_text_formats_score_like_the_ground_truth(results, score_results, name, lines):
    write_lines(results / name, lines, "\r\n")
    scores = score_results().overall
    assert scores.auc == pytest.approx(PERFECT_AUC)
    assert np.isnan(scores.fps)


def test_got10k_repetitions_count_as_seeds(tmp_path, got10k_dataset, score_results):
    tracker, rng = IdentityTracker(), np.random.default_rng(0)
    tracker.is_deterministic, tracker.update = False, lambda image: tracker.box + rng.normal(0, 4, 4)
    ExperimentGOT10k(str(got10k_dataset), "val", result_dir=str(tmp_path)).run(tracker)
    result = score_results("GOT-10k/IdentityTracker", got10k_dataset)
    assert len(result.by_seed) == 3
    assert result.spread("overlap") > 0
    assert result.overall.fps > 0


@pytest.mark.parametrize("suffix", ["bin", "txt"])
@pytest.mark.parametrize(
    ("experiment", "create_region"),
    [("baseline", Rectangle), ("longterm", convert_to_mask), ("rgbd-unsupervised", convert_to_polygon)],
)
def test_vot_regions_score_exactly_in_any_experiment(
    results, score_results, suffix, experiment, create_region
):
    regions = [Special(1), *(create_region(*box) for box in create_boxes(8)[1:].tolist())]
    write_vot_result(results / experiment / f"walk/walk_001.{suffix}", regions)
    write_lines(results / experiment / "walk/walk_001_time.value", ["0.5"] * 8)
    scores = score_results().overall
    assert (scores.overlap, scores.fps) == pytest.approx((1, 2))


@pytest.mark.parametrize("suffix", ["bin", "txt"])
def test_vot_multi_object_results_score_each_object(tmp_path, score_results, suffix):
    boxes = write_clip(tmp_path / "data/two_cars", ground_truth_name="groundtruth_red.txt")
    write_lines(tmp_path / "data/two_cars/groundtruth_late_one.txt", ["0"] * 3 + format_rows(boxes[3:] + 9))
    directory = tmp_path / "results/baseline/two_cars"
    for name, regions in {
        "red": [Special(1), *(Rectangle(*box) for box in boxes[1:].tolist())],
        "late_one": [*[Special(0)] * 3, Special(1), *(Rectangle(*box) for box in (boxes[4:] + 9).tolist())],
    }.items():
        write_vot_result(directory / f"two_cars_{name}_001.{suffix}", regions)
    overlaps = {name: scores.overlap for name, scores in score_results().by_clip.items()}
    assert overlaps == pytest.approx({"two_cars.red": 1, "two_cars.late_one": 1})


def test_empty_vot_mask_is_a_miss(results, score_results):
    masks = [convert_to_mask(*box) for box in create_boxes(8)[1:-1]]
    write_vot_result(results / "walk/walk_001.bin", [Special(1), *masks, Mask(np.zeros((1, 1), np.uint8))])
    assert score_results().overall.success == 7 / 8


@pytest.mark.parametrize("suffix", ["bin", "txt"])
def test_vot_result_with_a_reinitialization_is_a_failure(results, score_results, suffix):
    regions = [Special(1), *(Rectangle(*box) for box in create_boxes(8)[1:].tolist())]
    regions[4:6] = Special(2), Special(1)
    write_vot_result(results / f"baseline/walk/walk_001.{suffix}", regions)
    assert "re-initializations" in score_results().failures["walk", 0, "walk"].reason


@pytest.mark.parametrize(
    "experiments",
    [("unsupervised", "baseline", "realtime"), ("unsupervised", "supervised"), ("longterm", "redetection")],
)
def test_only_the_one_pass_experiment_of_a_stack_is_scored(results, score_results, experiments):
    for index, experiment in enumerate(experiments):
        write_lines(results / experiment / "walk/walk_001.txt", WRONG_ROWS if index else ROWS)
    assert score_results().overall.auc == pytest.approx(PERFECT_AUC)


@pytest.mark.parametrize(
    ("first_name", "second_name", "message"),
    [
        ("walk.txt", "walk.csv", "two results"),
        ("walk.txt", "walk/walk_001.txt", "two results"),
        ("walk/walk_001.txt", "walk/walk_001.bin", "two results"),
        ("longterm/walk/walk_001.txt", "unsupervised/walk/walk_001.txt", "longterm, unsupervised"),
    ],
)
def test_two_results_for_one_run_are_rejected(results, score_results, first_name, second_name, message):
    write_lines(results / first_name, ROWS)
    write_lines(results / second_name, WRONG_ROWS)
    with pytest.raises(ValueError, match=message):
        score_results()


def test_identical_copies_of_a_result_count_once(results, score_results):
    write_lines(results / "walk.txt", ROWS)
    write_lines(results / "walk.csv", ROWS)
    assert len(score_results().by_seed) == 1


def test_result_named_exactly_like_another_clip_is_not_matched(tmp_path, score_results):
    write_clip(tmp_path / "data/car-1")
    write_clip(tmp_path / "data/car_1")
    write_lines(tmp_path / "results/car-1.txt", ROWS)
    assert list(score_results().failures) == [("car_1", 0, "car_1")]


@pytest.mark.parametrize(
    ("name", "lines", "reason"),
    [
        ("other.txt", ROWS, "no result for short"),
        ("short.txt", ROWS[:4], "4 rows for 5 frames"),
        ("short.txt", ROWS[:6], "6 rows for 5 frames"),
        ("short.txt", [ROWS[0], "1,2"], "line 2"),
        ("short.bin", ["\x01"], "truncated"),
    ],
)
def test_missing_or_malformed_result_scores_zero(tmp_path, score_results, name, lines, reason):
    write_dataset(tmp_path / "data")
    write_lines(tmp_path / "results/long.txt", ROWS)
    write_lines(tmp_path / "results" / name, lines)
    result = score_results()
    assert result.overall.auc == pytest.approx(PERFECT_AUC / 2)
    assert reason in result.failures["short", 0, "short"].reason


def test_directory_without_results_is_rejected(results, score_results):
    write_lines(results / "baseline/walk/walk_00000000.txt", ROWS)  # a multistart run
    with pytest.raises(ValueError, match="contains no one-pass result"):
        score_results()


@pytest.mark.parametrize("lines", [["0,25"] * 8, ["2.0"], ["0.25"] * 7 + ["-1"], ["0.25"] * 7 + ["x"]])
def test_malformed_time_file_gives_one_warning_and_no_fps(results, score_results, caplog, lines):
    write_lines(results / "walk.txt", ROWS)
    write_lines(results / "walk_time.txt", lines)
    scores = score_results().overall
    assert scores.auc == pytest.approx(PERFECT_AUC)
    assert np.isnan(scores.fps)
    assert caplog.text.count("fps is omitted") == 1


@pytest.mark.parametrize("extra_row_count", [0, 3])
def test_lasot_counts_absent_frames_and_truncates_extra_rows(tmp_path, score_results, extra_row_count):
    directory = tmp_path / "data/kite/kite-4"
    boxes = write_clip(directory, 10)
    write_lines(directory / "full_occlusion.txt", ["0,0,0,1,0,0,0,0,0,0"])
    write_lines(directory / "out_of_view.txt", ["0,0,0,0,1,0,0,0,0,0"])
    write_lines(tmp_path / "results/kite-4.txt", format_rows(boxes, "\t") + ["1\t1\t5\t5"] * extra_row_count)
    write_lines(tmp_path / "results/kite-4_time.txt", ["0.1"] * 10 + ["9"] * extra_row_count)
    scores = score_results().overall
    assert (scores.auc, scores.precision, scores.fps) == pytest.approx((0.8 * PERFECT_AUC, 0.8, 10))


@pytest.fixture(scope="module")
def tiger1_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("otb") / "Tiger1"
    write_clip(directory, 354, "groundtruth_rect.txt")
    return directory


@pytest.mark.parametrize("row_count", [349, 354])
def test_tiger1_is_scored_from_its_sixth_frame(tmp_path, tiger1_directory, score_results, row_count):
    write_lines(tmp_path / "results/Tiger1.txt", format_rows(create_boxes(354)[-row_count:]))
    write_lines(tmp_path / "results/times/Tiger1_time.txt", (["9"] * 6 + ["0.1"] * 348)[-row_count:])
    scores = score_results(dataset=tiger1_directory).overall
    assert (scores.auc, scores.valid_frames, scores.fps) == pytest.approx((PERFECT_AUC, 349, 10))


def write_otb_videos(root, directory_names):
    """Write OTB's videos with two ground-truth files. Target 2 is 3 px below target 1."""
    for name in directory_names:
        boxes = write_clip(root / name, ground_truth_name="groundtruth_rect.1.txt")
        write_lines(root / name / "groundtruth_rect.2.txt", format_rows(boxes + np.array([0, 3, 0, 0])))
        if name.startswith("Human4"):
            write_lines(root / name / "groundtruth_rect.1.txt", [])


@pytest.mark.parametrize(
    "directory_names", [("Jogging", "Human4"), ("Jogging", "Jogging-1", "Jogging-2", "Human4", "Human4-2")]
)
@pytest.mark.parametrize(
    "result_names",
    [
        pytest.param(("Jogging.1", "Jogging.2", "Human4"), id="got10k"),
        pytest.param(("Jogging-1", "Jogging-2", "Human4-2"), id="pysot"),
        pytest.param(("Jogging_1", "Jogging_2", "Human4_2"), id="pytracking"),
    ],
)
def test_each_otb_target_is_scored_once_under_any_name(
    tmp_path, score_results, directory_names, result_names
):
    write_otb_videos(tmp_path / "data", directory_names)
    for name, y_offset in zip(result_names, (0, 3, 3), strict=True):
        write_lines(
            tmp_path / f"results/{name}.txt", format_rows(create_boxes(8) + np.array([0, y_offset, 0, 0]))
        )
    assert score_results().get_clip_values("auc") == pytest.approx([PERFECT_AUC] * 3)


def test_different_results_under_two_names_of_one_otb_target_are_rejected(tmp_path, score_results):
    write_otb_videos(tmp_path / "data", ["Human4"])
    write_lines(tmp_path / "results/Human4.txt", ROWS)
    write_lines(tmp_path / "results/Human4-2.txt", WRONG_ROWS)
    with pytest.raises(ValueError, match="two results"):
        score_results()


def test_result_with_a_corner_header_is_read_as_corners(results, score_results):
    corners = [(x, y, x + w, y + h) for x, y, w, h in create_boxes(8)]
    write_lines(results / "walk.txt", ["# x1 y1 x2 y2", *format_rows(corners, " ")])
    assert score_results().overall.overlap == pytest.approx(1)


def test_result_with_motchallenge_rows_is_a_failure_that_names_the_format(results, score_results):
    write_lines(results / "walk.txt", [f"{number},1,{row},1,-1,-1,-1" for number, row in enumerate(ROWS, 1)])
    assert "MOTChallenge" in score_results().failures["walk", 0, "walk"].reason
