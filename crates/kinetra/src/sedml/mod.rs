//! SED-ML experiments and COMBINE archives.
