"""What takes labelled data: training a detector, and scoring one."""
