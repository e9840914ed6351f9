"""Clip directories whose frames are empty files, because finding clips must not decode frames."""

from sabof_vot.clips.layouts import find_clips


def write_clip(
    directory, frame_count=3, row_count=None, pattern="img/%04d.jpg", ground_truth="groundtruth_rect.txt"
):
    """Write a clip whose box in row `i` is `i,2,30,40`, and return `directory`."""
    for parent in ((directory / pattern).parent, (directory / ground_truth).parent):
        parent.mkdir(parents=True, exist_ok=True)
    for number in range(1, frame_count + 1):
        (directory / (pattern % number)).touch()
    rows = [f"{index},2,30,40\n" for index in range(frame_count if row_count is None else row_count)]
    (directory / ground_truth).write_text("".join(rows))
    return directory


def find_clip_names(root, names=None):
    return [clip.name for clip in find_clips(root, names)]
