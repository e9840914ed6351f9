title: sabof-vot
# The types are subclasses of the toolkit's. They never reuse stale results of sabof-vot's trackers.
# Those trackers are deterministic unless their options include seed=none; raise `repetitions` in that case.
experiments:
  unsupervised:
    type: sabof_vot.vot.experiments.Unsupervised
    repetitions: 1
    analyses:
      - type: average_accuracy
        name: Overlap
        burnin: 1
      - type: average_success_plot
        name: Success
        burnin: 1
  supervised:
    type: sabof_vot.vot.experiments.Supervised
    repetitions: 1
    skip_initialize: 5
    analyses: &supervised_analyses
      - type: supervised_average_ar
        name: Accuracy-robustness
        sensitivity: 30
      - type: supervised_eao_score
        name: EAO
        low: 100  # fitted to the sequences
        high: 356  # fitted to the sequences
      - type: supervised_eao_curve
        name: EAO-curve
  multistart:
    type: sabof_vot.vot.experiments.Multistart
    analyses:
      - type: multistart_average_ar
        name: Accuracy-robustness
      - type: multistart_eao_score
        name: EAO
        low: 100  # fitted to the sequences
        high: 356  # fitted to the sequences
      - type: multistart_eao_curve
        name: EAO-curve
        high: 356  # fitted to the sequences
  realtime:
    type: sabof_vot.vot.experiments.Supervised
    realtime:
      grace: 3
    repetitions: 1
    skip_initialize: 5
    analyses: *supervised_analyses
