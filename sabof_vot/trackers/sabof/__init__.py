"""SABoF: tracking with soft-assigned bags of features (Ren, Qiu, Liu, Yu and Bei, 2015)."""
