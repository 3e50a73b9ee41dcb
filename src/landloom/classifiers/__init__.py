"""Training data, classification methods and their compiled kernels.

`landloom.classifiers.methods` has the methods, with scikit-learn's interface. Each is fitted
to a `Rule`, which holds only arrays, so applying a model does not import scikit-learn.
"""
