"""The report to send round."""
