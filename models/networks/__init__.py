"""The severity networks, their losses and their images. Only these modules need TensorFlow."""
