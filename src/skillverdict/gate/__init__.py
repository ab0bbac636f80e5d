"""Results -> verdict: obligations, trials, thresholds, calibration and baselines."""
