"""What the pages and the API say of findings: lists, sums, the chart and exports."""
