"""The DNN: trained in torch, and scored in NumPy."""
