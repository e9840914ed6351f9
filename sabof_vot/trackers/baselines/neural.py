"""OpenCV's pretrained trackers. The user supplies their ONNX files."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np

from sabof_vot.core.config import Config, option
from sabof_vot.trackers.baselines.base import MissingBaselineError
from sabof_vot.trackers.baselines.opencv import OpenCVBaseline

_ERROR_LOG_LEVEL = 2


@dataclass(frozen=True)
class NanoConfig(Config):
    backbone: str = option("", "path of nanotrack_backbone_sim.onnx")
    neckhead: str = option("", "path of nanotrack_head_sim.onnx")


@dataclass(frozen=True)
class VitConfig(Config):
    net: str = option("", "path of object_tracking_vittrack_2023sep.onnx")


class _NeuralBaseline(OpenCVBaseline):
    """Each option except `seed` is a path, and has the name of its field in OpenCV's parameters."""

    download_url: ClassVar[str]

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        options = dataclasses.asdict(config)
        self._model_paths = {
            key: Path(options[key]).expanduser().absolute() for key in options if key != "seed"
        }
        name = type(self).__name__.lower()
        for key, path in self._model_paths.items():
            if not path.is_file():
                problem = f"there is no file {path}" if options[key] else f"the option {key} is not set"
                entry = ":".join([name, *(f"{option_name}=FILE.onnx" for option_name in self._model_paths)])
                raise MissingBaselineError(
                    f"{name} needs its weights, and {problem}: "
                    f"download them from {self.download_url} and pass {entry}"
                )
        try:  # check the networks now, because `_track` treats an OpenCV error as a lost target
            opencv_tracker, image = self._create_opencv_tracker(), np.zeros((64, 64, 3), np.uint8)
            opencv_tracker.init(image, (24, 24, 16, 16))
            opencv_tracker.update(image)
        except cv2.error as error:
            paths = " and ".join(map(str, self._model_paths.values()))
            raise ValueError(f"OpenCV cannot run {paths} as {name}: {' '.join(str(error).split())}") from None

    def _create_opencv_tracker(self) -> Any:
        parameters = getattr(cv2, self.factory_name.replace("_create", "_Params"))()
        for key, path in self._model_paths.items():
            setattr(parameters, key, str(path))
        opencv_logging: Any = getattr(cv2.utils, "logging", cv2)  # OpenCV 4.10 has the functions in `cv2`
        log_level = opencv_logging.getLogLevel()
        opencv_logging.setLogLevel(min(log_level, _ERROR_LOG_LEVEL))  # OpenCV 5 warns about its DNN target
        try:
            return getattr(cv2, self.factory_name)(parameters)
        finally:
            opencv_logging.setLogLevel(log_level)

    def _get_confidence(self) -> float:
        return float(np.nan_to_num(self._opencv_tracker.getTrackingScore()))


class Nano(_NeuralBaseline):
    factory_name = "TrackerNano_create"
    download_url = "https://github.com/HonglinChu/SiamTrackers/tree/master/NanoTrack/models/nanotrackv2"


class Vit(_NeuralBaseline):
    factory_name = "TrackerVit_create"
    download_url = "https://github.com/opencv/opencv_zoo/tree/main/models/object_tracking_vittrack"
