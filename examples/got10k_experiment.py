"""Compare SABoF and AIF with got10k on local clips: python got10k_experiment.py PATH/TO/OTB"""

import argparse

from sabof_vot.got10k import TrackerAIF, TrackerSABoF
from sabof_vot.got10k.experiments import ExperimentOTB

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dataset", help="a directory of clips in OTB, VOT or GOT-10k layout, complete or partial")
experiment = ExperimentOTB(parser.parse_args().dataset)

trackers = [TrackerSABoF(), TrackerAIF()]
for tracker in trackers:
    experiment.run(tracker)

performance = experiment.report([tracker.name for tracker in trackers])
for name, scores in performance.items():
    mean_scores = scores["overall"]
    print(f"{name}: AUC {mean_scores['success_score']:.3f}, precision {mean_scores['precision_score']:.3f}")
