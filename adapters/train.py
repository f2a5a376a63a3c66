"""`python -m adapters.train` runs the trainer, which is in `finswap/training/`."""

from finswap.training.trainer import *  # noqa: F403 - its names were released from here

if __name__ == "__main__":
    main()  # noqa: F405
