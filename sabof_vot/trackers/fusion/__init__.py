"""Fusion: a correlation filter combined with color and motion cues, and re-detection."""
