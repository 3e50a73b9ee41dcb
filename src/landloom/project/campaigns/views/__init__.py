"""What is shown with a task: pictures, tiles, curves and measurements, and only near it."""
