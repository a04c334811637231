"""Speech to text and back. The models and their libraries live only in the process that `worker` runs."""
