"""A workbook whose live formulas lead from the labels to kappa."""
