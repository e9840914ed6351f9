import subprocess
import sys

SCRIPT = """
import gc, numba, sabof_vot
from sabof_vot.trackers.fusion.precompilation import run_late_kernels

def list_signatures():
    kernels = [item for item in gc.get_objects() if type(item) is numba.core.registry.CPUDispatcher]
    return {(kernel.py_func, signature) for kernel in kernels for signature in kernel.signatures}

sabof_vot.create("fusion").warm_up()
tracker_signatures = list_signatures()
run_late_kernels()
print(list_signatures() - tracker_signatures)
"""


def test_run_late_kernels_compiles_only_signatures_that_fusion_calls():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) == "set()\n"
