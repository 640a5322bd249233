"""Markov chains on partitions, which know nothing of threads or clocks."""
