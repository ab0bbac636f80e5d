"""File -> Trajectory. Readers translate a wire format into events and decide nothing."""
