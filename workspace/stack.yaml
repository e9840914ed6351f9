title: sabof-vot
# The types are the toolkit's own, except that they never reuse outdated results of sabof-vot's trackers.
# Those repeat exactly unless their options say seed=none; raise `repetitions` then.
experiments:
  unsupervised:
    type: sabof_vot.vot.experiments.Unsupervised
    repetitions: 1
    analyses:
      - type: average_accuracy
        burnin: 1
      - type: average_success_plot
        burnin: 1
  supervised:
    type: sabof_vot.vot.experiments.Supervised
    repetitions: 1
    skip_initialize: 5
    analyses: &supervised_analyses
      - type: supervised_average_ar
        sensitivity: 30
      - type: supervised_eao_score
        low: 12  # fitted to the sequences
        high: 23  # fitted to the sequences
      - type: supervised_eao_curve
  multistart:
    type: sabof_vot.vot.experiments.Multistart
    analyses:
      - type: multistart_average_ar
      - type: multistart_eao_score
        low: 12  # fitted to the sequences
        high: 23  # fitted to the sequences
      - type: multistart_eao_curve
        high: 23  # fitted to the sequences
  realtime:
    type: sabof_vot.vot.experiments.Supervised
    realtime:
      grace: 3
    repetitions: 1
    skip_initialize: 5
    analyses: *supervised_analyses
