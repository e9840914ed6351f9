"""AIF: an adaptive integrated feature in a particle filter (Chen, Cao, Zhang and Huang, 2013)."""
