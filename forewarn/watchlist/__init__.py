"""The list that advisers act on: ranks, reasons and second looks."""
