"""Geometry, frames, configuration and the tracker base class."""
