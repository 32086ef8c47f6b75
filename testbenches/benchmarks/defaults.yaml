# The default core. The scripts in this directory set the numerics and the workload.
core: {}
