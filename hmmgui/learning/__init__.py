"""Models from data: searching, counting, diagnosing and evaluating."""
