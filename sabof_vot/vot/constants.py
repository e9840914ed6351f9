"""Names that users' workspaces store, and that both setup and evaluation read."""

COMMAND = "sabof_vot.vot"  # a module name, because inline code fails on a quote in a path
TRACKER_VARIABLE = "SABOF_TRACKER"
OPTIONS_VARIABLE = "SABOF_OPTIONS"
ABSENCE_VARIABLE = "SABOF_ABSENCE"  # set by the user; overrides STACK_ABSENCE_VARIABLE
STACK_ABSENCE_VARIABLE = "SABOF_STACK_SCORES_ABSENCE"
PYTHON_PATH_METADATA = "pythonpath"  # the ini key meta_pythonpath records PYTHONPATH at setup
ABSENT_TAG = "absent"  # on frames without a region to initialize on
