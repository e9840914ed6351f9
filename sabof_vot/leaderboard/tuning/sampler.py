"""Optuna's TPE sampler, seeded per trial so that a resumed search equals an uninterrupted one."""

import warnings
from typing import Any

from sabof_vot.core.config import Config
from sabof_vot.leaderboard.tuning.search_space import SearchSpace


class ConfigSampler:
    """Draws configs from `space`. Raises ValueError if Optuna is not installed."""

    def __init__(self, space: SearchSpace) -> None:
        try:
            import optuna
        except ImportError:
            raise ValueError("tune needs Optuna: pip install optuna") from None
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._space = space
        self._study = optuna.create_study(direction="maximize")

    def suggest_config(self, trial_number: int) -> tuple[dict[str, Any], Config | ValueError]:
        """Return the drawn values, and their config or the error with which its class rejects them."""
        import optuna

        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            self._study.sampler = optuna.samplers.TPESampler(seed=trial_number, multivariate=True, group=True)
        trial, config = self._run_trial()
        self._study.tell(trial, state=optuna.trial.TrialState.FAIL)  # which the sampler ignores
        return trial.params, config

    def add_result(self, values: dict[str, Any], score: float) -> None:
        """Record the `score` of drawn or initial `values`, unless one of them is outside its range."""
        if all(self._space.ranges[name].includes_value(value) for name, value in values.items()):
            self._study.enqueue_trial(values)
            self._study.tell(self._run_trial()[0], score)

    def _run_trial(self) -> tuple[Any, Config | ValueError]:
        trial = self._study.ask()
        try:
            return trial, self._space.suggest_config(trial)
        except ValueError as error:  # a constraint between two options
            return trial, error
