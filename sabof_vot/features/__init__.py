"""Image features: arrays in, arrays out, no state."""
