"""DeepSeek Harness. It runs the model itself; our plugin in it only carries."""
