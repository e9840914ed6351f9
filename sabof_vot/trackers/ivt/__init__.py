"""IVT: incremental visual tracking (Ross, Lim, Lin and Yang, 2008)."""
