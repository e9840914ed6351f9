"""Ground truth in vot-toolkit's syntax, with the polygons, masks and codes that `Clip.boxes` omits."""

from sabof_vot.clips.annotations import read_regions
from sabof_vot.clips.clip import Clip
from sabof_vot.clips.clip_directory import find_ground_truth_files, read_absence_flags
from sabof_vot.clips.mask_annotations import LabelImageMasks
from sabof_vot.clips.regions import ABSENT_REGION, UNKNOWN_REGION, create_region, encode_vot_mask


def find_object_file_stem(clip: Clip) -> str | None:
    """Return `groundtruth_<object>` if the clip is one of several objects of a VOT or DAVIS sequence."""
    stem = f"groundtruth_{clip.name.removeprefix(f'{clip.directory.name}.')}"
    if isinstance(clip.masks, LabelImageMasks):
        return None if clip.name == clip.directory.name else stem
    path = find_ground_truth_files(clip.directory).get(clip.name)
    return path.stem if path and path.stem.casefold() == stem.casefold() else None


def read_region_lines(clip: Clip) -> list[str]:
    """Return a comma-separated region for each row of `clip.boxes`.

    Polygons, masks and the codes 0, 1 and 2 are those of the source. An unknown region is four NaN. An
    absent object is `0,0,0,0`: the source has an empty box, or the benchmark defines the frame as absent.
    """
    if isinstance(clip.masks, LabelImageMasks):
        return [
            encode_vot_mask(clip.masks.read_mask(index, clip.frame_size)) for index in range(len(clip.boxes))
        ]
    path = find_ground_truth_files(clip.directory).get(clip.name)
    regions = read_regions(path)[clip.skipped_frame_count :] if path else []
    if len(regions) != len(clip.boxes):  # UAV123, NfS and CAVIAR, in which a missing box means absence
        regions = [create_region(box) for box in clip.boxes.tolist()]
        return [(ABSENT_REGION if region is UNKNOWN_REGION else region).vot_text for region in regions]
    if len(regions) == len(clip.frames):
        is_absent = read_absence_flags(clip.directory, clip.skipped_frame_count + len(regions))
        for index in is_absent[clip.skipped_frame_count :].nonzero()[0]:
            regions[index] = ABSENT_REGION
    return [region.vot_text for region in regions]
