"""The revision models of Oele's thesis (2018), which serve as baselines."""
