"""The weights of the logistic models, by model and cue."""

WEIGHTS: dict[str, dict[str, float]] = {
    "from_mask": {
        "bias": -0.3,
        "previous": 1.5,
        "previous_blurred": 1.0,
        "neighbors_far": 1.5,
        "neighbors_near": 1.0,
        "running_local": 0.4,
        "first_global": 0.3,
        "flow_ratio": 0.4,
        "box_outside": -2,
    },
    "from_box": {
        "bias": -0.3,
        "previous": 1.5,
        "previous_blurred": 1.0,
        "neighbors_far": 1.5,
        "neighbors_near": 1.0,
        "running_local": 0.4,
        "first_global": 0.3,
        "flow_ratio": 0.4,
        "box_outside": -2,
    },
    **{
        f"{n}_refinement": {"logits": 0.7, "edge_aware_near": 2}
        for n in ("from_mask", "from_box", "box_round_0", "box_round_1", "box_round_2")
    },
    **{f"box_round_{n}": {"bias": -1, "depth": 2, "global": 1} for n in range(3)},
}
