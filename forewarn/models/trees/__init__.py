"""The decision tree, the forest and boosting, and the CART that grows and scores them."""
