title: VOTS-style evaluation
experiments:
  baseline:
    type: unsupervised
    repetitions: 1
    multiobject: true
    analyses:
      - type: average_accuracy  # Q
        name: Quality
        burnin: 0
        ignore_unknown: false
        weighted: false
      - type: average_success_plot
        name: Quality-plot
        burnin: 0
        ignore_unknown: false
      - type: longterm_ar  # A and R
        name: Accuracy-robustness
      - type: average_quality_auxiliary  # NRE, DRE and ADQ
        name: Auxiliary
