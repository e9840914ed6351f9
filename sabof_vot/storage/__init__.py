"""File ownership, atomic writes, fingerprints and the cache directory."""
