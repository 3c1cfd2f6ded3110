"""From a study's rounds to coded labels: selection, scales, freshness and hiding names."""
