"""Whether calibration carried over."""
