"""The output of a comparison: tables, plots, the HTML page and result files."""
