"""The report and the model card, and the charts that they are made of."""
