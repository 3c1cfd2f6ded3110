"""Agreement week by week, and alarms for those who drift."""
