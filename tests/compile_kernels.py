"""Fill numba's cache before pytest, whose workers and subprocesses would each compile the kernels."""

from vot.region import Rectangle, calculate_overlap

import sabof_vot

if __name__ == "__main__":
    for name in ("fusion-mask", "sabof", "aif", "ivt", "sabof-paper", "aif-paper"):
        sabof_vot.create(name).warm_up()
    calculate_overlap(Rectangle(0, 0, 2, 2), Rectangle(1, 1, 2, 2), (4, 4))
