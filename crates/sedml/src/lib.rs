//! Runs and writes SED-ML experiments and COMBINE archives.
