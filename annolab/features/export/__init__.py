"""Labels, rulings, the consensus and the audit workbook."""
