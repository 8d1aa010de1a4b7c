"""What the neural networks share: devices, layers, scaling and the training loop."""
