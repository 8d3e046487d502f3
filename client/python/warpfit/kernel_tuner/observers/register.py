class RegisterObserver:
    """Adds `num_regs`, the registers that each thread uses, to the results."""
