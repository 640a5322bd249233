"""The likelihoods, and the prior on partitions."""
